#include "reader/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

static struct mapping *volatile mappings;
static struct sigaction previous_action;
static size_t page_size;

static void on_bus_error(int number, siginfo_t *info, void *context) {
  (void)context;
  for (struct mapping *mapping = mappings; mapping; mapping = mapping->next) {
    size_t offset = ((uintptr_t)info->si_addr - (uintptr_t)mapping->start) & ~(page_size - 1);
    if (offset < mapping->size &&
        mmap(mapping->start + offset, mapping->size - offset, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) {
      mapping->shrank = true;
      return;
    }
  }
  sigaction(number, &previous_action, NULL);
  raise(number);
}

static void catch_bus_errors(void) {
  if (page_size)
    return;
  page_size = (size_t)sysconf(_SC_PAGESIZE);
  struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
  sigaction(SIGBUS, &action, &previous_action);
}

bool mapping_open(struct mapping *mapping, int fd, size_t size) {
  catch_bus_errors();
  void *start = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
  if (start == MAP_FAILED)
    return false;
  mapping_close(mapping);
  mapping->start = start;
  mapping->size = size;
  mapping->next = mappings;
  mappings = mapping;
  return true;
}

void mapping_close(struct mapping *mapping) {
  if (!mapping->start)
    return;
  struct mapping *volatile *link = &mappings;
  while (*link != mapping)
    link = &(*link)->next;
  *link = mapping->next;
  munmap(mapping->start, mapping->size);
  mapping->start = NULL;
  mapping->size = 0;
}

void mapping_release_pages(const struct mapping *mapping) {
  if (mapping->start)
    madvise(mapping->start, mapping->size, MADV_DONTNEED);
}
