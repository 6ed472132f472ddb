#include "export/perfetto_packets.h"

#include "export/export.h"
#include "export/perfetto_clock.h"
#include "export/perfetto_event.h"
#include "reader/names.h"
#include "support/text.h"

#include <string.h>

enum {
  BUFFER_BYTES = 1 << 18,
  FIRST_SEQUENCE = 10000,  // Clear of a system trace's, so that the two files can be joined.
  FIRST_SPARE_ID = 1 << 22 // No process or thread has such an ID.
};

struct packets {
  FILE *out;
  uint8_t *buffer;
  size_t used;
  uint64_t last_track;
  GHashTable *pids;
  uint32_t next_spare_id;
  struct coinstr_trace_header first;

  // Of the present process.
  struct trace *trace;
  uint32_t sequence;
  struct boot_clock clock;
  uint32_t pid;
  uint64_t process_track;
  GHashTable *thread_tracks;
  struct site_iids *sites;
};

struct packets *packets_new(FILE *out) {
  struct packets *packets = g_new(struct packets, 1);
  *packets = (struct packets){.out = out,
                              .buffer = g_malloc(BUFFER_BYTES + EVENT_PACKET_BYTES),
                              .pids = g_hash_table_new(NULL, NULL),
                              .next_spare_id = FIRST_SPARE_ID,
                              .sequence = FIRST_SEQUENCE,
                              .thread_tracks = g_hash_table_new(NULL, NULL)};
  return packets;
}

void packets_flush(struct packets *packets) {
  fwrite(packets->buffer, 1, packets->used, packets->out);
  packets->used = 0;
}

void packets_free(struct packets *packets) {
  g_free(packets->buffer);
  g_free(packets->sites);
  g_hash_table_unref(packets->pids);
  g_hash_table_unref(packets->thread_tracks);
  g_free(packets);
}

static void write_packet(struct packets *packets, Perfetto__TracePacket *packet) {
  packet->has_trusted_packet_sequence_id = true;
  packet->trusted_packet_sequence_id = packets->sequence;
  Perfetto__Trace trace = PERFETTO__TRACE__INIT;
  trace.n_packet = 1;
  trace.packet = &packet;
  size_t size = perfetto__trace__get_packed_size(&trace);
  g_autofree uint8_t *bytes = g_malloc(size);
  perfetto__trace__pack(&trace, bytes);
  packets_flush(packets);
  fwrite(bytes, 1, size, packets->out);
}

void packets_write_event(struct packets *packets, const struct track_event *event) {
  packets->used += pack_event(packets->buffer + packets->used, packets->sequence,
                              boot_time(&packets->clock, event->time_ns), event);
  if (packets->used >= BUFFER_BYTES)
    packets_flush(packets);
}

static uint64_t write_track(struct packets *packets, Perfetto__TrackDescriptor *track) {
  track->uuid = ++packets->last_track;
  Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
  packet.track_descriptor = track;
  write_packet(packets, &packet);
  return track->uuid;
}

enum table { CATEGORIES, EVENT_NAMES, ARGUMENT_NAMES, ARGUMENT_TEXTS };

static void write_interned(struct packets *packets, Perfetto__InternedData *data) {
  Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
  packet.interned_data = data;
  write_packet(packets, &packet);
}

static uint32_t intern(struct packets *packets, enum table table, uint32_t iid, const char *text) {
  Perfetto__InternedString string = PERFETTO__INTERNED_STRING__INIT, *strings = &string;
  string.iid = iid;
  string.name = (char *)text_safe(text);
  Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
  data.event_categories = data.event_names = data.debug_annotation_names =
      data.debug_annotation_string_values = &strings;
  data.n_event_categories = table == CATEGORIES;
  data.n_event_names = table == EVENT_NAMES;
  data.n_debug_annotation_names = table == ARGUMENT_NAMES;
  data.n_debug_annotation_string_values = table == ARGUMENT_TEXTS;
  write_interned(packets, &data);
  return iid;
}

static uint32_t intern_location(struct packets *packets, const struct site *site) {
  Perfetto__SourceLocation location = PERFETTO__SOURCE_LOCATION__INIT, *locations = &location;
  location.iid = site->index + 1;
  location.function_name = (char *)text_safe(site->function);
  location.file_name = (char *)text_safe(site->file);
  location.has_line_number = true;
  location.line_number = site->line;
  Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
  data.n_source_locations = 1;
  data.source_locations = &locations;
  write_interned(packets, &data);
  return site->index + 1;
}

const struct site_iids *packets_site(struct packets *packets, const struct site *site) {
  struct site_iids *iids = &packets->sites[site->index];
  if (G_LIKELY(iids->function))
    return iids;
  const char *name = export_name(site->function), *place = site_location(site);
  g_autofree char *wait = g_strdup_printf("%s · %s", name, place);
  uint32_t first = 2 * site->index + 1;
  iids->function = intern(packets, EVENT_NAMES, first, name);
  iids->wait = intern(packets, EVENT_NAMES, first + 1, wait);
  iids->location = intern_location(packets, site);
  iids->place = intern(packets, ARGUMENT_TEXTS, first, place);
  iids->is_user_code = site_is_user_code(site);
  if (*site->awaiter)
    iids->awaiter = intern(packets, ARGUMENT_TEXTS, first + 1, export_name(site->awaiter));
  return iids;
}

static void write_clocks(struct packets *packets) {
  const struct coinstr_trace_header *header = &packets->first;
  Perfetto__Clock clocks[] = {{PROTOBUF_C_MESSAGE_INIT(&perfetto__clock__descriptor),
                               PERFETTO__BUILTIN_CLOCK__BOOTTIME, header->start_boottime_ns},
                              {PROTOBUF_C_MESSAGE_INIT(&perfetto__clock__descriptor),
                               PERFETTO__BUILTIN_CLOCK__MONOTONIC, header->start_monotonic_ns},
                              {PROTOBUF_C_MESSAGE_INIT(&perfetto__clock__descriptor),
                               PERFETTO__BUILTIN_CLOCK__REALTIME, header->start_realtime_ns}};
  Perfetto__ClockSnapshot snapshot = PERFETTO__CLOCK_SNAPSHOT__INIT;
  snapshot.n_clocks = G_N_ELEMENTS(clocks);
  snapshot.clocks = (Perfetto__Clock *[]){&clocks[0], &clocks[1], &clocks[2]};
  Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
  packet.clock_snapshot = &snapshot;
  write_packet(packets, &packet);
}

static void begin_sequence(struct packets *packets) {
  static const char *const categories[] = {"slice", "wait", "finding", "loss"};
  static const char *const arguments[] = {"id",  "label",      "awaiter", "until",
                                          "end", "earlier_ns", "message", "thread"};
  Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
  packet.has_sequence_flags = true;
  packet.sequence_flags = PERFETTO__SEQUENCE_FLAGS__SEQ_INCREMENTAL_STATE_CLEARED;
  packets->sequence++;
  write_packet(packets, &packet);
  for (unsigned i = 0; i < G_N_ELEMENTS(categories); i++)
    intern(packets, CATEGORIES, i + 1, categories[i]);
  for (unsigned i = 0; i < G_N_ELEMENTS(arguments); i++)
    intern(packets, ARGUMENT_NAMES, i + 1, arguments[i]);
}

// Perfetto would merge two processes with one ID, as those of containers often have.
static void write_process(struct packets *packets, const struct coinstr_trace_header *header) {
  bool is_new = g_hash_table_add(packets->pids, GUINT_TO_POINTER(header->pid));
  packets->pid = is_new ? header->pid : packets->next_spare_id++;
  g_autofree char *program = g_path_get_basename(header->program);
  g_autofree char *name =
      is_new ? g_strdup(program)
             : g_strdup_printf("%s (pid %u on %s)", program, header->pid, header->host);
  Perfetto__ProcessDescriptor process = PERFETTO__PROCESS_DESCRIPTOR__INIT;
  process.pid = (int32_t)packets->pid;
  process.process_name = (char *)text_safe(name);
  Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
  track.process = &process;
  packets->process_track = write_track(packets, &track);
}

void packets_begin_process(struct packets *packets, struct trace *trace) {
  const struct coinstr_trace_header *header = trace_header(trace);
  begin_sequence(packets);
  if (!packets->last_track) {
    packets->first = *header;
    write_clocks(packets);
  }
  packets->trace = trace;
  packets->clock = boot_clock_of(header, &packets->first);
  g_hash_table_remove_all(packets->thread_tracks);
  g_free(packets->sites);
  packets->sites = g_new0(struct site_iids, trace_count(trace, COINSTR_POOL_SITES) + 1);
  write_process(packets, header);
}

static uint64_t write_thread(struct packets *packets, uint32_t tid) {
  uint32_t pid = trace_header(packets->trace)->pid;
  const char *name = trace_thread_name(packets->trace, tid);
  Perfetto__ThreadDescriptor thread = PERFETTO__THREAD_DESCRIPTOR__INIT;
  thread.pid = (int32_t)packets->pid;
  thread.tid = packets->pid == pid ? tid : tid == pid ? packets->pid : packets->next_spare_id++;
  thread.thread_name = *name ? (char *)text_safe(name) : "thread";
  Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
  track.thread = &thread;
  return write_track(packets, &track);
}

uint64_t packets_thread_track(struct packets *packets, uint32_t tid) {
  void *track = g_hash_table_lookup(packets->thread_tracks, GUINT_TO_POINTER(tid));
  if (G_UNLIKELY(!track))
    g_hash_table_insert(packets->thread_tracks, GUINT_TO_POINTER(tid),
                        track = GSIZE_TO_POINTER(write_thread(packets, tid)));
  return GPOINTER_TO_SIZE(track);
}

uint64_t packets_new_track(struct packets *packets, const char *name, bool is_counter) {
  Perfetto__CounterDescriptor counter = PERFETTO__COUNTER_DESCRIPTOR__INIT;
  Perfetto__TrackDescriptor track = PERFETTO__TRACK_DESCRIPTOR__INIT;
  track.name = (char *)name;
  track.has_parent_uuid = true;
  track.parent_uuid = packets->process_track;
  track.counter = is_counter ? &counter : NULL;
  return write_track(packets, &track);
}
