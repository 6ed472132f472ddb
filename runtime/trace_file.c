#include "trace_file.h"

#include "process.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { EXTENT_BYTES = 512 * 1024, HIGH_DESCRIPTOR = 1000 };

static char directory[PATH_MAX];
static char path[PATH_MAX];
static long descriptor = -1;
static struct stat identity;
static bool can_grow;
static uint64_t size;
static struct space rest; // Of the last extent.
static struct coinstr_trace_header *header;

void coinstr_note_directory(void) {
  syscall(SYS_getcwd, directory, sizeof directory);
}

static void expand_path(void) {
  const char *pattern = coinstr_process.options.output;
  struct text text = TEXT_IN(path);
  if (*pattern != '/' && *directory == '/') {
    coinstr_append(&text, directory);
    coinstr_append(&text, "/");
  }
  for (; *pattern; pattern++) {
    if (pattern[0] == '%' && pattern[1] == 'p') {
      coinstr_append_number(&text, (uint64_t)syscall(SYS_getpid));
      pattern++;
    } else {
      coinstr_append_bytes(&text, pattern, 1);
    }
  }
}

// Out of the way, so that the program gets the descriptors that it would get untraced.
static long move_high(long file) {
  long high = file < 0 ? -1 : syscall(SYS_fcntl, file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  if (high < 0)
    return file;
  syscall(SYS_close, file);
  return high;
}

static bool is_ours(long file) {
  static struct stat status;
  return syscall(SYS_fstat, file, &status) == 0 && status.st_dev == identity.st_dev &&
         status.st_ino == identity.st_ino;
}

// The program may have closed the descriptor, and reused its number.
static bool find_descriptor(void) {
  if (is_ours(descriptor))
    return true;
  descriptor = move_high(syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOFOLLOW));
  return is_ours(descriptor);
}

// Space is reserved before it is touched: a full disk would otherwise be a SIGBUS.
static char *extend_file(size_t bytes) {
  struct rlimit limit;
  syscall(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
  errno = EFBIG;
  if (size + bytes > limit.rlim_cur || !find_descriptor() ||
      syscall(SYS_fallocate, descriptor, 0, size, bytes) != 0)
    return NULL;
  long address =
      syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, size);
  return address == -1 ? NULL : (char *)address;
}

static void stop_growing(void) {
  WARN("cannot write ", path, ": ", strerrordesc_np(errno), "; tracing goes on in memory");
  can_grow = false;
  if (header)
    __atomic_fetch_or(&header->flags, COINSTR_TRACE_SPILLED, __ATOMIC_RELAXED);
}

static struct space add_extent(size_t bytes, bool may_spill) {
  char *address = can_grow ? extend_file(bytes) : NULL;
  if (!address && can_grow)
    stop_growing();
  if (!address && may_spill) {
    long memory =
        syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1L, 0L);
    address = memory == -1 ? NULL : (char *)memory;
  }
  if (!address)
    return (struct space){0};
  size += bytes;
  return (struct space){address, size - bytes, bytes};
}

struct space coinstr_take_space(size_t bytes, bool may_spill) {
  size_t page = getauxval(AT_PAGESZ);
  bytes = (bytes + page - 1) / page * page;
  if (bytes > rest.bytes && bytes >= EXTENT_BYTES / 2)
    rest = add_extent(bytes, may_spill);
  else if (bytes > rest.bytes)
    rest = add_extent(EXTENT_BYTES, may_spill);
  if (!rest.address)
    return rest;
  struct space taken = {rest.address, rest.offset, bytes};
  rest = (struct space){rest.address + bytes, rest.offset + bytes, rest.bytes - bytes};
  return taken;
}

static bool open_file(void) {
  expand_path();
  syscall(SYS_unlinkat, AT_FDCWD, path, 0);
  descriptor =
      move_high(syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (descriptor < 0)
    return false;
  syscall(SYS_fstat, descriptor, &identity);
  // The lock lasts as long as the file is mapped, which tells readers that the process lives.
  syscall(SYS_fcntl, descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
  return true;
}

struct coinstr_trace_header *coinstr_create_file(void) {
  can_grow = open_file();
  if (!can_grow)
    stop_growing();
  header = (struct coinstr_trace_header *)coinstr_take_space(sizeof *header, true).address;
  if (header) {
    header->address = (uint64_t)header;
    header->flags = can_grow ? 0 : COINSTR_TRACE_SPILLED;
  }
  return header;
}
