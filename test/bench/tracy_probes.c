// Stands in for the runtime, so that Tracy traces any instrumented program: one zone for each
// slice, and a message at each creation and destruction.
#ifdef TRACY_ENABLE
#include <tracy/TracyC.h>

enum { MAX_DEPTH = 256 };

static _Thread_local TracyCZoneCtx zones[MAX_DEPTH];
static _Thread_local int depth;

static void begin(void) {
  TracyCZoneN(zone, "slice", 1);
  zones[depth++] = zone;
}

static void end(void) {
  TracyCZoneEnd(zones[--depth]);
}

// The arguments, and the result of a creation, are not used.
#define PROBE(name, body)                                                                          \
  void __coinstr_v2_##name(void) {                                                                 \
    body;                                                                                          \
  }

PROBE(create, TracyCMessageL("create"); begin())
PROBE(create_suspend, TracyCMessageL("create"))
PROBE(resume, begin())
PROBE(decline, begin())
PROBE(suspend, end())
PROBE(finish, end())
PROBE(suspend_parked, end())
PROBE(yield, end())
PROBE(resume_yield, begin(); end())
PROBE(finish_parked, end())
PROBE(resume_suspend, begin(); end())
PROBE(resume_finish, begin(); end())
PROBE(destroy, TracyCMessageL("destroy"))
PROBE(parked, )
PROBE(call_resume, )
PROBE(call_destroy, )
#endif
