#include "native/symbols_internal.h"
#include "reader/names.h"
#include "support/demangle.h"
#include "support/text.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_ORIGIN_ADDRESSES = 256, MAX_SCOPE_DEPTH = 256 };

// Clang writes no .debug_aranges, without which libdw cannot find an address's unit.
struct unit_range {
  uint64_t start;
  uint64_t end;
  Dwarf_Die unit;
};

static const char *keep(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  return text_intern(valid);
}

static const char *keep_path(const char *path) {
  g_autofree char *plain = path && *path == '/' ? g_canonicalize_filename(path, NULL) : NULL;
  return keep(plain ? plain : path);
}

// NULL on failure.
static const char *demangle(const char *symbol) {
  g_autofree char *name = demangle_symbol(symbol);
  return name ? keep(name) : NULL;
}

static const char *attribute_text(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static uint64_t attribute_number(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

// The demangler predates some of what Clang writes, such as constraints; the plain name remains.
static const char *function_name(Dwarf_Die *die) {
  const char *symbol = attribute_text(die, DW_AT_linkage_name);
  const char *name = symbol ? demangle(symbol) : NULL;
  return name ? name : keep(attribute_text(die, DW_AT_name));
}

static GArray *read_unit_ranges(Dwfl_Module *module) {
  GArray *ranges = g_array_new(false, false, sizeof(struct unit_range));
  Dwarf_Addr bias, base, start, end;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
    for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
      if (start) // The linker leaves 0 for code that it discarded.
        g_array_append_vals(ranges, &(struct unit_range){start + bias, end + bias, *unit}, 1);
  return ranges;
}

static Dwarf_Die *find_unit(struct binary *binary, uint64_t address) {
  if (!binary->units)
    binary->units = read_unit_ranges(binary->module);
  for (unsigned i = 0; i < binary->units->len; i++) {
    struct unit_range *range = &g_array_index(binary->units, struct unit_range, i);
    if (range->start <= address && address < range->end)
      return &range->unit;
  }
  return NULL;
}

// Appends the functions around `pc`, innermost first. dwarf_getscopes looks into no namespace or
// class, where Clang defines functions.
// NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`.
static bool find_functions(Dwarf_Die *parent, uint64_t pc, unsigned depth, GArray *functions) {
  Dwarf_Die die;
  if (depth > MAX_SCOPE_DEPTH || dwarf_child(parent, &die) != 0)
    return false;
  do {
    int tag = dwarf_tag(&die);
    bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    if ((is_function || tag == DW_TAG_lexical_block) && dwarf_haspc(&die, pc) > 0) {
      find_functions(&die, pc, depth + 1, functions);
      if (is_function)
        g_array_append_val(functions, die);
      return true;
    }
    if (tag == DW_TAG_namespace && find_functions(&die, pc, depth + 1, functions))
      return true;
  } while (dwarf_siblingof(&die, &die) == 0);
  return false;
}

static void move_to_caller(struct native_frame *frame, Dwarf_Die *unit, Dwarf_Die *inlined) {
  Dwarf_Files *files;
  bool has_files = dwarf_getsrcfiles(unit, &files, NULL) == 0;
  uint64_t file = attribute_number(inlined, DW_AT_call_file);
  frame->file = keep_path(has_files ? dwarf_filesrc(files, file, NULL, NULL) : NULL);
  frame->line = (uint32_t)attribute_number(inlined, DW_AT_call_line);
}

// Appends the inlined calls, and leaves `frame` at the function around them.
static void read_debug_info(struct binary *binary, uint64_t address, struct native_frame *frame,
                            GArray *frames) {
  Dwarf_Die *unit = find_unit(binary, address);
  Dwarf_Addr bias;
  if (!unit || !dwfl_module_getdwarf(binary->module, &bias))
    return;
  Dwarf_Line *row = dwarf_getsrc_die(unit, address - bias);
  int line;
  if (row && dwarf_lineno(row, &line) == 0) {
    frame->file = keep_path(dwarf_linesrc(row, NULL, NULL));
    frame->line = (uint32_t)line;
  }
  g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Dwarf_Die));
  find_functions(unit, address - bias, 0, functions);
  for (unsigned i = 0; i < functions->len; i++) {
    Dwarf_Die *function = &g_array_index(functions, Dwarf_Die, i);
    frame->function = function_name(function);
    if (dwarf_tag(function) != DW_TAG_inlined_subroutine)
      break;
    frame->is_inlined = true;
    g_array_append_val(frames, *frame);
    frame->is_inlined = false;
    frame->function = keep("");
    move_to_caller(frame, unit, function);
  }
}

static GArray *look_up(struct symbols *symbols, uint64_t address) {
  GArray *frames = native_frames_new();
  struct binary *binary = binary_at(symbols->binaries, address);
  struct native_frame frame = {.function = keep(""),
                               .file = keep(""),
                               .module = binary ? binary->name : keep(""),
                               .offset = binary ? address - binary->record.bias : 0};
  if (binary && binary->module) {
    read_debug_info(binary, address, &frame, frames);
    const char *symbol = *frame.function ? NULL : binary_symbol(binary, address);
    if (symbol)
      frame.function = demangle(symbol) ? demangle(symbol) : keep(symbol);
  }
  g_array_append_val(frames, frame);
  return frames;
}

void symbols_append(struct symbols *symbols, uint64_t address, GArray *frames) {
  GArray *known = g_hash_table_lookup(symbols->by_address, GSIZE_TO_POINTER(address));
  if (!known)
    g_hash_table_insert(symbols->by_address, GSIZE_TO_POINTER(address),
                        known = look_up(symbols, address));
  g_array_append_vals(frames, known->data, known->len);
}

GArray *symbols_of_addresses(struct symbols *symbols, const GArray *addresses) {
  GArray *frames = native_frames_new();
  for (unsigned i = 0; i < addresses->len; i++)
    symbols_append(symbols, g_array_index(addresses, uint64_t, i), frames);
  return frames;
}

// The first frame is the coroutine's own ramp, unless that was inlined and no debug info says so.
// A fiber has no frame, and no ramp.
// Where nothing is named, a caller in another binary suggests that it was inlined into `main`.
static bool is_ramp(const struct native_frame *frame, const struct site *function,
                    bool is_called_from_its_binary) {
  if (!function->frame_bytes || frame->line)
    return function->frame_bytes;
  return *frame->function ? short_name(frame->function) == short_name(function->function)
                          : is_called_from_its_binary;
}

// A library may be unloaded while its coroutines live, and another loaded in its place. An origin
// does not say which of them it was.
static bool was_replaced(struct symbols *symbols, uint64_t address) {
  const struct binary *latest = binary_at(symbols->binaries, address);
  for (unsigned i = 0; latest && i < symbols->binaries->all->len; i++) {
    const struct binary *other = symbols->binaries->all->pdata[i];
    if (binary_holds(other, address) && other->path != latest->path)
      return true;
  }
  return false;
}

const GArray *symbols_of_creation(struct symbols *symbols, uint32_t origin,
                                  const struct site *function) {
  GArray *frames = g_hash_table_lookup(symbols->by_origin, GUINT_TO_POINTER(origin));
  if (frames)
    return frames;
  g_hash_table_insert(symbols->by_origin, GUINT_TO_POINTER(origin), frames = native_frames_new());
  uint64_t addresses[MAX_ORIGIN_ADDRESSES];
  unsigned count = trace_origin(symbols->trace, origin, addresses, G_N_ELEMENTS(addresses));
  for (unsigned i = 0; i < count && addresses[i]; i++) {
    if (was_replaced(symbols, addresses[i] - 1))
      break;
    symbols_append(symbols, addresses[i] - 1, frames);
    if (i == 0 && is_ramp(&g_array_index(frames, struct native_frame, 0), function,
                          count > 1 && binary_known_at(symbols->binaries, addresses[0]) ==
                                           binary_known_at(symbols->binaries, addresses[1])))
      g_array_remove_index(frames, 0);
    // The caller's caller is often in libc, whose debug info is slow to load.
    if (count == 2 && frames->len > 0 && native_is_user_code(native_user_frame(frames)))
      break;
  }
  return frames;
}

bool native_is_user_code(const struct native_frame *frame) {
  static const char *const system[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
  for (unsigned i = 0; i < G_N_ELEMENTS(system); i++)
    if (g_str_has_prefix(frame->module, system[i]) && strstr(frame->module, ".so"))
      return false;
  return !g_str_equal(frame->function, "_start") &&
         !g_str_has_prefix(frame->function, "coinstr_") &&
         is_user_code(frame->function, frame->file);
}

const struct native_frame *native_user_frame(const GArray *frames) {
  const struct native_frame *all = (const void *)frames->data;
  for (unsigned i = 0; i < frames->len; i++)
    if (native_is_user_code(&all[i]))
      return &all[i];
  return frames->len ? all : NULL;
}

const GPtrArray *symbols_problems(const struct symbols *symbols) {
  return symbols->binaries->problems;
}

struct symbols *symbols_new(struct trace *trace) {
  struct symbols *symbols = g_new(struct symbols, 1);
  *symbols = (struct symbols){
      .trace = trace,
      .binaries = binaries_new(trace),
      .by_address = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
      .by_origin = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  return symbols;
}

void symbols_free(struct symbols *symbols) {
  if (!symbols)
    return;
  binaries_free(symbols->binaries);
  g_hash_table_unref(symbols->by_address);
  g_hash_table_unref(symbols->by_origin);
  g_free(symbols);
}
