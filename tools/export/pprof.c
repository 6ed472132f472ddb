// Protocol buffers that follow each other merge, so the profile is written one item at a time.
#include "export/export.h"
#include "export/pprof.pb-c.h"
#include "model/profile.h"
#include "support/text.h"

#define ZLIB_CONST
#include <zlib.h>

enum { MAPPING_ID = 1, GZIP_WINDOW_BITS = 15 + 16, DEFAULT_MEMORY_LEVEL = 8 };

static const struct {
  const char *name;
  const char *unit;
} sample_types[PROFILE_VALUE_COUNT] = {[PROFILE_RUN] = {"run", "nanoseconds"},
                                       [PROFILE_SUSPENDED] = {"suspended", "nanoseconds"},
                                       [PROFILE_RESUMES] = {"resumes", "count"},
                                       [PROFILE_HOPS] = {"hops", "count"},
                                       [PROFILE_WAITING] = {"waiting", "nanoseconds"},
                                       [PROFILE_LIVE] = {"live", "count"},
                                       [PROFILE_LIVE_BYTES] = {"live_bytes", "bytes"}};

struct pprof {
  struct export *export;
  struct profile *profile;
  char *program; // The first trace's.
  uint64_t start_realtime_ns;
  z_stream gzip;
  GHashTable *strings; // Each gives a number from 1.
  GHashTable *functions;
  GHashTable *locations;
};

static void compress_bytes(struct pprof *pprof, const uint8_t *bytes, size_t size, int flush) {
  uint8_t buffer[4096];
  pprof->gzip.next_in = bytes;
  pprof->gzip.avail_in = (unsigned)size;
  do {
    pprof->gzip.next_out = buffer;
    pprof->gzip.avail_out = sizeof buffer;
    deflate(&pprof->gzip, flush);
    fwrite(buffer, 1, sizeof buffer - pprof->gzip.avail_out, pprof->export->out);
  } while (pprof->gzip.avail_out == 0);
}

static void write_part(struct pprof *pprof, Pprof__Profile part) {
  part.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&pprof__profile__descriptor);
  g_autofree uint8_t *bytes = g_malloc(pprof__profile__get_packed_size(&part));
  compress_bytes(pprof, bytes, pprof__profile__pack(&part, bytes), Z_NO_FLUSH);
}

// Gives whether the key is new.
static bool number(GHashTable *numbers, const void *key, uint64_t *id) {
  if ((*id = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, key))))
    return false;
  *id = g_hash_table_size(numbers) + 1;
  return g_hash_table_insert(numbers, (void *)key, GSIZE_TO_POINTER(*id));
}

static int64_t string_index(struct pprof *pprof, const char *text) {
  char *safe = (char *)text_intern(text_safe(text));
  uint64_t id;
  if (number(pprof->strings, safe, &id))
    write_part(pprof, (Pprof__Profile){.n_string_table = 1, .string_table = &safe});
  return (int64_t)id - 1;
}

static uint64_t function_id(struct pprof *pprof, const struct site *entry) {
  Pprof__Function function = PPROF__FUNCTION__INIT;
  if (number(pprof->functions, entry, &function.id)) {
    function.name = string_index(pprof, export_name(entry->function));
    // pprof would cut the brackets out of a name that equals the system's.
    if (strcmp(entry->function, export_name(entry->function)) != 0)
      function.system_name = string_index(pprof, entry->function);
    function.filename = string_index(pprof, entry->file);
    function.start_line = entry->line;
    write_part(pprof,
               (Pprof__Profile){.n_function = 1, .function = &(Pprof__Function *){&function}});
  }
  return function.id;
}

static uint64_t location_id(struct pprof *pprof, const struct site *site) {
  Pprof__Location location = PPROF__LOCATION__INIT;
  if (number(pprof->locations, site, &location.id)) {
    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = function_id(pprof, site->entry);
    line.line = site->line;
    location.mapping_id = MAPPING_ID;
    location.n_line = 1;
    location.line = &(Pprof__Line *){&line};
    write_part(pprof,
               (Pprof__Profile){.n_location = 1, .location = &(Pprof__Location *){&location}});
  }
  return location.id;
}

static void write_sample(struct pprof *pprof, const struct profile_sample *figures) {
  uint64_t locations[REPLAY_MAX_DEPTH];
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  sample.location_id = locations;
  for (const struct profile_frame *frame = figures->frame; frame; frame = frame->outer)
    locations[sample.n_location_id++] = location_id(pprof, frame->site);
  sample.n_value = PROFILE_VALUE_COUNT;
  sample.value = (int64_t *)figures->values;
  Pprof__Label label = PPROF__LABEL__INIT, *labels = &label;
  if (figures->label) {
    label.key = string_index(pprof, "label");
    label.str = string_index(pprof, figures->label);
    sample.n_label = 1;
    sample.label = &labels;
  }
  write_part(pprof, (Pprof__Profile){.n_sample = 1, .sample = &(Pprof__Sample *){&sample}});
}

static void write_heading(struct pprof *pprof) {
  string_index(pprof, "");
  for (int i = 0; i < PROFILE_VALUE_COUNT; i++) {
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = string_index(pprof, sample_types[i].name);
    type.unit = string_index(pprof, sample_types[i].unit);
    write_part(pprof,
               (Pprof__Profile){.n_sample_type = 1, .sample_type = &(Pprof__ValueType *){&type}});
  }
  // With all of these, pprof does not look for the program.
  Pprof__Mapping mapping = PPROF__MAPPING__INIT;
  mapping.id = MAPPING_ID;
  mapping.filename = string_index(pprof, pprof->program);
  mapping.has_functions = mapping.has_filenames = mapping.has_line_numbers = true;
  write_part(pprof, (Pprof__Profile){.n_mapping = 1,
                                     .mapping = &(Pprof__Mapping *){&mapping},
                                     .time_nanos = (int64_t)pprof->start_realtime_ns,
                                     .duration_nanos = (int64_t)pprof->export->totals->duration_ns,
                                     .default_sample_type = string_index(
                                         pprof, sample_types[PROFILE_SUSPENDED].name)});
}

static void write_gaps(struct pprof *pprof) {
  const struct totals *totals = pprof->export->totals;
  g_auto(GStrv) lines = export_describe_gaps(&totals->losses, totals->history.overwritten);
  for (char **line = lines; *line; line++)
    write_part(pprof,
               (Pprof__Profile){.n_comment = 1, .comment = &(int64_t){string_index(pprof, *line)}});
}

static void finish(void *writer) {
  struct pprof *pprof = writer;
  g_autoptr(GHashTable) strings = pprof->strings = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) functions = pprof->functions = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) locations = pprof->locations = g_hash_table_new(NULL, NULL);
  if (deflateInit2(&pprof->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                   DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    g_error("out of memory");
  profile_finish(pprof->profile);
  write_heading(pprof);
  write_gaps(pprof);
  for (unsigned i = 0; i < pprof->profile->samples->len; i++)
    write_sample(pprof, pprof->profile->samples->pdata[i]);
  compress_bytes(pprof, NULL, 0, Z_FINISH);
  deflateEnd(&pprof->gzip);
}

static void add(void *writer, const struct export_input *input) {
  struct pprof *pprof = writer;
  if (!pprof->program) {
    pprof->program = g_strdup(trace_header(input->trace)->program);
    pprof->start_realtime_ns = trace_header(input->trace)->start_realtime_ns;
  }
  pprof->export->selected += profile_add(pprof->profile, input->live, input->replay, NULL, NULL);
}

static void *open_writer(struct export *export) {
  struct pprof *pprof = g_new0(struct pprof, 1);
  pprof->export = export;
  pprof->profile = profile_new(export->totals, &export->selection);
  return pprof;
}

static void free_writer(void *writer) {
  struct pprof *pprof = writer;
  profile_free(pprof->profile);
  g_free(pprof->program);
  g_free(pprof);
}

const struct export_format pprof_format = {.name = "pprof",
                                           .extensions = {".pprof", ".pb.gz"},
                                           .is_binary = true,
                                           .reads_history = true,
                                           .open = open_writer,
                                           .add = add,
                                           .finish = finish,
                                           .free = free_writer};
