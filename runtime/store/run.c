#include "store/run.h"

#include "base/text.h"

#include <sys/mman.h>

#define MARK "coinstr-run"

enum { MAX_ANCESTORS = 16, SPAWN_SECONDS = 10 };
enum { MARK_LOADED_NS, MARK_ADDRESS, MARK_LAYOUT, MARK_NUMBERS };

// Copies of the runtime that lay their state out differently keep apart.
static uint64_t layout(void) {
  return (uint64_t)COINSTR_TRACE_VERSION * 1000000000 + sizeof(struct shared);
}

void coinstr_mark_process(const struct shared *shared) {
  const uint64_t numbers[MARK_NUMBERS] = {shared->loaded_ns, (uint64_t)shared, layout()};
  char name[96];
  struct text text = TEXT_IN(name);
  coinstr_append(&text, MARK);
  for (size_t i = 0; i < MARK_NUMBERS; i++) {
    coinstr_append(&text, ".");
    coinstr_append_number(&text, numbers[i]);
  }
  long file = syscall(SYS_memfd_create, name, MFD_CLOEXEC);
  if (file < 0)
    return;
  syscall(SYS_mmap, NULL, 1L, PROT_NONE, MAP_PRIVATE, file, 0L);
  syscall(SYS_close, file);
}

static bool read_mark(const char *maps, uint64_t numbers[MARK_NUMBERS]) {
  return coinstr_find_numbers(maps, "/memfd:" MARK, numbers, MARK_NUMBERS);
}

struct shared *coinstr_find_marked_process(void) {
  uint64_t numbers[MARK_NUMBERS];
  return read_mark("/proc/self/maps", numbers) && numbers[MARK_LAYOUT] == layout()
             ? (struct shared *)numbers[MARK_ADDRESS]
             : NULL;
}

uint64_t coinstr_run_id(void) {
  uint64_t given = coinstr_shared->options.run_id;
  return given ? given : coinstr_shared->loaded_ns;
}

uint32_t coinstr_last_pid(void) {
  char text[16];
  coinstr_read_file("/proc/sys/kernel/ns_last_pid", text, sizeof text);
  const char *at = text;
  return (uint32_t)coinstr_parse_number(&at);
}

static const char *proc_path(struct text path, uint64_t pid, const char *file) {
  coinstr_append(&path, "/proc/");
  coinstr_append_number(&path, pid);
  coinstr_append(&path, file);
  return path.start;
}

static bool has_ancestor_from_before(uint64_t ns) {
  char path[48];
  uint64_t pid = (uint64_t)syscall(SYS_getppid);
  for (int i = 0; i < MAX_ANCESTORS && pid; i++) {
    uint64_t numbers[MARK_NUMBERS];
    if (read_mark(proc_path(TEXT_IN(path), pid, "/maps"), numbers) && numbers[MARK_LOADED_NS] < ns)
      return true;
    if (!coinstr_find_numbers(proc_path(TEXT_IN(path), pid, "/status"), "\nPPid:", &pid, 1))
      break;
  }
  return false;
}

bool coinstr_is_of_earlier_run(const struct coinstr_trace_header *header) {
  uint64_t ended_ns = header->end_ns + (uint64_t)header->recent_offset_ns -
                      header->start_monotonic_ns + header->start_realtime_ns;
  if (header->run_id == coinstr_run_id() || ended_ns >= coinstr_shared->loaded_ns)
    return false;
  // A parent may spawn a program and be gone before that has loaded.
  uint32_t pid = (uint32_t)syscall(SYS_getpid);
  if (header->pid < pid && pid <= header->last_pid &&
      coinstr_shared->loaded_ns - ended_ns < SPAWN_SECONDS * 1000000000ULL)
    return false;
  return !has_ancestor_from_before(ended_ns);
}
