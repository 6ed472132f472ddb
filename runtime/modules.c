#include "modules.h"

#include "pools.h"
#include "process.h"
#include "table.h"
#include "text.h"
#include "trace_clock.h"

#include <fcntl.h>
#include <link.h>

static struct table recorded; // From a start address to a hash of what was last seen there.
static unsigned long long loads_seen;

static size_t align_to(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static void find_build_id(const char *notes, const ElfW(Phdr) * segment,
                          struct coinstr_module_record *module) {
  size_t alignment = segment->p_align == 8 ? 8 : 4;
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
    size_t content = align_to(at + sizeof *note + note->n_namesz, alignment);
    if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= sizeof module->build_id &&
        note->n_namesz == sizeof "GNU" && coinstr_equals((const char *)(note + 1), 3, "GNU")) {
      module->build_id_size = note->n_descsz;
      coinstr_copy(module->build_id, notes + content, note->n_descsz);
    }
    at = align_to(content + note->n_descsz, alignment);
  }
}

static void describe(const struct dl_phdr_info *info, struct coinstr_module_record *module) {
  module->bias = info->dlpi_addr;
  module->start_address = UINT64_MAX;
  for (unsigned i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    uint64_t start = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_NOTE)
      find_build_id((const char *)start, segment, module);
    if (segment->p_type == PT_LOAD && start < module->start_address)
      module->start_address = start;
    if (segment->p_type == PT_LOAD && start + segment->p_memsz > module->end_address)
      module->end_address = start + segment->p_memsz;
  }
}

// The loader gives the executable no name, and a library the one that it was opened by.
static uint32_t intern_path(const char *name) {
  static char path[PATH_MAX];
  long length = 0;
  if (!*name)
    length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
  else if (*name != '/' && (length = syscall(SYS_getcwd, path, sizeof path - 1)) > 0)
    path[length - 1] = '/';
  size_t used = length > 0 ? (size_t)length : 0;
  struct text rest = coinstr_text(path + used, sizeof path - used);
  coinstr_append(&rest, name);
  return coinstr_intern(path);
}

static void record(const struct dl_phdr_info *info) {
  struct coinstr_module_record seen = {0};
  describe(info, &seen);
  uint64_t hash = coinstr_hash_bytes(info->dlpi_name, coinstr_length(info->dlpi_name, PATH_MAX));
  hash = coinstr_mix(hash, coinstr_hash_bytes(&seen, sizeof seen)) | 1;
  if (coinstr_table_find(&recorded, seen.start_address) == hash)
    return;
  struct coinstr_module_record *module = coinstr_take_records(COINSTR_POOL_MODULES, 1).first;
  if (!module)
    return;
  seen.seen_ns = coinstr_clock_now(&coinstr_process.header->clock);
  *module = seen;
  PUBLISH(module->path, intern_path(info->dlpi_name));
  coinstr_table_add(&recorded, seen.start_address, hash);
}

static int record_if_new(struct dl_phdr_info *info, size_t size, void *loads) {
  (void)size;
  *(unsigned long long *)loads = info->dlpi_adds;
  if (info->dlpi_adds == PEEK(loads_seen))
    return 1;
  coinstr_lock_process();
  record(info);
  coinstr_unlock_process();
  return 0;
}

void coinstr_record_modules(void) {
  unsigned long long loads = 0;
  dl_iterate_phdr(record_if_new, &loads);
  PUBLISH(loads_seen, loads);
}

static int has_code_at(struct dl_phdr_info *info, size_t size, void *address) {
  (void)size;
  for (unsigned i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
        (uint64_t)address - (info->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
      return 1;
  }
  return 0;
}

bool coinstr_is_code(uint64_t address) {
  return dl_iterate_phdr(has_code_at, (void *)address);
}
