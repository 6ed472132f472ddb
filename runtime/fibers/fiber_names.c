#include "fibers/fiber_names.h"

#include "base/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

enum { SYMBOLS_AT_ONCE = 32, NAME_BYTES = 256 };

static bool read_at(long file, void *to, size_t bytes, uint64_t offset) {
  return syscall(SYS_pread64, file, to, bytes, offset) == (long)bytes;
}

static bool read_section(long file, const ElfW(Ehdr) * header, size_t index, ElfW(Shdr) * section) {
  return read_at(file, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

// Returns the offset of the name in the table's strings, or 0.
static uint32_t find_symbol(long file, const ElfW(Shdr) * table, uint64_t offset) {
  ElfW(Sym) symbols[SYMBOLS_AT_ONCE];
  for (uint64_t at = 0; at < table->sh_size; at += sizeof symbols) {
    size_t bytes = table->sh_size - at < sizeof symbols ? table->sh_size - at : sizeof symbols;
    if (!read_at(file, symbols, bytes, table->sh_offset + at))
      break;
    for (size_t i = 0; i < bytes / sizeof *symbols; i++)
      if (symbols[i].st_value == offset && ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC)
        return symbols[i].st_name;
  }
  return 0;
}

static bool append_symbol(struct text *name, long file, uint64_t offset) {
  ElfW(Ehdr) header;
  ElfW(Shdr) section;
  if (!read_at(file, &header, sizeof header, 0))
    return false;
  for (size_t i = 0; i < header.e_shnum && read_section(file, &header, i, &section); i++) {
    bool is_table = section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM;
    uint32_t found = is_table ? find_symbol(file, &section, offset) : 0;
    if (!found || !read_section(file, &header, section.sh_link, &section))
      continue;
    char symbol[NAME_BYTES];
    long bytes = syscall(SYS_pread64, file, symbol, sizeof symbol, section.sh_offset + found);
    coinstr_append_bytes(name, symbol, coinstr_length(symbol, bytes > 0 ? (size_t)bytes : 0));
    return true;
  }
  return false;
}

void coinstr_append_function_name(struct text *name, void *function) {
  struct dl_find_object found;
  const struct link_map *map = _dl_find_object(function, &found) == 0 ? found.dlfo_link_map : NULL;
  uint64_t offset = (uint64_t)function - (map ? map->l_addr : 0);
  if (map) {
    long file = syscall(SYS_openat, AT_FDCWD, *map->l_name ? map->l_name : "/proc/self/exe",
                        O_RDONLY | O_CLOEXEC);
    bool is_named = file >= 0 && append_symbol(name, file, offset);
    if (file >= 0)
      syscall(SYS_close, file);
    if (is_named)
      return;
    coinstr_append(name, *map->l_name ? map->l_name : "program");
  }
  coinstr_append(name, "+0x");
  for (int shift = (63 ^ __builtin_clzll(offset | 1)) & ~3; shift >= 0; shift -= 4)
    coinstr_append_bytes(name, &"0123456789abcdef"[offset >> shift & 15], 1);
}
