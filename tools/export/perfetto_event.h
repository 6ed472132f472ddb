// Encodes the packet of one track event.
#ifndef COINSTR_EXPORT_PERFETTO_EVENT_H
#define COINSTR_EXPORT_PERFETTO_EVENT_H

#include "export/perfetto_packets.h"

// No packet is longer: texts are cut.
enum { EVENT_PACKET_BYTES = 16383 };

// Gives the number of bytes.
size_t pack_event(uint8_t *out, uint32_t sequence, uint64_t timestamp,
                  const struct track_event *event);

#endif
