// Decodes a history and prints its size and the CPU time that took, as lines of NAME NUMBER.
// With --check, fails if time runs back or a coroutine that is running is resumed.
#include "reader/history.h"
#include "support/error.h"
#include "timing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool is_push(const struct event *event) {
  return event->kind == EVENT_CREATE || event->kind == EVENT_RESUME;
}

static bool keeps_order(GHashTable *running, const struct event *event, uint64_t previous_ns) {
  void *id = GSIZE_TO_POINTER(event->id);
  if (event->restarts)
    g_hash_table_remove_all(running);
  if (event->kind == EVENT_SUSPEND || event->kind == EVENT_FINISH)
    g_hash_table_remove(running, id);
  return event->id && event->time_ns >= previous_ns &&
         (!is_push(event) || g_hash_table_add(running, id));
}

int main(int argc, char **argv) {
  bool checks = argc > 2 && strcmp(argv[2], "--check") == 0;
  g_autoptr(GError) error = NULL;
  int64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  g_autoptr(Trace) trace = trace_open(argc > 1 ? argv[1] : "", &error);
  if (!trace) {
    print_notice("%s", error->message);
    return EXIT_ERROR;
  }
  g_autoptr(History) history = history_open(trace);
  g_autoptr(GHashTable) running = g_hash_table_new(NULL, NULL);
  uint64_t events = 0, previous_ns = 0;
  for (const struct event *event; (event = history_next(history)); events++) {
    if (checks && !keeps_order(running, event, previous_ns)) {
      print_notice("out of order: coroutine %" PRIu64 " at %" PRIu64, event->id, event->time_ns);
      return EXIT_FINDINGS;
    }
    previous_ns = event->time_ns;
  }
  printf("events %" PRIu64 "\nskipped %" PRIu64 "\ndecode_ns %" PRId64 "\n", events,
         history_skipped(history), clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns);
  return 0;
}
