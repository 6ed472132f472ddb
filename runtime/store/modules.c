#include "store/modules.h"

#include "abi/trace_clock.h"
#include "base/shared.h"
#include "base/table.h"
#include "base/text.h"
#include "store/pools.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>

struct loaded_file {
  const char *name;
  uint64_t bias;
  const ElfW(Phdr) * segments;
  size_t segment_count;
};

// Unlike dl_iterate_phdr, this takes no lock, which a forked child could find held for ever.
static bool find_file(uint64_t address, struct loaded_file *file) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found) != 0)
    return false;
  *file = (struct loaded_file){.name = found.dlfo_link_map->l_name,
                               .bias = found.dlfo_link_map->l_addr};
  if (*file->name) {
    const ElfW(Ehdr) *header = found.dlfo_map_start;
    file->segments = (const ElfW(Phdr) *)((const char *)header + header->e_phoff);
    file->segment_count = header->e_phnum;
  } else {
    file->segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    file->segment_count = getauxval(AT_PHNUM);
  }
  return true;
}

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

static void describe(const struct loaded_file *file, struct coinstr_module_record *module) {
  module->bias = file->bias;
  module->start_address = UINT64_MAX;
  for (size_t i = 0; i < file->segment_count; i++) {
    const ElfW(Phdr) *segment = &file->segments[i];
    uint64_t start = file->bias + segment->p_vaddr;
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

void coinstr_record_module(uint64_t address) {
  struct loaded_file file;
  if (!find_file(address, &file))
    return;
  struct coinstr_module_record seen = {0};
  describe(&file, &seen);
  uint64_t hash = coinstr_hash_bytes(file.name, coinstr_length(file.name, PATH_MAX));
  hash = coinstr_mix(hash, coinstr_hash_bytes(&seen, sizeof seen)) | 1;
  if (coinstr_table_find(STATE_IN(coinstr_shared->modules, struct table), seen.start_address) ==
      hash)
    return;
  struct coinstr_module_record *module = coinstr_take_records(COINSTR_POOL_MODULES, 1).first;
  if (!module)
    return;
  seen.seen_ns = coinstr_clock_now(&coinstr_header()->clock);
  *module = seen;
  PUBLISH(module->path, intern_path(file.name));
  coinstr_table_add(STATE_IN(coinstr_shared->modules, struct table), seen.start_address, hash);
}

void coinstr_append_location(struct text *text, uint64_t address) {
  struct loaded_file file = {0};
  if (find_file(address, &file))
    coinstr_append(text, *file.name ? file.name : "program");
  uint64_t offset = address - file.bias;
  coinstr_append(text, "+0x");
  for (int shift = (63 ^ __builtin_clzll(offset | 1)) & ~3; shift >= 0; shift -= 4)
    coinstr_append_bytes(text, &"0123456789abcdef"[offset >> shift & 15], 1);
}

bool coinstr_is_code(uint64_t address) {
  struct loaded_file file = {0};
  find_file(address, &file);
  for (size_t i = 0; i < file.segment_count; i++) {
    const ElfW(Phdr) *segment = &file.segments[i];
    if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
        address - (file.bias + segment->p_vaddr) < segment->p_memsz)
      return true;
  }
  return false;
}
