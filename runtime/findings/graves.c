#include "findings/graves.h"

#include "findings/findings.h"
#include "process/process.h"
#include "storage/modules.h"
#include "storage/pools.h"

#include <errno.h>

// Uninstrumented code may have made a frame at the same address, with another destroy function.
static bool is_dead(const struct grave *grave, uint64_t frame) {
  struct frame_header header;
  if (!coinstr_read_memory(frame, &header, sizeof header)) {
    if (errno == EFAULT)
      return true;
    header = *(const struct frame_header *)frame; // The call is forbidden, or not emulated.
  }
  return header.destroy == grave->destroy || !coinstr_is_code(header.destroy);
}

static bool check_grave(const struct lane *lane, uint64_t frame, uint32_t call_site,
                        enum coinstr_finding_kind kind) {
  struct grave grave = *coinstr_grave_for(lane->graves, frame);
  if (grave.frame != frame)
    return false;
  if (!is_dead(&grave, frame)) {
    coinstr_clear_grave(lane->graves, frame);
    return false;
  }
  coinstr_raise(lane, &(struct occurrence){.kind = kind,
                                           .site = grave.site,
                                           .other_site = grave.call_site,
                                           .call_site = call_site,
                                           .id = grave.id});
  return true;
}

// A scan of every record, which only a program that is about to crash pays for.
static const coroutine_record *find_finished(uint64_t frame) {
  const coroutine_record *found = NULL;
  coinstr_lock_process();
  const struct coinstr_chunk_header *chunk = NULL;
  while ((chunk = coinstr_next_chunk(COINSTR_POOL_COROUTINES, chunk))) {
    const coroutine_record *records = (const coroutine_record *)(chunk + 1);
    for (uint32_t i = 0; i < chunk->count; i++)
      if (records[i].frame_address == frame &&
          coinstr_state_of(&records[i]) == COINSTR_STATE_FINISHED)
        found = &records[i];
  }
  coinstr_unlock_process();
  return found;
}

void coinstr_check_resume(const struct lane *lane, uint64_t frame, uint32_t call_site) {
  if (!frame || check_grave(lane, frame, call_site, COINSTR_FINDING_RESUMED_DEAD))
    return;
  const coroutine_record *coroutine = coinstr_current(lane);
  enum coinstr_finding_kind kind = COINSTR_FINDING_RESUMED_RUNNING;
  if (!((const struct frame_header *)frame)->resume) {
    coroutine = find_finished(frame);
    kind = COINSTR_FINDING_RESUMED_FINISHED;
  } else if (coroutine && (coroutine->frame_address != frame ||
                           coinstr_site_of(coroutine) != coroutine->entry)) {
    return; // One that has suspended before will be caught by its own resume probe.
  }
  if (coroutine)
    coinstr_raise(lane, &(struct occurrence){.kind = kind,
                                             .site = coinstr_site_of(coroutine),
                                             .call_site = call_site,
                                             .id = coroutine->id,
                                             .coroutine = coroutine});
}

void coinstr_check_destroy(const struct lane *lane, uint64_t frame, uint32_t call_site) {
  if (frame)
    check_grave(lane, frame, call_site, COINSTR_FINDING_DESTROYED_DEAD);
}
