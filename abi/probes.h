// What the plugin emits and the runtime defines. Every name carries the ABI's version, so that a
// plugin and a runtime that disagree fail to link.
#ifndef COINSTR_ABI_PROBES_H
#define COINSTR_ABI_PROBES_H

#include "abi/trace_format.h"

#define COINSTR_PROBE(name) __coinstr_v2_##name
#define COINSTR_PROBE_PREFIX "__coinstr_v2_"
#define COINSTR_EXPORT __attribute__((visibility("default")))

struct coinstr_site_descriptor {
  const char *file; // NULL where unknown, as may be the awaiter.
  const char *awaiter;
  uint32_t kind; // A coinstr_site_kind.
  uint32_t line;
  uint32_t column;
};

// A coroutine's entry and then its suspensions, which probes name by their ordinal here; or one
// call site.
struct coinstr_descriptor {
  uint32_t first_site; // The runtime's number for sites[0], once it has one.
  uint32_t site_count;
  uint64_t hash; // Of the content, so that a library loaded twice keeps its sites.
  const char *function;
  uint32_t promise_offset;
  uint32_t origin; // As in coinstr_site_record. The plugin leaves it 0.
  struct coinstr_site_descriptor sites[];
};

// What the compiler has proved of the code just before a probe. It is each probe's first argument.
enum coinstr_reading {
  COINSTR_SAME_TIME, // No call or loop since the last probe that has a time.
  // None since the function was entered, so the time is that of the jump to it, if that was seen.
  // Only a probe that resumes or destroys is told so.
  COINSTR_SAME_AS_ON_ENTRY,
  // A reading serves for this many jumps at most, which is enough for a child's start, end and
  // destruction. Without a bound, coroutines that only transfer to each other would never see time
  // pass. The runtime subtracts each of these three values from what is left.
  COINSTR_REUSES_PER_READING = 4,
  COINSTR_READ_CLOCK,
};

// The plugin keeps the result of `create` in the frame. Any `frame` below may be COINSTR_NO_FRAME.
COINSTR_EXPORT struct coinstr_coroutine_record *
    COINSTR_PROBE(create)(uint64_t reading, struct coinstr_descriptor *descriptor, void *frame,
                          uint64_t frame_bytes, void *return_address);

// Before await_suspend, which may give the frame away. The last two are pointers in the awaiter.
COINSTR_EXPORT void COINSTR_PROBE(suspend)(uint64_t reading,
                                           struct coinstr_coroutine_record *coroutine,
                                           uint32_t ordinal, const void *first, const void *second);

// The same for the final suspension.
COINSTR_EXPORT void COINSTR_PROBE(finish)(uint64_t reading,
                                          struct coinstr_coroutine_record *coroutine,
                                          uint32_t ordinal);

// After await_suspend, when the frame may be gone. `target` is the frame that it transfers to, or
// NULL.
COINSTR_EXPORT void COINSTR_PROBE(parked)(uint64_t reading, struct coinstr_descriptor *descriptor,
                                          uint32_t ordinal, const void *target);

COINSTR_EXPORT void COINSTR_PROBE(decline)(uint64_t reading,
                                           struct coinstr_coroutine_record *coroutine);
COINSTR_EXPORT void COINSTR_PROBE(resume)(uint64_t reading,
                                          struct coinstr_coroutine_record *coroutine);

// Two probes in one, after an await_suspend that can neither take time nor give the frame away.
// `finish_parked` also stands where an exception leaves the coroutine.
COINSTR_EXPORT void COINSTR_PROBE(suspend_parked)(uint64_t reading,
                                                  struct coinstr_coroutine_record *coroutine,
                                                  uint32_t ordinal, const void *first,
                                                  const void *second, const void *target);
COINSTR_EXPORT void COINSTR_PROBE(finish_parked)(uint64_t reading,
                                                 struct coinstr_coroutine_record *coroutine,
                                                 uint32_t ordinal, const void *target);

// `suspend_parked` with no pointers and no target.
COINSTR_EXPORT void COINSTR_PROBE(yield)(uint64_t reading,
                                         struct coinstr_coroutine_record *coroutine,
                                         uint32_t ordinal);

// Three in one, where the whole slice can neither take time nor fault. `create_suspend` stands for
// a `yield` at the initial suspension.
COINSTR_EXPORT struct coinstr_coroutine_record *
    COINSTR_PROBE(create_suspend)(uint64_t reading, struct coinstr_descriptor *descriptor,
                                  void *frame, uint64_t frame_bytes, void *return_address);
COINSTR_EXPORT void COINSTR_PROBE(resume_suspend)(uint64_t reading,
                                                  struct coinstr_coroutine_record *coroutine,
                                                  uint32_t ordinal, const void *first,
                                                  const void *second, const void *target);
COINSTR_EXPORT void COINSTR_PROBE(resume_yield)(uint64_t reading,
                                                struct coinstr_coroutine_record *coroutine,
                                                uint32_t ordinal);
COINSTR_EXPORT void COINSTR_PROBE(resume_finish)(uint64_t reading,
                                                 struct coinstr_coroutine_record *coroutine,
                                                 uint32_t ordinal, const void *target);

// Before the frame is freed. A coroutine that is still running finishes here.
COINSTR_EXPORT void COINSTR_PROBE(destroy)(uint64_t reading,
                                           struct coinstr_coroutine_record *coroutine,
                                           uint32_t final_ordinal);

// Just before a handle is resumed or destroyed. These have no time of their own.
COINSTR_EXPORT void COINSTR_PROBE(call_resume)(uint64_t reading,
                                               struct coinstr_descriptor *descriptor, void *frame);
COINSTR_EXPORT void COINSTR_PROBE(call_destroy)(uint64_t reading,
                                                struct coinstr_descriptor *descriptor, void *frame);

// Around setjmp, which returns again when a longjmp lands there. They pass the current ID.
COINSTR_EXPORT uint64_t COINSTR_PROBE(before_setjmp)(void);
COINSTR_EXPORT void COINSTR_PROBE(after_setjmp)(uint64_t id);

#endif
