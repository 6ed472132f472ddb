// Decodes histories that are written here byte by byte, for cases that a run seldom reaches.
#include "reader/history.h"
#include "reader/losses.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { STATES = 2, BLOCKS = 4 };

static struct file {
  struct coinstr_trace_header header;
  struct coinstr_chunk_header state_chunk;
  struct coinstr_thread_state_record states[STATES];
  struct coinstr_chunk_header block_chunk;
  struct coinstr_block_record blocks[BLOCKS];
} file;

static struct coinstr_block_record *block;
static int fd;

static int begin_file(void **state) {
  (void)state;
  file = (struct file){
      .header = {COINSTR_TRACE_MAGIC, COINSTR_TRACE_VERSION, .first_chunk = sizeof file.header},
      .state_chunk = {.next = offsetof(struct file, block_chunk),
                      .size = sizeof file.state_chunk + sizeof file.states,
                      .pool = COINSTR_POOL_THREAD_STATES,
                      .record_size = sizeof *file.states,
                      .first_index = 1,
                      .count = STATES},
      .block_chunk = {.size = sizeof file.block_chunk + sizeof file.blocks,
                      .pool = COINSTR_POOL_HISTORY,
                      .record_size = sizeof *file.blocks,
                      .first_index = 1,
                      .count = BLOCKS}};
  fd = memfd_create("trace", 0);
  return fd < 0;
}

static int end_file(void **state) {
  (void)state;
  return close(fd);
}

static void put(enum coinstr_event_kind kind, uint64_t time_ns, uint64_t operands, unsigned size) {
  uint64_t head = coinstr_event_head(kind, kind >= COINSTR_EVENT_FIRST_SIZED ? size : 0, time_ns);
  uint8_t *at = block->events + (uint32_t)block->fill;
  memcpy(at, &head, COINSTR_EVENT_HEAD_BYTES);
  memcpy(at + COINSTR_EVENT_HEAD_BYTES, &operands, MIN(size, sizeof operands));
  block->fill += COINSTR_EVENT_HEAD_BYTES + size + ((uint64_t)(kind <= COINSTR_EVENT_ENTER) << 32);
}

static void begin_block(unsigned position, uint64_t sequence, uint32_t thread, uint64_t epoch_ns) {
  block = &file.blocks[position];
  block->sequence = sequence;
  block->thread_state = thread;
  put(COINSTR_EVENT_EPOCH, 0, epoch_ns, 8);
  put(COINSTR_EVENT_THREAD, 0, 100 + thread, 8);
}

static struct trace *open_file(void) {
  assert_int_equal(write(fd, &file, sizeof file), sizeof file);
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
  struct trace *trace = trace_open(path, NULL);
  assert_non_null(trace);
  return trace;
}

// Each event reads "kind id@time", after a "!" if it restarts its thread state.
static void assert_events(struct trace *trace, const char *expected, uint64_t skipped,
                          bool is_damaged) {
  g_autoptr(History) history = history_open(trace);
  g_autoptr(GString) text = g_string_new("");
  for (const struct event *event; (event = history_next(history));)
    g_string_append_printf(text, "%s%s %" PRIx64 "@%" PRIu64 ";", event->restarts ? "!" : "",
                           event_kind_name(event->kind), event->id, event->time_ns);
  assert_string_equal(text->str, expected);
  assert_int_equal(history_skipped(history), skipped);
  struct losses losses = {0};
  losses_add(&losses, trace);
  assert_int_equal(losses.damaged_traces, is_damaged);
  trace_close(trace);
}

static void threads_merge_by_time_and_blocks_by_sequence(void **state) {
  (void)state;
  begin_block(2, 7, 1, 10);
  put(COINSTR_EVENT_CREATE, 10, 1, COINSTR_EVENT_ID_BYTES);
  begin_block(0, 9, 1, 20);
  put(COINSTR_EVENT_OPEN, 0, 1, COINSTR_EVENT_ID_BYTES);
  put(COINSTR_EVENT_SUSPEND, 20, 0, 0);
  put(COINSTR_EVENT_DESTROY, 20, 1, 10);
  begin_block(1, 8, 2, 0);
  put(COINSTR_EVENT_RESUME, 15, 0xab00000002, COINSTR_EVENT_ID_BYTES);
  put(COINSTR_EVENT_FINISH, 20, 0, 0);
  assert_events(
      open_file(),
      "!create 1@10;!resume ab00000002@15;finish ab00000002@20;suspend 1@20;destroy 1@20;", 0,
      false);
}

static void a_stack_deeper_than_a_block_restates_is_kept(void **state) {
  (void)state;
  enum { DEPTH = COINSTR_EVENT_MAX_OPEN + 6 };
  g_autoptr(GString) expected = g_string_new("!");
  begin_block(0, 1, 1, 0);
  for (unsigned id = 1; id <= DEPTH; id++) {
    put(COINSTR_EVENT_CREATE, 0, id, COINSTR_EVENT_ID_BYTES);
    g_string_append_printf(expected, "create %x@0;", id);
  }
  begin_block(1, 2, 1, 0);
  for (unsigned id = DEPTH - COINSTR_EVENT_MAX_OPEN + 1; id <= DEPTH; id++)
    put(COINSTR_EVENT_OPEN, 0, id, COINSTR_EVENT_ID_BYTES);
  for (unsigned id = DEPTH; id > 0; id--) {
    put(COINSTR_EVENT_FINISH, 0, 0, 0);
    g_string_append_printf(expected, "finish %x@0;", id);
  }
  assert_events(open_file(), expected->str, 0, false);
}

static void a_gap_restarts_the_thread(void **state) {
  (void)state;
  begin_block(0, 1, 1, 0);
  put(COINSTR_EVENT_CREATE, 1, 1, COINSTR_EVENT_ID_BYTES);
  begin_block(1, 5, 1, 50);
  put(COINSTR_EVENT_OPEN, 0, 9, COINSTR_EVENT_ID_BYTES);
  put(COINSTR_EVENT_SUSPEND, 50, 0, 0);
  put(COINSTR_EVENT_SUSPEND, 51, 0, 0); // Of a coroutine that nothing names.
  assert_events(open_file(), "!create 1@1;!suspend 9@50;", 1, false);
}

static void damage_costs_only_the_rest_of_its_block(void **state) {
  (void)state;
  begin_block(0, 1, 1, 0);
  put(COINSTR_EVENT_CREATE, 1, 1, COINSTR_EVENT_ID_BYTES);
  put(15, 2, 0, 0);
  put(COINSTR_EVENT_SUSPEND, 3, 0, 0);
  begin_block(1, 2, 1, 10);
  put(COINSTR_EVENT_RESUME, 10, 1, COINSTR_EVENT_ID_BYTES);
  assert_events(open_file(), "!create 1@1;!resume 1@10;", 1, true);
}

static void a_sized_event_of_a_later_release_is_skipped(void **state) {
  (void)state;
  begin_block(0, 1, 1, 0);
  put(COINSTR_EVENT_CREATE, 1, 1, COINSTR_EVENT_ID_BYTES);
  put(31, 2, UINT64_MAX, 21);
  put(COINSTR_EVENT_SUSPEND, 3, 0, 0);
  assert_events(open_file(), "!create 1@1;suspend 1@3;", 0, false);
}

static void a_time_wraps_within_its_epoch(void **state) {
  (void)state;
  begin_block(0, 1, 1, 8388600);
  put(COINSTR_EVENT_CREATE, 8388607, 1, COINSTR_EVENT_ID_BYTES);
  put(COINSTR_EVENT_SUSPEND, 8388609, 0, 0);
  assert_events(open_file(), "!create 1@8388607;suspend 1@8388609;", 0, false);
}

static void a_file_may_shrink_while_it_is_open(void **state) {
  (void)state;
  begin_block(0, 1, 1, 0);
  put(COINSTR_EVENT_CREATE, 1, 1, COINSTR_EVENT_ID_BYTES);
  begin_block(3, 2, 2, 0);
  put(COINSTR_EVENT_CREATE, 2, 2, COINSTR_EVENT_ID_BYTES);
  struct trace *trace = open_file();
  assert_int_equal(ftruncate(fd, offsetof(struct file, blocks[1])), 0);
  assert_events(trace, "!create 1@1;", 0, true);
}

static void a_loop_of_chunks_ends(void **state) {
  (void)state;
  begin_block(0, 1, 1, 0);
  put(COINSTR_EVENT_CREATE, 1, 1, COINSTR_EVENT_ID_BYTES);
  file.block_chunk.next = file.header.first_chunk;
  assert_events(open_file(), "!create 1@1;", 0, true);
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, begin_file, end_file)

int main(void) {
  const struct CMUnitTest tests[] = {
      // First: cmocka puts its own SIGBUS handler back before each test.
      FILE_TEST(a_file_may_shrink_while_it_is_open),
      FILE_TEST(threads_merge_by_time_and_blocks_by_sequence),
      FILE_TEST(a_stack_deeper_than_a_block_restates_is_kept),
      FILE_TEST(a_gap_restarts_the_thread),
      FILE_TEST(damage_costs_only_the_rest_of_its_block),
      FILE_TEST(a_sized_event_of_a_later_release_is_skipped),
      FILE_TEST(a_time_wraps_within_its_epoch),
      FILE_TEST(a_loop_of_chunks_ends)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
