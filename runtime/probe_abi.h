// What the plugin emits and the runtime defines. Every name carries the ABI's version, so that a
// plugin and a runtime that disagree fail to link.
#ifndef COINSTR_PROBE_ABI_H
#define COINSTR_PROBE_ABI_H

#include <stdint.h>

#define COINSTR_PROBE(name) __coinstr_v1_##name
#define COINSTR_PROBE_PREFIX "__coinstr_v1_"
#define COINSTR_EXPORT __attribute__((visibility("default")))

enum coinstr_descriptor_kind {
  COINSTR_DESCRIBES_ENTRY = 1,
  COINSTR_DESCRIBES_INITIAL,
  COINSTR_DESCRIBES_AWAIT,
  COINSTR_DESCRIBES_YIELD,
  COINSTR_DESCRIBES_FINAL,
  COINSTR_DESCRIBES_SWITCH,
  COINSTR_DESCRIBES_CALL,
};

struct coinstr_site_descriptor {
  const char *file; // NULL where unknown, as may be the awaiter.
  const char *awaiter;
  uint32_t kind;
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
  struct coinstr_site_descriptor sites[];
};

// What the compiler has proved of the code just before a probe. It is each probe's first argument.
enum coinstr_reading {
  COINSTR_READ_CLOCK,
  COINSTR_SAME_TIME,       // No call or loop since the last probe that has a time.
  COINSTR_SAME_AS_ON_ENTRY // None since the function was entered.
};

// The `target` of a suspension is the frame that it transfers to, 0 for none, or this while
// await_suspend has yet to run, in which case the `parked` or `decline` probe follows.
enum { COINSTR_NOT_PARKED = 1 };

// The plugin keeps the result of `create` in the frame. It is NULL for an untraced coroutine.
struct coinstr_coroutine_record;

COINSTR_EXPORT struct coinstr_coroutine_record *
    COINSTR_PROBE(create)(uint32_t reading, struct coinstr_descriptor *descriptor, void *frame,
                          uint64_t frame_bytes, void *return_address);

// Before await_suspend, which may give the frame away. The last two are pointers in the awaiter.
COINSTR_EXPORT void COINSTR_PROBE(suspend)(uint32_t reading,
                                           struct coinstr_coroutine_record *coroutine,
                                           uint32_t ordinal, uint64_t target, uint64_t first,
                                           uint64_t second);

// The same for the final suspension, and where an exception leaves the coroutine.
COINSTR_EXPORT void COINSTR_PROBE(finish)(uint32_t reading,
                                          struct coinstr_coroutine_record *coroutine,
                                          uint32_t ordinal, uint64_t target);

// After await_suspend, when the frame may be gone.
COINSTR_EXPORT void COINSTR_PROBE(parked)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                          uint32_t ordinal, uint64_t target);

COINSTR_EXPORT void COINSTR_PROBE(decline)(uint32_t reading,
                                           struct coinstr_coroutine_record *coroutine);
COINSTR_EXPORT void COINSTR_PROBE(resume)(uint32_t reading,
                                          struct coinstr_coroutine_record *coroutine);

// Two probes in one, around a slice that can neither take time nor fault, and that is parked.
// `create_suspend` stands for an initial suspension with no target and no pointers.
COINSTR_EXPORT struct coinstr_coroutine_record *
    COINSTR_PROBE(create_suspend)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                  void *frame, uint64_t frame_bytes, void *return_address);
COINSTR_EXPORT void COINSTR_PROBE(resume_suspend)(uint32_t reading,
                                                  struct coinstr_coroutine_record *coroutine,
                                                  uint32_t ordinal, uint64_t target, uint64_t first,
                                                  uint64_t second);
COINSTR_EXPORT void COINSTR_PROBE(resume_finish)(uint32_t reading,
                                                 struct coinstr_coroutine_record *coroutine,
                                                 uint32_t ordinal, uint64_t target);

// Before the frame is freed. A coroutine that is still running finishes here.
COINSTR_EXPORT void COINSTR_PROBE(destroy)(uint32_t reading,
                                           struct coinstr_coroutine_record *coroutine,
                                           uint32_t final_ordinal);

// Just before a handle is resumed or destroyed. These have no time of their own.
COINSTR_EXPORT void COINSTR_PROBE(call_resume)(uint32_t reading,
                                               struct coinstr_descriptor *descriptor, void *frame);
COINSTR_EXPORT void COINSTR_PROBE(call_destroy)(uint32_t reading,
                                                struct coinstr_descriptor *descriptor, void *frame);

// Around setjmp, which returns again when a longjmp lands there. They pass the current ID.
COINSTR_EXPORT uint64_t COINSTR_PROBE(before_setjmp)(void);
COINSTR_EXPORT void COINSTR_PROBE(after_setjmp)(uint64_t id);

#endif
