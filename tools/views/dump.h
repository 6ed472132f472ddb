// The forms of a dump, over one model.
#ifndef COINSTR_VIEWS_DUMP_H
#define COINSTR_VIEWS_DUMP_H

#include "model/activity.h"
#include "views/stack_text.h"

struct dump {
  struct live *live;
  struct stacks *stacks; // A coroutine that is in none of them is not shown.
  struct symbols *symbols;
  GArray *activities;
  FILE *out;
  struct stack_style style;
  unsigned limit;    // 0 for none.
  const char *since; // The snapshot that the stacks were compared with, or NULL.
  uint64_t interval_ns;
  unsigned shrunk_groups;
};

// `wants` may be NULL.
struct dump dump_open(struct trace *trace, coroutine_test *wants, void *data);
void dump_close(struct dump *dump);

// Those that are shown, the active ones first. `activity` is NULL for the rest. Stops at false.
typedef bool dump_visitor(const struct dump *dump, const struct live_coroutine *coroutine,
                          const struct activity *activity, void *data);
void dump_for_each(const struct dump *dump, dump_visitor *visit, void *data);

// Whether the trace has more of its creation's stack than the creating call.
bool has_creation_stack(const struct dump *dump, const struct live_coroutine *coroutine);

static inline bool dump_has_room(const struct dump *dump, uint64_t shown) {
  return !dump->limit || shown < dump->limit;
}

// Says how many of `total` the limit has left out, if any.
void print_dump_rest(const struct dump *dump, uint64_t total, const char *noun);

void print_dump_heading(const struct dump *dump);
void print_dump_groups(const struct dump *dump);
void print_dump_tree(const struct dump *dump);
void print_dump_each(const struct dump *dump);
void print_dump_one(const struct dump *dump, const struct live_coroutine *coroutine);
void print_dump_json(const struct dump *dump);
// What could not be seen, and why.
void print_dump_notes(const struct dump *dump);

#endif
