#include "model/link_names.h"

#include "support/error.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

static void add_name(GHashTable *names, const char *name) {
  const char *suffix = strstr(name, ".llvm.");
  char *plain = suffix ? g_strndup(name, (size_t)(suffix - name)) : g_strdup(name);
  GPtrArray *linked = g_hash_table_lookup(names, plain);
  if (linked)
    g_free(plain);
  else
    g_hash_table_insert(names, plain, linked = g_ptr_array_new_with_free_func(g_free));
  g_ptr_array_add(linked, g_strdup(name));
}

static void add_functions(GHashTable *names, Elf *elf) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
      continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF)
        add_name(names, name);
    }
  }
}

GHashTable *read_link_names(const char *path, GError **error) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) {
    set_errno_error(error, "cannot open %s", path);
    return NULL;
  }
  g_autoptr(GHashTable) names =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  bool is_elf = elf_kind(elf) == ELF_K_ELF;
  add_functions(names, elf);
  elf_end(elf);
  close(file);
  if (g_hash_table_size(names))
    return g_steal_pointer(&names);
  set_error(error, "%s %s", path, is_elf ? "has no symbols: it was stripped" : "is no ELF file");
  return NULL;
}
