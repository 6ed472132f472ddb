// Copies chunks that exist only in the memory of a running process.
#include "reader/internal.h"

#include <string.h>
#include <sys/uio.h>

enum { ATTEMPTS = 200, BATCH_BYTES = 1 << 16 };

// Reads the same bytes three times in a row. A record of the second copy is whole if the first
// and the third agree on its version.
static bool read_thrice(int pid, uint64_t address, void *copies[3], size_t size) {
  struct iovec local[3], remote[3];
  for (int i = 0; i < 3; i++) {
    local[i] = (struct iovec){copies[i], size};
    remote[i] = (struct iovec){(void *)address, size};
  }
  return process_vm_readv(pid, local, 3, remote, 3, 0) == (ssize_t)(3 * size);
}

static bool settle_coroutine(int pid, uint64_t address, void *copies[3], size_t size) {
  struct coinstr_coroutine_record *before = copies[0], *record = copies[1], *after = copies[2];
  for (int i = 0; i < ATTEMPTS; i++) {
    if (before->version == after->version && before->version % 2 == 0)
      return true;
    if (!read_thrice(pid, address, copies, size))
      return false;
  }
  record->version |= 1;
  return true;
}

static void settle_block(void *copies[3]) {
  struct coinstr_block_record *before = copies[0], *block = copies[1], *after = copies[2];
  block->fill = before->fill;
  if (before->sequence != after->sequence)
    block->sequence = 0;
}

static bool copy_batch(int pid, enum coinstr_pool pool, uint64_t address, uint8_t *records,
                       size_t size, size_t record_size) {
  if (pool != COINSTR_POOL_COROUTINES && pool != COINSTR_POOL_HISTORY)
    return process_read(pid, address, records, size);
  g_autofree uint8_t *spare = g_try_malloc(2 * size);
  if (!spare || !read_thrice(pid, address, (void *[]){spare, records, spare + size}, size))
    return false;
  for (size_t at = 0; at < size; at += record_size) {
    void *copies[] = {spare + at, records + at, spare + size + at};
    if (pool == COINSTR_POOL_HISTORY)
      settle_block(copies);
    else if (!settle_coroutine(pid, address + at, copies, record_size))
      return false;
  }
  return true;
}

void *process_copy_records(int pid, enum coinstr_pool pool, const struct chunk *chunk) {
  size_t size = (size_t)chunk->count * chunk->record_size;
  size_t batch = (size_t)MAX(1, BATCH_BYTES / chunk->record_size) * chunk->record_size;
  g_autofree uint8_t *records = g_try_malloc(size);
  for (size_t at = 0; records && at < size; at += batch)
    if (!copy_batch(pid, pool, chunk->address + at, records + at, MIN(batch, size - at),
                    chunk->record_size))
      return NULL;
  return g_steal_pointer(&records);
}
