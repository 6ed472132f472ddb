// Strings and sites, copied out of a trace on first use.
#include "reader/binaries.h"
#include "reader/internal.h"
#include "support/demangle.h"

#include <string.h>

// Longer names are cut. Strings can overlap only in a damaged trace, so copies that add up to far
// more than the pool are refused.
enum { MAX_STRING_BYTES = 1 << 16, SPARE_STRING_BYTES = 1 << 20 };
enum { MAX_REFERENCES = 24 };

const char *trace_keep_text(const struct trace *trace, const char *text, size_t size) {
  g_autofree char *copy = g_strndup(text, size);
  g_autofree char *valid = g_utf8_make_valid(copy, -1);
  return g_string_chunk_insert_const(trace->cache->texts, valid);
}

const char *trace_string(struct trace *trace, uint32_t index) {
  struct trace_cache *cache = trace->cache;
  const char *known = g_hash_table_lookup(cache->strings, GUINT_TO_POINTER(index));
  if (known)
    return known;
  const struct chunk *chunk = chunk_of(trace, COINSTR_POOL_STRINGS, index);
  if (!chunk)
    return "";
  if (cache->string_bytes >
      2 * (size_t)trace_count(trace, COINSTR_POOL_STRINGS) + SPARE_STRING_BYTES) {
    cache->damaged = true;
    return "";
  }
  uint32_t offset = index - chunk->first_index;
  const char *text = (const char *)chunk->records + offset;
  size_t length = strnlen(text, MIN(chunk->readable - offset, MAX_STRING_BYTES));
  cache->string_bytes += length;
  char *copy = g_string_chunk_insert_len(cache->texts, text, (gssize)length);
  g_hash_table_insert(cache->strings, GUINT_TO_POINTER(index), copy);
  return copy;
}

const char *trace_text(struct trace *trace, uint32_t index) {
  const char *text = trace_string(trace, index);
  return g_utf8_validate(text, -1, NULL) ? text : trace_keep_text(trace, text, strlen(text));
}

// Each reference to an earlier part of a mangled name ends with '_', and can double its length.
static bool is_safe_to_demangle(const char *name) {
  unsigned references = 0;
  for (const char *at = name; (at = strchr(at, '_')); at++)
    references++;
  return references <= MAX_REFERENCES;
}

// Some fibers are known only by the address of their function. NULL if that has no symbol.
static const char *symbol_at_origin(struct trace *trace, uint32_t origin) {
  uint64_t address;
  if (!trace_origin(trace, origin, &address, 1))
    return NULL;
  if (!trace->cache->binaries)
    trace->cache->binaries = binaries_new(trace);
  const char *symbol = binary_symbol(binary_at(trace->cache->binaries, address), address);
  return symbol ? trace_keep_text(trace, symbol, strnlen(symbol, MAX_STRING_BYTES)) : NULL;
}

static const char *function_name(struct trace *trace, const struct coinstr_site_record *site) {
  const char *symbol = symbol_at_origin(trace, site->origin);
  const char *name = symbol ? symbol : trace_text(trace, site->function);
  g_autofree char *plain =
      g_str_has_prefix(name, "_Z") && is_safe_to_demangle(name) ? demangle_symbol(name) : NULL;
  return plain ? trace_keep_text(trace, plain, MIN(strlen(plain), MAX_STRING_BYTES)) : name;
}

static const struct site unknown_site = {
    .entry = &unknown_site, .function = "(unknown)", .file = "", .awaiter = ""};

static const struct site *copy_site(struct trace *trace, uint32_t index, bool must_be_entry) {
  if (index > trace_count(trace, COINSTR_POOL_SITES))
    return &unknown_site;
  GPtrArray *sites = trace->cache->sites;
  struct site *site = index < sites->len ? sites->pdata[index] : NULL;
  if (site)
    return !must_be_entry || site->kind == COINSTR_SITE_ENTRY ? site : &unknown_site;
  struct coinstr_site_record record;
  if (!trace_copy(trace, COINSTR_POOL_SITES, index, &record) || record.kind > COINSTR_SITE_CALL ||
      (must_be_entry && record.kind != COINSTR_SITE_ENTRY))
    return &unknown_site;
  site = g_new(struct site, 1);
  *site = (struct site){.index = index,
                        .kind = record.kind,
                        .entry = site,
                        .function = function_name(trace, &record),
                        .file = trace_text(trace, record.file),
                        .awaiter = trace_text(trace, record.awaiter),
                        .line = record.line,
                        .column = record.column,
                        .ordinal = record.ordinal,
                        .frame_bytes = record.frame_bytes,
                        .promise_offset = record.promise_offset};
  if (record.kind != COINSTR_SITE_ENTRY)
    site->entry = copy_site(trace, record.entry, true);
  if (index >= sites->len)
    g_ptr_array_set_size(sites, (int)index + 1);
  sites->pdata[index] = site;
  return site;
}

const struct site *trace_site(struct trace *trace, uint32_t index) {
  return copy_site(trace, index, false);
}
