// The rules for stalls, blocking calls and hand-overs. Scripts call the real probes, on a clock and
// a kernel that are fake, under the default thresholds of 100 ms and 5 ms.
#include "abi/probes.h"
#include "base/shared.h"
#include "checks/usage.h"
#include "core/thread_state.h"
#include "store/pools.h"

#include <glib.h>
#include <setjmp.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

// A script's steps, of which X is a letter that names a coroutine and N a number of milliseconds:
//
//   create X, lazy X   X is created and runs, or waits to be started
//   resume X           a call resumes X
//   yield              the current coroutine suspends; its awaiter points at nothing
//   await X            the same, but it points at X
//   call X             it points at X and transfers to it
//   switch X           it points at nothing, and transfers to X
//   end, return X      it finishes; or does so and transfers to X
//   suspend X, final   like `await X` or `end`, but an await_suspend then runs
//   park X, decline X  the await_suspend of X returns true, or false
//   destroy X
//   compute N, sleep N, preempt N   time passes
//   overhead N         it passes asleep, inside the runtime
//   N times: ...       repeats the steps up to the next semicolon
struct script {
  const char *name;
  const char *findings; // Each as "kind X milliseconds;".
  const char *steps;
};

// clang-format off
static const struct script scripts[] = {
    {"a slice just under the threshold", "", "create A, compute 99, end"},
    {"a slice at it", "slice A 100;", "create A, compute 100, end"},
    {"a wait is no stall", "", "create A, yield, compute 500, resume A, end"},
    {"preemption is not the slice's fault", "", "create A, compute 60, preempt 500, end"},
    {"and is left out of its length", "slice A 110;", "create A, compute 110, preempt 500, end"},
    {"a sleep just under the threshold", "", "create A, sleep 4, end"},
    {"a sleep at it", "blocked A 5;", "create A, sleep 5, end"},
    {"a long sleep is both", "slice A 150;blocked A 150;", "create A, sleep 150, end"},
    {"naps add up within a slice", "blocked A 6;", "create A; 6 times: sleep 1, lazy B, destroy B; end"},
    {"but not across slices", "", "create A; 9 times: sleep 1, yield, resume A; end"},
    {"the runtime's own sleep", "", "create A, overhead 200, end"},
    {"hides none of the program's", "blocked A 7;", "create A, overhead 200, sleep 7, end"},
    {"a nested slice is its own", "slice B 120;", "create A, create B, compute 120, end, end"},
    {"a slice around short ones", "slice A 120;", "create A; 3 times: "
     "compute 40, create B, compute 1, end, destroy B; end"},
    {"a slice that has not ended", "open A 130;", "create A, compute 130, lazy B"},
    {"and then does", "slice A 140;", "create A, compute 130, lazy B, compute 10, end"},
    {"declines do not end a slice", "slice A 150;", "create A; 150 times: "
     "compute 1, suspend A, decline A; end"},
    {"a slow await_suspend", "suspend A 120;", "create A, suspend A, compute 120, park A"},
    {"is not the outer slice's", "suspend B 120;",
     "create A, create B, suspend B, compute 120, park B, end"},
    {"one that sleeps and declines", "blocked-suspend A 8;",
     "create A, suspend A, sleep 8, decline A, end"},
    {"a loop over lazy children", "chain A 150;", "create A; 150 times: "
     "lazy B, call B, compute 1, return A, destroy B"},
    {"that stops short", "", "create A; 99 times: lazy B, call B, compute 1, return A, destroy B"},
    {"or is preempted", "", "create A; 90 times: "
     "lazy B, call B, compute 1, preempt 1, return A, destroy B"},
    {"or yields each time", "", "create A; 150 times: "
     "lazy B, call B, compute 1, return A, destroy B, yield, resume A"},
    {"the loop is blamed, not who led up to it", "chain B 150;", "create A, lazy B, call B; 150 times: "
     "lazy C, call C, compute 1, return B, destroy C"},
    {"nor a child that is between", "chain A 150;", "create A; 150 times: "
     "lazy B, call B, lazy C, call C, compute 1, return B, destroy C, return A, destroy B"},
    {"one slow child is reported once", "slice B 120;",
     "create A, lazy B, call B, compute 120, return A, destroy B, compute 1, end"},
    {"a loop over eager children", "chain A 150;", "create A; 150 times: "
     "create B, compute 1, end, destroy B"},
    {"tasks that another has made", "chain A 120;", "lazy B, lazy C, lazy D, create A, call B, "
     "compute 40, return A, call C, compute 40, return A, call D, compute 40, return A"},
    {"a library's loop that hands over both ways", "chain A 150;", "create A; 150 times: "
     "lazy B, await B, resume B, compute 1, end, resume A, destroy B"},
    {"a child that waits in the queue", "", "create A; 150 times: "
     "lazy B, await B, resume B, compute 1, yield, resume B, end, resume A, destroy B"},
    {"a parent that comes back through the queue", "", "create A; 150 times: "
     "lazy B, suspend B, resume B, compute 1, end, park A, resume A, destroy B"},
    {"a child that resumes its parent as it ends", "chain A 150;", "create A; 150 times: "
     "lazy B, call B, compute 1, final, resume A, destroy B"},
    {"a scheduler that transfers between strangers", "", "lazy B, create A; 150 times: "
     "compute 1, switch B, compute 1, switch A"},
    {"time in the scheduler ends a chain", "", "create A; 150 times: "
     "lazy B, await B, compute 1, resume B, compute 1, end, resume A, destroy B"},
    {"waiters that resume one another inline", "chain A 120;", "lazy B, lazy C, lazy D, create A, "
     "compute 40, resume B, compute 40, resume C, compute 40, resume D, compute 40, end"},
};
// clang-format on

enum { MS = 1000000, LETTERS = 4, SITES = 4, AWAIT = 2, FINAL = 3 };

static uint64_t now_ns = 1000ULL * MS;
static struct off_cpu unreported;

int clock_gettime(clockid_t clock, struct timespec *time) { // NOLINT: glibc's parameter names.
  (void)clock;
  *time = (struct timespec){(time_t)(now_ns / 1000000000), (long)(now_ns % 1000000000)};
  return 0;
}

struct off_cpu coinstr_update_usage(struct coinstr_thread_usage *usage, struct paging *paging,
                                    uint64_t until_ns) {
  (void)usage, (void)paging, (void)until_ns;
  struct off_cpu report = unreported;
  unreported = (struct off_cpu){0};
  return report;
}

static struct player {
  struct coinstr_descriptor *descriptor;
  coroutine_record *record;
  void *frame[4];
} players[LETTERS];

static struct coinstr_descriptor *describe(uint64_t hash, uint32_t count) {
  struct coinstr_descriptor *descriptor =
      g_malloc0(sizeof *descriptor + count * sizeof *descriptor->sites);
  *descriptor = (struct coinstr_descriptor){.site_count = count, .hash = hash, .function = "f"};
  static const uint32_t kinds[] = {COINSTR_SITE_ENTRY, COINSTR_SITE_INITIAL, COINSTR_SITE_AWAIT,
                                   COINSTR_SITE_FINAL};
  for (uint32_t i = 0; i < count; i++)
    descriptor->sites[i].kind = kinds[i];
  return descriptor;
}

static bool pass_time(const char *verb, uint64_t ns) {
  bool sleeps = g_str_equal(verb, "sleep"), is_overhead = g_str_equal(verb, "overhead");
  now_ns += ns;
  unreported.queued_ns += g_str_equal(verb, "preempt") ? ns : 0;
  unreported.slept_ns += sleeps || is_overhead ? ns : 0;
  coinstr_overhead_ns += is_overhead ? ns : 0;
  return ns;
}

static void play(const char *verb, struct player *x) {
  const uint64_t read = COINSTR_READ_CLOCK;
  coroutine_record *current = coinstr_current(coinstr_this_thread);
#define IS(word) g_str_equal(verb, word)
  x->frame[0] = x; // Anything but NULL, which marks a frame as finished.
  if (IS("create") || IS("lazy"))
    x->record = (IS("lazy") ? COINSTR_PROBE(create_suspend) : COINSTR_PROBE(create))(
        read, x->descriptor, x->frame, sizeof x->frame, NULL);
  if (IS("yield") || IS("await") || IS("call") || IS("switch"))
    COINSTR_PROBE(suspend_parked)
  (read, current, AWAIT, IS("await") || IS("call") ? x->frame : NULL, NULL,
   IS("call") || IS("switch") ? x->frame : NULL);
  if (IS("end") || IS("return"))
    COINSTR_PROBE(finish_parked)(read, current, FINAL, IS("return") ? x->frame : NULL);
  if (IS("resume") || IS("call") || IS("switch") || IS("return"))
    COINSTR_PROBE(resume)(read, x->record);
  if (IS("suspend"))
    COINSTR_PROBE(suspend)(read, current, AWAIT, x->frame, NULL);
  if (IS("final"))
    COINSTR_PROBE(finish)(read, current, FINAL);
  if (IS("park"))
    COINSTR_PROBE(parked)(read, x->descriptor, AWAIT, NULL);
  if (IS("decline"))
    COINSTR_PROBE(decline)(read, x->record);
  if (IS("destroy"))
    COINSTR_PROBE(destroy)(read, x->record, FINAL);
}

static void play_all(const char *steps) {
  g_auto(GStrv) each = g_strsplit(steps, ", ", 0);
  for (char **step = each; *step; step++) {
    g_auto(GStrv) words = g_strsplit(*step, " ", 2);
    const char *operand = words[1] ? words[1] : "A";
    if (!pass_time(words[0], g_ascii_strtoull(operand, NULL, 10) * MS))
      play(words[0], &players[*operand - 'A']);
  }
}

static char letter_of(uint32_t site) {
  for (int i = 0; i < LETTERS; i++)
    if (players[i].descriptor->first_site && site - players[i].descriptor->first_site < SITES)
      return (char)('A' + i);
  return '?';
}

// On a thread of its own, which so has its own findings.
static void *run(void *data) {
  const struct script *script = data;
  g_auto(GStrv) parts = g_strsplit(script->steps, "; ", 0);
  for (char **part = parts; *part; part++) {
    const char *colon = strchr(*part, ':');
    for (uint64_t i = colon ? g_ascii_strtoull(*part, NULL, 10) : 1; i > 0; i--)
      play_all(colon ? colon + 2 : *part);
  }

  static const char *const kinds[] = {"",      "slice",   "suspend",
                                      "chain", "blocked", "blocked-suspend"};
  GString *found = g_string_new("");
  struct record_walk walk = {.kind = COINSTR_POOL_FINDINGS};
  for (const struct coinstr_finding_record *each; (each = coinstr_next_record(&walk));)
    if (each->thread == coinstr_this_thread->record.thread && each->count)
      g_string_append_printf(
          found, "%s %c %d;", each->site ? kinds[each->kind % G_N_ELEMENTS(kinds)] : "open",
          letter_of(each->site ? each->site : each->other_site), (int)(each->total_ns / MS));
  return g_string_free(found, false);
}

static void check_script(void **state) {
  const struct script *script = *state;
  g_autofree char *found = g_thread_join(g_thread_new("script", run, *state));
  assert_string_equal(found, script->findings);
}

int main(void) {
  coinstr_shared->options.cycle_counter = false;
  for (int i = 0; i < LETTERS; i++)
    players[i].descriptor = describe(i + 1, SITES);
  struct CMUnitTest tests[G_N_ELEMENTS(scripts)];
  for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
    tests[i] = (struct CMUnitTest){scripts[i].name, check_script, NULL, NULL, (void *)&scripts[i]};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
