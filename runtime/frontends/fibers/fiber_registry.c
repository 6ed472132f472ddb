// A key has one line of slots in each level, and each level is eight times the one before.
#include "frontends/fibers/fiber_registry.h"

#include "base/shared.h"
#include "base/table.h"
#include "core/coroutine.h"

// A slot holds a record's address, and above it some bits of the key's hash.
enum { LINE_SLOTS = 8, FIRST_LINE_BITS = 8, LEVEL_BITS = 3, ADDRESS_BITS = 48 };

enum { REGISTRY_LEVELS = 7 };

struct registry {
  uint64_t *levels[REGISTRY_LEVELS]; // Each is mapped when a key finds those before it full.
};

static struct registry *registry(void) {
  return STATE_IN(coinstr_shared->fiber_registry, struct registry);
}

static size_t lines_in(unsigned level) {
  return (size_t)1 << (FIRST_LINE_BITS + LEVEL_BITS * level);
}

static uint64_t *line_for(unsigned level, uint64_t hash) {
  uint64_t *slots = ACQUIRE(registry()->levels[level]);
  return slots ? slots + (hash & (lines_in(level) - 1)) * LINE_SLOTS : NULL;
}

static uint64_t hash_of(uint64_t key) {
  return coinstr_mix(coinstr_mix(0, key), 0);
}

static uint64_t slot_for(const coroutine_record *fiber) {
  return hash_of(fiber->frame_address) >> ADDRESS_BITS << ADDRESS_BITS | (uint64_t)fiber;
}

// Releases, so that whoever finds a record or a level sees it filled in.
#define CLAIM(field, empty, value)                                                                 \
  __atomic_compare_exchange_n(&(field), &(empty), value, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)

static uint64_t *add_level(unsigned level, uint64_t hash) {
  size_t bytes = lines_in(level) * LINE_SLOTS * sizeof(uint64_t);
  uint64_t *none = NULL;
  uint64_t *slots = coinstr_map(bytes);
  if (!CLAIM(registry()->levels[level], none, slots))
    coinstr_unmap(slots, bytes);
  return line_for(level, hash);
}

bool coinstr_register_fiber(coroutine_record *fiber) {
  uint64_t hash = hash_of(fiber->frame_address);
  for (unsigned level = 0; level < REGISTRY_LEVELS; level++) {
    uint64_t *line = line_for(level, hash);
    if (!line && !(line = add_level(level, hash)))
      break;
    for (unsigned i = 0; i < LINE_SLOTS; i++) {
      uint64_t empty = 0;
      if (!PEEK(line[i]) && CLAIM(line[i], empty, slot_for(fiber)))
        return true;
    }
  }
  return false;
}

coroutine_record *coinstr_find_fiber(uint64_t key) {
  uint64_t hash = hash_of(key);
  const uint64_t *line = NULL;
  for (unsigned level = 0; level < REGISTRY_LEVELS && (line = line_for(level, hash)); level++) {
    for (unsigned i = 0; i < LINE_SLOTS; i++) {
      uint64_t slot = ACQUIRE(line[i]);
      coroutine_record *fiber = (coroutine_record *)(slot & ((1ULL << ADDRESS_BITS) - 1));
      if (slot && (slot ^ hash) >> ADDRESS_BITS == 0 && PEEK(fiber->frame_address) == key)
        return fiber;
    }
  }
  return NULL;
}

void coinstr_unregister_fiber(const coroutine_record *fiber) {
  uint64_t hash = hash_of(fiber->frame_address);
  uint64_t *line = NULL;
  for (unsigned level = 0; level < REGISTRY_LEVELS && (line = line_for(level, hash)); level++)
    for (unsigned i = 0; i < LINE_SLOTS; i++)
      if (PEEK(line[i]) == slot_for(fiber))
        PUBLISH(line[i], 0);
}
