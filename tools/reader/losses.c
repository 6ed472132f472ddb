#include "reader/losses.h"

#include "reader/history.h"
#include "reader/internal.h"
#include "support/text.h"
#include "support/units.h"

static const struct {
  const char *name;
  const char *noun;
  const char *consequence;
} kinds[COINSTR_LOSS_COUNT] = {
    [COINSTR_LOST_EVENTS] = {"events", "event",
                             "counted, but left out of the history: raise the history option"},
    [COINSTR_LOST_PROBES] = {"probes", "probe",
                             "reached from inside another, as by a signal handler, and skipped"},
    [COINSTR_LOST_COROUTINES] = {"coroutines", "coroutine", "not traced, for lack of room"},
    [COINSTR_LOST_SITES] = {"sites", "site", "not recorded, for lack of room"},
    [COINSTR_LOST_TOTALS] = {"totals", "update", "missing from the totals, for lack of room"},
    [COINSTR_LOST_HOP_ROUTES] = {"hop_routes", "hop",
                                 "counted by site, but not by pair of threads"},
    [COINSTR_LOST_LABELS] = {"labels", "label", "not kept, for lack of room"},
    [COINSTR_LOST_ORIGINS] = {"origins", "creation stack", "not kept, for lack of room"},
    [COINSTR_LOST_FINDINGS] = {"findings", "finding", "not kept, for lack of room"},
    [COINSTR_LOST_GUARD_HITS] = {"guard_hits", "guard hit",
                                 "not counted, for lack of room or of a trace to count in"},
    [COINSTR_LOST_SWITCHES] = {"switches", "stack change",
                               "made by code that was built without fiber support, and not traced"},
};

void losses_add(struct losses *losses, const struct trace *trace) {
  for (int i = 0; i < COINSTR_LOSS_COUNT; i++)
    losses->lost[i] += i == COINSTR_LOST_EVENTS ? history_count(trace).lost : trace->header.lost[i];
  losses->damaged_traces += trace->cache->damaged || trace->mapping.shrank;
  losses->spilled_traces += trace->out_of_reach;
}

const char *loss_name(enum coinstr_loss loss) {
  return kinds[loss].name;
}

static void describe(GPtrArray *lines, uint64_t count, const char *noun, const char *consequence) {
  if (count)
    g_ptr_array_add(lines,
                    g_strdup_printf("%s %s%s %s %s.", format_count(count).text, noun, plural(count),
                                    count == 1 ? "was" : "were", consequence));
}

char **losses_describe(const struct losses *losses) {
  GPtrArray *lines = g_ptr_array_new();
  describe(lines, losses->damaged_traces, "trace",
           "truncated or corrupt: only what is whole is shown");
  describe(lines, losses->spilled_traces, "trace",
           "cut short because the file could not grow: the rest stayed in the process's memory, "
           "and is missing here");
  for (int i = 0; i < COINSTR_LOSS_COUNT; i++)
    describe(lines, losses->lost[i], kinds[i].noun, kinds[i].consequence);
  g_ptr_array_add(lines, NULL);
  return (char **)g_ptr_array_free(lines, false);
}
