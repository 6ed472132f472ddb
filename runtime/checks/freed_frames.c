#include "checks/freed_frames.h"

#include "base/shared.h"
#include "checks/findings.h"
#include "store/modules.h"

#include <errno.h>

struct freed_frames *coinstr_freed_frames;

bool coinstr_find_freed_frames(void) {
  struct freed_frames **shared = STATE_IN(coinstr_shared->freed_frames, struct freed_frames *);
  if (!*shared)
    *shared = coinstr_map(sizeof **shared);
  return (coinstr_freed_frames = *shared);
}

// Uninstrumented code may have made a frame at the same address, with another destroy function.
static bool is_still_freed(uint64_t frame, uint64_t destroy) {
  struct frame_header header;
  int error = coinstr_read_memory(frame, &header, sizeof header);
  if (error == EFAULT)
    return true;
  if (error)
    header = *(const struct frame_header *)frame; // The call is forbidden, or not emulated.
  return header.destroy == destroy || !coinstr_is_code(header.destroy);
}

SLOW_PATH bool coinstr_check_freed(const struct thread_state *thread, uint64_t frame,
                                   uint32_t call_site, enum coinstr_finding_kind kind) {
  const struct freed_frame *entry = &coinstr_freed_frames->entries[coinstr_freed_slot(frame)];
  struct occurrence occurrence = {.kind = kind,
                                  .site = entry->site,
                                  .other_site = entry->call_site,
                                  .call_site = call_site,
                                  .id = entry->id};
  if (!coinstr_is_address(frame) || PEEK(entry->address) != frame)
    return false;
  if (!is_still_freed(frame, entry->destroy)) {
    coinstr_mark_allocated(frame);
    return false;
  }
  // Another thread may have made and freed frames meanwhile, so that this was read from another's.
  if (coinstr_may_be_freed(frame))
    coinstr_raise(thread, &occurrence);
  return true;
}
