#include "guards/guards_spots.h"

#include "guards/guards_extras.h"
#include "support/descriptors.h"
#include "support/names.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

const char *part_suffix(const char *symbol) {
  static const char *const suffixes[] = {".resume", ".destroy", ".cleanup", WRAPPER_SUFFIX};
  const char *dot = strchr(symbol, '.');
  for (unsigned i = 0; dot && i < COUNT_OF(suffixes); i++)
    if (strstr(dot, suffixes[i]))
      return dot;
  return NULL;
}

static char *join(const char *start, size_t size, const char *end) {
  char *text = coinstr_allocate(size + strlen(end) + 1, 1);
  memcpy(text, start, size);
  memcpy(text + size, end, strlen(end) + 1);
  return text;
}

// A part or a clone bears the name of the function that it came from.
static char *function_name(const char *start, size_t size) {
  char *symbol = join(start, size, "");
  if (ir_starts_with(symbol, "_Z") || part_suffix(symbol))
    symbol[strcspn(symbol, ".")] = '\0';
  char *name = readable_name(symbol, COINSTR_NAME_SIGNATURE);
  free(symbol);
  return name;
}

// An array doubles whenever its count reaches a power of two.
static void *with_room(void *items, unsigned count, size_t size) {
  if (count & (count - 1))
    return items;
  void *grown = coinstr_allocate(count ? 2 * (size_t)count : 1, size);
  if (count)
    memcpy(grown, items, count * size);
  free(items);
  return grown;
}

// The text that was made from `source`. It is NULL if the caller has yet to make it.
static char **text_from(struct spots *spots, const void *source, uint32_t *position) {
  for (*position = spots->text_count; (*position)-- > 0;)
    if (spots->texts[*position].source == source)
      return &spots->texts[*position].text;
  spots->texts = with_room(spots->texts, spots->text_count, sizeof *spots->texts);
  *position = spots->text_count++;
  spots->texts[*position] = (struct spot_text){source, NULL};
  return &spots->texts[*position].text;
}

uint32_t spots_symbol(struct spots *spots, const char *suffix) {
  uint32_t position = 0;
  char **text = text_from(spots, suffix, &position);
  const char *symbol = ir_name(spots->function);
  symbol += *symbol == '\1'; // LLVM's mark for a name that is to be taken as it is.
  if (!*text)
    *text = join(symbol, strlen(symbol), suffix);
  return position;
}

struct coinstr_spot_descriptor spots_locate(struct spots *spots, LLVMMetadataRef location) {
  struct coinstr_spot_descriptor spot = {.symbol = spots_symbol(spots, "")};
  const char *symbol = spots->texts[spot.symbol].text;
  size_t size = strlen(symbol);
  if (location && LLVMDILocationGetInlinedAt(location))
    symbol = coinstr_location_symbol(location, &size);
  char **name = text_from(spots, symbol, &spot.function);
  if (!*name)
    *name = function_name(symbol, size);

  LLVMInstructionSetDebugLoc(spots->scratch, location);
  LLVMValueRef located = location ? spots->scratch : spots->function;
  spot.line = LLVMGetDebugLocLine(located);
  unsigned file_size = 0;
  char **file = text_from(spots, LLVMGetDebugLocFilename(located, &file_size), &spot.file);
  if (!*file)
    *file = coinstr_source_path(located);
  return spot;
}

unsigned spots_add(struct spots *spots, struct coinstr_spot_descriptor spot) {
  spots->items = with_room(spots->items, spots->count, sizeof spot);
  spots->items[spots->count] = spot;
  return spots->count++;
}

LLVMValueRef add_private_global(const struct ir *ir, LLVMValueRef function, LLVMTypeRef type,
                                const char *name) {
  LLVMValueRef global = LLVMAddGlobal(ir->module, type, name);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetAlignment(global, sizeof(void *));
  if (function)
    LLVMSetComdat(global, LLVMGetComdat(function));
  return global;
}

struct spots spots_open(const struct ir *ir, LLVMValueRef function, LLVMValueRef any_instruction) {
  LLVMTypeRef fields[] = {ir->i32,     ir->i32,     ir->i32,     ir->i64,
                          ir->pointer, ir->pointer, ir->pointer, ir->pointer};
  LLVMTypeRef type = LLVMStructTypeInContext(ir->context, fields, COUNT_OF(fields), false);
  LLVMValueRef descriptor = add_private_global(ir, function, type, "__coinstr_code");
  LLVMSetSection(descriptor, COINSTR_CODE_SECTION);
  return (struct spots){.function = function,
                        .descriptor = descriptor,
                        .scratch = LLVMInstructionClone(any_instruction)};
}

static LLVMValueRef emit_table(const struct ir *ir, const struct spots *spots, const char *name,
                               LLVMValueRef content) {
  LLVMValueRef global = add_private_global(ir, spots->function, LLVMTypeOf(content), name);
  LLVMSetInitializer(global, content);
  return global;
}

static LLVMValueRef emit_texts(const struct ir *ir, const struct spots *spots, uint64_t *hash) {
  LLVMValueRef *texts = (LLVMValueRef *)coinstr_allocate(spots->text_count, sizeof(LLVMValueRef));
  for (unsigned i = 0; i < spots->text_count; i++) {
    char *text = spots->texts[i].text;
    *hash = coinstr_hash(*hash, text, text ? strlen(text) : 0);
    LLVMValueRef fields[] = {emit_string(ir, text), ir_i32(ir, 0)};
    texts[i] = LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false);
    free(text);
  }
  LLVMValueRef array = LLVMConstArray2(LLVMTypeOf(texts[0]), texts, spots->text_count);
  free((void *)texts);
  return emit_table(ir, spots, "__coinstr_texts", array);
}

void spots_emit(const struct ir *ir, struct spots *spots, LLVMValueRef owner) {
  // Each file has its own copy of a static function.
  size_t size = 0;
  const char *unit = LLVMGetLinkage(spots->function) == LLVMInternalLinkage
                         ? LLVMGetSourceFileName(ir->module, &size)
                         : "";
  size_t bytes = spots->count * sizeof *spots->items;
  uint64_t hash = coinstr_hash(coinstr_hash(0, unit, size), spots->items, bytes);
  LLVMValueRef items =
      emit_table(ir, spots, "__coinstr_spots",
                 LLVMConstStringInContext2(ir->context, (const char *)spots->items, bytes, true));
  LLVMSetGlobalConstant(items, true);
  LLVMValueRef texts = emit_texts(ir, spots, &hash);
  LLVMValueRef none = LLVMConstNull(ir->pointer);
  LLVMValueRef fields[] = {ir_i32(ir, 0),
                           ir_i32(ir, spots->count),
                           ir_i32(ir, spots->text_count),
                           ir_i64(ir, hash),
                           items,
                           texts,
                           owner ? owner : none,
                           none};
  LLVMSetInitializer(spots->descriptor,
                     LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false));
  LLVMDeleteInstruction(spots->scratch);
  free(spots->items);
  free(spots->texts);
}
