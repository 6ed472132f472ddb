#include "base/system.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

void *coinstr_map(size_t bytes) {
  int saved_errno = errno;
  long address =
      syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
  errno = saved_errno;
  return address == -1 ? NULL : (void *)address;
}

void coinstr_unmap(void *memory, size_t bytes) {
  if (memory)
    syscall(SYS_munmap, memory, bytes);
}

void coinstr_read_file(const char *path, char *text, size_t capacity) {
  long size = 0;
  long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    size = syscall(SYS_read, file, text, capacity - 1);
    syscall(SYS_close, file);
  }
  text[size > 0 ? size : 0] = '\0';
}

// Copies what follows the needle, which must not hold its first character twice, to `rest`.
static bool find_text(long file, const char *needle, struct text *rest) {
  char buffer[1024];
  const char *wanted = needle;
  long size = 0;
  while (!rest->overflowed && (size = syscall(SYS_read, file, buffer, sizeof buffer)) > 0) {
    long at = 0;
    for (; at < size && *wanted; at++)
      wanted = buffer[at] == *wanted ? wanted + 1 : needle + (buffer[at] == *needle);
    coinstr_append_bytes(rest, buffer + at, (size_t)(size - at));
  }
  return !*wanted;
}

bool coinstr_find_numbers(const char *path, const char *needle, uint64_t *numbers, size_t count) {
  long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return false;
  char buffer[80];
  struct text rest = TEXT_IN(buffer);
  bool found = find_text(file, needle, &rest);
  syscall(SYS_close, file);
  const char *at = buffer;
  for (size_t i = 0; i < count; i++) {
    at += *at != '\0';
    numbers[i] = coinstr_parse_number(&at);
  }
  return found;
}

struct file_identity coinstr_identify(long descriptor) {
  struct stat status;
  if (syscall(SYS_fstat, descriptor, &status) != 0)
    return (struct file_identity){0};
  return (struct file_identity){status.st_dev, status.st_ino};
}

bool coinstr_is_open_as(long descriptor, struct file_identity identity) {
  struct file_identity found = coinstr_identify(descriptor);
  return found.inode && found.inode == identity.inode && found.device == identity.device;
}

uint64_t coinstr_resource_limit(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  syscall(SYS_prlimit64, 0, resource, NULL, &limit);
  return limit.rlim_cur;
}

int coinstr_read_memory(uint64_t address, void *out, size_t bytes) {
  struct iovec to = {out, bytes};
  struct iovec from = {(void *)address, bytes};
  int saved_errno = errno;
  long size = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L);
  int error = size == (long)bytes ? 0 : size < 0 ? errno : EFAULT;
  errno = saved_errno;
  return error;
}
