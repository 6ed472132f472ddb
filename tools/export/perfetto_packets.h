// Writes the packets of a Perfetto trace: one sequence of them for each process.
#ifndef COINSTR_EXPORT_PERFETTO_PACKETS_H
#define COINSTR_EXPORT_PERFETTO_PACKETS_H

#include "export/perfetto.pb-c.h"
#include "reader/records.h"

#include <stdio.h>

enum category { CATEGORY_SLICE = 1, CATEGORY_WAIT, CATEGORY_FINDING, CATEGORY_LOSS };

enum argument_name {
  ARGUMENT_ID = 1,
  ARGUMENT_LABEL,
  ARGUMENT_AWAITER,
  ARGUMENT_UNTIL,
  ARGUMENT_END,
  ARGUMENT_EARLIER_NS,
  ARGUMENT_MESSAGE,
  ARGUMENT_THREAD,
};

// A text, an interned text or a number. One that has none of them is left out.
struct argument {
  enum argument_name name;
  uint32_t text_iid;
  const char *text;
  uint64_t number;
};

// Fields that are 0 are left out.
struct track_event {
  Perfetto__TrackEvent__Type type;
  enum category category;
  uint64_t time_ns; // On the trace's clock.
  uint64_t track;
  uint32_t name_iid;
  uint32_t location_iid;
  const char *name;
  uint64_t count;
  uint64_t flow_out;
  uint64_t flow_in;
  struct argument arguments[4];
};

// What packets_site has interned, and worked out.
struct site_iids {
  uint32_t function; // Event names: "serve", "serve · server.cpp:42".
  uint32_t wait;
  uint32_t location;
  uint32_t place; // Texts of arguments: "server.cpp:42" and the awaiter's type, which may be 0.
  uint32_t awaiter;
  bool is_user_code;
};

struct packets;

struct packets *packets_new(FILE *out);
void packets_flush(struct packets *packets);
void packets_free(struct packets *packets);

// All that follows is of this trace.
void packets_begin_process(struct packets *packets, struct trace *trace);

uint64_t packets_thread_track(struct packets *packets, uint32_t tid);
uint64_t packets_new_track(struct packets *packets, const char *name, bool is_counter);
const struct site_iids *packets_site(struct packets *packets, const struct site *site);
void packets_write_event(struct packets *packets, const struct track_event *event);

#endif
