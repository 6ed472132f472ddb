#include "store/trace_file.h"

#include "base/shared.h"
#include "base/warn.h"
#include "store/output_name.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { EXTENT_BYTES = 256 * 1024, HIGH_DESCRIPTOR = 1000, SHARE_OF_ADDRESS_SPACE = 16 };

struct trace_file {
  char path[PATH_MAX];
  long descriptor;
  struct file_identity identity;
  bool can_grow;
  bool has_warned;
  struct space rest; // Of the last extent.
};

static struct trace_file *own_file(void) {
  return STATE_IN(coinstr_shared->trace.trace_file, struct trace_file);
}

// The file stays open, since a program that drops privileges could not open it again; but far from
// the descriptors that the program will get.
static long duplicate_high(long descriptor) {
  uint64_t limit = coinstr_resource_limit(RLIMIT_NOFILE);
  return syscall(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC,
                 limit > HIGH_DESCRIPTOR ? HIGH_DESCRIPTOR : limit - 1);
}

// Once a process has threads, the kernel takes milliseconds to enlarge its table of descriptors.
void coinstr_prepare_descriptor(void) {
  syscall(SYS_close, duplicate_high(STDERR_FILENO));
}

static long move_high(long descriptor) {
  long high = descriptor < 0 ? -1 : duplicate_high(descriptor);
  if (high < 0)
    return descriptor;
  syscall(SYS_close, descriptor);
  return high;
}

// The program may have closed the descriptor, and reused its number.
static bool find_descriptor(struct trace_file *file) {
  if (coinstr_is_open_as(file->descriptor, file->identity))
    return true;
  long descriptor =
      syscall(SYS_openat, AT_FDCWD, file->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0)
    return false;
  if (!coinstr_is_open_as(descriptor, file->identity)) {
    syscall(SYS_close, descriptor);
    errno = ESTALE;
    return false;
  }
  file->descriptor = move_high(descriptor);
  return true;
}

// Space is reserved before it is touched: a full disk would otherwise be a SIGBUS.
static bool reserve(const struct trace_file *file, size_t bytes) {
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  int error = 0;
  do
    error = posix_fallocate((int)file->descriptor, (off_t)file->rest.offset, (off_t)bytes);
  while (error == EINTR);
  pthread_setcancelstate(cancel_state, &cancel_state);
  errno = error;
  return !error;
}

static char *map_shared(size_t bytes, int flags, long descriptor, uint64_t offset) {
  long address = syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | flags,
                         descriptor, offset);
  return address == -1 ? NULL : (char *)address;
}

// The size limit is tested first, since passing it raises SIGXFSZ.
static char *extend_file(struct trace_file *file, size_t bytes) {
  bool fits = file->rest.offset + bytes <= coinstr_resource_limit(RLIMIT_FSIZE);
  errno = EFBIG;
  return fits && find_descriptor(file) && reserve(file, bytes)
             ? map_shared(bytes, 0, file->descriptor, file->rest.offset)
             : NULL;
}

static void warn_once(struct trace_file *file) {
  if (!file->has_warned)
    WARN("cannot write ", file->path, ": ", strerrordesc_np(errno),
         "; tracing goes on in memory, as far as there is room");
  file->has_warned = true;
}

static void stop_growing(struct trace_file *file) {
  warn_once(file);
  file->can_grow = false;
  if (coinstr_header())
    __atomic_fetch_or(&coinstr_header()->flags, COINSTR_TRACE_SPILLED, __ATOMIC_RELAXED);
}

// It begins where the unused rest of the last one did, which so is not wasted.
static bool add_extent(struct trace_file *file, size_t bytes, bool is_essential) {
  if (!is_essential &&
      file->rest.offset + bytes > coinstr_resource_limit(RLIMIT_AS) / SHARE_OF_ADDRESS_SPACE)
    return false;
  char *address = file->can_grow ? extend_file(file, bytes) : NULL;
  if (!address && file->can_grow)
    stop_growing(file);
  if (!address && is_essential)
    address = map_shared(bytes, MAP_ANONYMOUS, -1, 0);
  if (!address)
    return false;
  coinstr_unmap(file->rest.address, file->rest.bytes);
  file->rest = (struct space){address, file->rest.offset, bytes};
  return true;
}

struct space coinstr_take_space(size_t bytes, bool is_essential) {
  struct trace_file *file = own_file();
  size_t page = getauxval(AT_PAGESZ);
  bytes = (bytes + page - 1) / page * page;
  if ((!is_essential && !file->can_grow) ||
      (bytes > file->rest.bytes &&
       !add_extent(file, bytes >= EXTENT_BYTES / 2 ? bytes : EXTENT_BYTES, is_essential)))
    return (struct space){0};
  struct space taken = {file->rest.address, file->rest.offset, bytes};
  file->rest =
      (struct space){taken.address + bytes, taken.offset + bytes, file->rest.bytes - bytes};
  return taken;
}

// The lock lasts as long as the file is mapped, which tells readers that the process lives.
static bool begin_file(struct trace_file *file, long descriptor) {
  if (descriptor < 0)
    return false;
  file->descriptor = move_high(descriptor);
  file->identity = coinstr_identify(file->descriptor);
  syscall(SYS_fcntl, file->descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
  char *address = extend_file(file, EXTENT_BYTES);
  if (!address) {
    warn_once(file);
    syscall(SYS_close, file->descriptor);
    return false;
  }
  file->rest = (struct space){address, 0, EXTENT_BYTES};
  return true;
}

bool coinstr_create_file(void) {
  struct trace_file *file = own_file();
  long descriptor = coinstr_create_output(file->path);
  file->can_grow = begin_file(file, descriptor);
  if (!file->can_grow) {
    warn_once(file);
    if (descriptor >= 0)
      syscall(SYS_unlinkat, AT_FDCWD, file->path, 0);
    // Readers can open this through /proc without the right to read the process's memory.
    file->can_grow = begin_file(file, syscall(SYS_memfd_create, "coinstr.trace", MFD_CLOEXEC));
  }
  struct coinstr_trace_header *header =
      (struct coinstr_trace_header *)coinstr_take_space(sizeof *header, true).address;
  if (header) {
    header->address = (uint64_t)header;
    header->flags = file->can_grow ? 0 : COINSTR_TRACE_SPILLED;
  }
  coinstr_shared->trace.header = header;
  return header;
}

void coinstr_warn_of_no_memory(void) {
  if (!own_file()->has_warned)
    WARN("there is no memory for a trace; the program runs untraced");
}

void coinstr_abandon_file(void) {
  struct trace_file *file = own_file();
  coinstr_unmap(file->rest.address, file->rest.bytes);
  file->rest = (struct space){0};
  file->can_grow = false;
  if (coinstr_is_open_as(file->descriptor, file->identity))
    syscall(SYS_close, file->descriptor);
}
