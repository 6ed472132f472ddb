#include "reader/names.h"
#include "support/error.h"
#include "support/text.h"
#include "support/units.h"
#include "views/common.h"
#include "views/dump.h"

#include <inttypes.h>

enum { STACK_INDENT = 4, MAX_LISTED_IDS = 8, MAX_UNWOUND_FIBERS = 10000, MAX_FIBER_STACKS = 8 };

static struct stack_style indented(const struct dump *dump) {
  struct stack_style style = dump->style;
  style.indent = STACK_INDENT;
  return style;
}

static struct quantity time_in_state(const struct dump *dump,
                                     const struct live_coroutine *coroutine) {
  return format_duration(trace_age(dump->live->trace, coroutine->since_ns));
}

void print_dump_heading(const struct dump *dump) {
  const struct live *live = dump->live;
  g_autofree char *process = describe_process(live->trace);
  fprintf(dump->out, "%s\n%s live coroutine%s", text_safe(process), format_count(live->count).text,
          plural(live->count));
  uint64_t counts[COINSTR_STATE_FINISHED + 1] = {0};
  for (uint32_t i = 0; i < live->count; i++)
    counts[live->coroutines[i].state]++;
  if (live->bytes)
    fprintf(dump->out, " in %s", format_bytes(live->bytes).text);
  const char *separator = ": ";
  for (unsigned state = 0; state < G_N_ELEMENTS(counts); state++) {
    if (counts[state]) {
      fprintf(dump->out, "%s%s %s", separator, format_count(counts[state]).text, state_name(state));
      separator = ", ";
    }
  }
  fputc('\n', dump->out);
  if (trace_status(live->trace) == TRACE_DIED && !trace_header(live->trace)->end_ns)
    fputs("Nothing saw it end, so times stop at its last event: a hang may have been longer\n",
          dump->out);
}

// #7 "label", suspended for 3.1 s on main (4242)
static void print_identity(const struct dump *dump, const struct live_coroutine *coroutine) {
  struct trace *trace = dump->live->trace;
  fprintf(dump->out, "#%" PRIu64, coroutine->id);
  if (coroutine->label)
    fprintf(dump->out, " \"%s\"", text_safe(coroutine->label));
  fprintf(dump->out, " %s for %s on %s", state_name(coroutine->state),
          time_in_state(dump, coroutine).text,
          text_safe(describe_thread(trace_thread_name(trace, coroutine->tid), coroutine->tid)));
  if (coroutine->is_torn)
    fputs(", interrupted while it changed state", dump->out);
}

static void print_activity(const struct dump *dump, const struct activity *activity) {
  if (activity->coroutine->state != COINSTR_STATE_RUNNING)
    fputs(", inside await_suspend", dump->out);
  if (activity->inner_id)
    fprintf(dump->out, ", with #%" PRIu64 " nested in it", activity->inner_id);
  if (activity->syscall)
    fprintf(dump->out, ", %sblocked in %s%s", stack_style_code(dump->style, STYLE_RED),
            activity->syscall, stack_style_code(dump->style, STYLE_PLAIN));
}

static void print_native(const struct dump *dump, const char *title, const GArray *frames) {
  if (!frames || frames->len == 0)
    return;
  fprintf(dump->out, "  %s:\n", title);
  print_native_stack(dump->out, frames, indented(dump));
}

static void print_creation(const struct dump *dump, const struct live_coroutine *coroutine) {
  const GArray *frames = symbols_of_creation(dump->symbols, coroutine->origin, coroutine->function);
  const struct native_frame *call = native_user_frame(frames);
  if (!call && !coroutine->creator_id)
    return;
  fprintf(dump->out, "  %s #%" PRIu64 " was created",
          text_safe(short_name(coroutine->function->function)), coroutine->id);
  if (coroutine->creator_id)
    fprintf(dump->out, " by #%" PRIu64, coroutine->creator_id);
  if (call && has_creation_stack(dump, coroutine)) {
    fputs(" in:\n", dump->out);
    print_native_stack(dump->out, frames, indented(dump));
    return;
  }
  g_autofree char *text = call ? describe_native_frame(call) : NULL;
  fprintf(dump->out, "%s%s\n", text ? " in " : "", text ? text : "");
}

static void print_lost_child(const struct dump *dump, const struct live_coroutine *coroutine) {
  if (!coroutine->awaits_gone)
    return;
  const struct coinstr_ending_record *ending = live_gone_ending(dump->live, coroutine);
  fprintf(dump->out, "  #%" PRIu64 " awaits ", coroutine->id);
  if (ending)
    fprintf(dump->out, "#%" PRIu64 " %s", ending->id,
            text_safe(short_name(
                trace_site(dump->live->trace, position_site(ending->position))->function)));
  fprintf(dump->out, "%s has been destroyed\n", ending ? ", which" : "a coroutine that");
}

// Whose creation explains the stack: its outermost coroutine that shows.
static const struct live_coroutine *find_root(const struct dump *dump,
                                              const struct live_coroutine *coroutine) {
  for (; coroutine->waiter; coroutine = coroutine->waiter) {
    const struct stack_frame *frame = stacks_frame_of(dump->stacks, coroutine);
    if (!dump->style.all && frame && frame->has_user_code && !frame->outer->has_user_code)
      break;
  }
  return coroutine;
}

struct fiber_group {
  const struct live_coroutine *first;
  uint64_t count;
};

static int compare_fiber_groups(const void *a, const void *b) {
  const struct fiber_group *first = *(void *const *)a, *second = *(void *const *)b;
  return (first->count < second->count) - (first->count > second->count);
}

// Fibers that switch at one site differ by their native stacks.
static GPtrArray *group_fibers(const struct dump *dump, const struct stack_frame *group) {
  GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) by_stack =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  for (uint32_t i = 0, unwound = 0; i < dump->live->count && unwound < MAX_UNWOUND_FIBERS; i++) {
    const struct live_coroutine *fiber = &dump->live->coroutines[i];
    if (stacks_frame_of(dump->stacks, fiber) != group)
      continue;
    unwound++;
    g_autoptr(GArray) addresses = fiber_addresses(dump->live, dump->symbols, fiber);
    g_autoptr(GBytes) key = g_bytes_new(addresses->data, addresses->len * sizeof(uint64_t));
    struct fiber_group *same = g_hash_table_lookup(by_stack, key);
    if (!same) {
      g_ptr_array_add(groups, same = g_new0(struct fiber_group, 1));
      same->first = fiber;
      g_hash_table_insert(by_stack, g_bytes_ref(key), same);
    }
    same->count++;
  }
  g_ptr_array_sort(groups, compare_fiber_groups);
  return groups;
}

static void print_fiber_stacks(const struct dump *dump, const struct stack_frame *group) {
  g_autoptr(GPtrArray) groups = group_fibers(dump, group);
  uint64_t left = group->coroutines;
  for (unsigned i = 0; i < groups->len && (dump->style.all || i < MAX_FIBER_STACKS); i++) {
    const struct fiber_group *same = groups->pdata[i];
    g_autoptr(GArray) frames = fiber_stack(dump->live, dump->symbols, same->first);
    g_autofree char *title = g_strdup_printf("native stack of %s, such as #%" PRIu64,
                                             format_count(same->count).text, same->first->id);
    print_native(dump, group->coroutines == 1 ? "native stack" : title, frames);
    left -= same->count;
  }
  if (left)
    fprintf(dump->out, "  … and %s more, which --each shows\n", format_count(left).text);
}

static void print_group(const struct dump *dump, const struct stack_frame *group) {
  const struct live_coroutine *oldest = group->oldest_innermost;
  fprintf(dump->out, "\n%s", stack_style_code(dump->style, STYLE_BOLD));
  if (dump->since)
    fprintf(dump->out, "+%s, from %s to ", format_count(group->stacks - group->earlier_stacks).text,
            format_count(group->earlier_stacks).text);
  fprintf(dump->out, "%s stack%s%s", format_count(group->stacks).text, plural(group->stacks),
          stack_style_code(dump->style, STYLE_PLAIN));
  if (group->bytes)
    fprintf(dump->out, ", %s", format_bytes(group->bytes).text);
  fputs(group->stacks == 1 ? ": " : "; oldest: ", dump->out);
  print_identity(dump, oldest);
  fputc('\n', dump->out);
  print_async_stack(dump->out, group, indented(dump));
  print_lost_child(dump, oldest);
  if (oldest->is_fiber && oldest->words[0])
    print_fiber_stacks(dump, group);
  const struct stack_frame *own = group;
  while (own->is_shared)
    own = own->outer;
  print_creation(dump, find_root(dump, own == group ? oldest : own->oldest));
}

static void print_active(const struct dump *dump, const struct activity *activity) {
  fputc('\n', dump->out);
  print_identity(dump, activity->coroutine);
  print_activity(dump, activity);
  fputc('\n', dump->out);
  print_async_stack(dump->out, stacks_frame_of(dump->stacks, activity->coroutine), indented(dump));
  print_native(dump, "native stack", activity->native_stack);
  print_creation(dump, find_root(dump, activity->coroutine));
}

void print_dump_rest(const struct dump *dump, uint64_t total, const char *noun) {
  uint64_t left = dump_has_room(dump, total) ? 0 : total - dump->limit;
  if (left)
    fprintf(dump->out, "\n… and %s more %s%s, which 'dump --limit 0' shows\n",
            format_count(left).text, noun, plural(left));
}

// Gives how many it printed of each frame.
static GHashTable *print_activities(const struct dump *dump) {
  GHashTable *printed = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0, shown = 0; i < dump->activities->len && dump_has_room(dump, shown); i++) {
    const struct activity *activity = &g_array_index(dump->activities, struct activity, i);
    struct stack_frame *frame = stacks_frame_of(dump->stacks, activity->coroutine);
    if (!frame || dump->since)
      continue;
    print_active(dump, activity);
    shown++;
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(printed, frame));
    g_hash_table_insert(printed, frame, GSIZE_TO_POINTER(count + !activity->coroutine->awaited));
  }
  return printed;
}

void print_dump_groups(const struct dump *dump) {
  const GPtrArray *groups = dump->stacks->groups;
  if (dump->since)
    fprintf(dump->out, "In the %s since %s, %s group%s of stacks grew and %s shrank\n",
            format_duration(dump->interval_ns).text, text_safe(dump->since),
            format_count(groups->len).text, plural(groups->len),
            format_count(dump->shrunk_groups).text);
  g_autoptr(GHashTable) printed = print_activities(dump);
  unsigned wanted = 0;
  for (unsigned i = 0; i < groups->len && !ferror(dump->out); i++) {
    const struct stack_frame *group = groups->pdata[i];
    if (GPOINTER_TO_SIZE(g_hash_table_lookup(printed, group)) < group->stacks &&
        dump_has_room(dump, wanted++))
      print_group(dump, group);
  }
  print_dump_rest(dump, wanted, "group");
}

static void print_awaited_ids(const struct dump *dump, const struct live_coroutine *waiter) {
  unsigned count = 0;
  FOR_EACH_AWAITED (awaited, waiter) {
    if (count++ < MAX_LISTED_IDS || dump->style.all)
      fprintf(dump->out, "%s#%" PRIu64 "%s", count == 1 ? ": " : ", ", awaited->id,
              live_edge_is_guess(waiter, awaited) ? " (guessed)" : "");
  }
  if (count > MAX_LISTED_IDS && !dump->style.all)
    fprintf(dump->out, " and %s more", format_count(count - MAX_LISTED_IDS).text);
}

static void print_details(const struct dump *dump, const struct live_coroutine *coroutine,
                          const struct activity *activity) {
  fputc('\n', dump->out);
  print_identity(dump, coroutine);
  if (activity)
    print_activity(dump, activity);
  if (coroutine->function->frame_bytes)
    fprintf(dump->out, ", frame of %s%s", format_bytes(coroutine->function->frame_bytes).text,
            coroutine->is_elided ? " inside its creator's" : "");
  g_autofree char *standing = describe_standing(coroutine->site, coroutine->state, NULL);
  fprintf(dump->out, "\n%*s%s  %s  %s", STACK_INDENT, "",
          text_safe(short_name(coroutine->function->function)),
          text_safe(site_location(coroutine->site)), text_safe(standing));
  print_awaited_ids(dump, coroutine);
  fputc('\n', dump->out);
  print_lost_child(dump, coroutine);
  g_autoptr(GArray) own_stack = fiber_stack(dump->live, dump->symbols, coroutine);
  print_native(dump, "native stack", activity ? activity->native_stack : own_stack);
  print_creation(dump, coroutine);
}

static bool print_if_room(const struct dump *dump, const struct live_coroutine *coroutine,
                          const struct activity *activity, void *count) {
  if (dump_has_room(dump, (*(uint64_t *)count)++))
    print_details(dump, coroutine, activity);
  return true;
}

void print_dump_each(const struct dump *dump) {
  uint64_t count = 0;
  dump_for_each(dump, print_if_room, &count);
  print_dump_rest(dump, count, "coroutine");
}

static bool print_if_same(const struct dump *dump, const struct live_coroutine *coroutine,
                          const struct activity *activity, void *wanted) {
  if (coroutine == wanted)
    print_details(dump, coroutine, activity);
  return coroutine != wanted;
}

void print_dump_one(const struct dump *dump, const struct live_coroutine *coroutine) {
  dump_for_each(dump, print_if_same, (void *)coroutine);
  if (coroutine->waiter || coroutine->awaited)
    print_dump_groups(dump);
}

void print_dump_notes(const struct dump *dump) {
  const GPtrArray *problems = symbols_problems(dump->symbols);
  for (unsigned i = 0; i < problems->len; i++)
    print_notice("%s", (const char *)problems->pdata[i]);
  for (unsigned i = 0; i < dump->activities->len; i++) {
    if (g_array_index(dump->activities, struct activity, i).was_refused) {
      print_notice("system calls and native stacks are not shown: they need the permission to "
                   "debug the process, which root has");
      return;
    }
  }
}
