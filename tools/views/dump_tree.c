// Stacks merged at their roots, which shows fan-out.
#include "reader/names.h"
#include "support/text.h"
#include "support/units.h"
#include "views/dump.h"

// Deeper lines are indented no further.
enum { MAX_LEVELS = 32 };

struct node {
  const struct stack_frame *frame;
  struct node *above;               // The nearest that shows.
  GSList *children;                 // Those that show.
  const struct stack_frame *folded; // A library coroutine that it awaits.
  uint64_t bytes;                   // With the frames below that fold into it.
  bool has_user_below;
  bool is_shown;
  bool is_guess;
  unsigned level;
  size_t prefix_length;
  bool is_last;
};

static int compare_nodes(const void *a, const void *b) {
  const struct stack_frame *first = ((const struct node *)a)->frame;
  const struct stack_frame *second = ((const struct node *)b)->frame;
  if (first->state != second->state)
    return first->state < second->state ? -1 : 1;
  if (first->has_user_code != second->has_user_code)
    return first->has_user_code ? -1 : 1;
  if (first->coroutines != second->coroutines)
    return first->coroutines > second->coroutines ? -1 : 1;
  return first->index < second->index ? -1 : 1;
}

// Gives the roots.
static GSList *link_nodes(const struct dump *dump, struct node *nodes) {
  const GPtrArray *frames = dump->stacks->frames;
  for (unsigned i = frames->len; i-- > 0;) {
    const struct stack_frame *frame = nodes[i].frame = frames->pdata[i];
    if (frame->outer)
      nodes[frame->outer->index].has_user_below |= nodes[i].has_user_below || frame->is_user_code;
  }
  GSList *roots = NULL;
  for (unsigned i = 0; i < frames->len; i++) {
    struct node *node = &nodes[i];
    const struct stack_frame *frame = node->frame;
    struct node *outer = frame->outer ? &nodes[frame->outer->index] : NULL;
    node->above = !outer || outer->is_shown ? outer : outer->above;
    node->is_guess =
        node->above && (frame->is_guess || (outer && !outer->is_shown && outer->is_guess));
    node->is_shown =
        dump->style.all || frame->is_user_code || (!frame->has_user_code && !node->has_user_below);
    GSList **list = node->above ? &node->above->children : &roots;
    if (node->is_shown)
      *list = g_slist_prepend(*list, node);
    else if (outer)
      outer->folded = frame;
    struct node *holder = node->is_shown ? node : node->above;
    if (holder)
      holder->bytes += frame->own_bytes;
  }
  return g_slist_sort(roots, compare_nodes);
}

static bool continues_recursion(const struct node *node) {
  const struct node *child = node->children && !node->children->next ? node->children->data : NULL;
  return child && child->frame->site == node->frame->site &&
         child->frame->state == node->frame->state &&
         child->frame->coroutines == node->frame->coroutines && !child->is_guess;
}

// Gives the last node that the line stands for.
static struct node *print_node(const struct dump *dump, struct node *node) {
  const struct stack_frame *frame = node->frame;
  bool is_guess = node->is_guess;
  uint64_t repeats = 1, bytes = node->bytes;
  for (; continues_recursion(node); repeats++) {
    node = node->children->data;
    bytes += node->bytes;
  }
  if (frame->coroutines > 1)
    fprintf(dump->out, "%s × ", format_count(frame->coroutines).text);
  print_site(dump->out, frame, 0, dump->style);
  if (!node->children || node->folded) {
    g_autofree char *standing = describe_standing(frame->site, frame->state, node->folded);
    fprintf(dump->out, "  %s", text_safe(standing));
  }
  if (repeats > 1)
    fprintf(dump->out, "  %s deep", format_count(repeats).text);
  fprintf(dump->out, "%s%s  [", is_guess ? "  (guessed)" : "",
          frame->is_shared ? "  (shared)" : "");
  if (bytes)
    fprintf(dump->out, "%s, ", format_bytes(bytes).text);
  fprintf(dump->out, "#%s for %s]\n", format_number(frame->oldest->id).text,
          format_duration(trace_age(dump->live->trace, frame->oldest->since_ns)).text);
  return node;
}

static void print_tree(const struct dump *dump, struct node *root) {
  g_autoptr(GString) prefix = g_string_new("");
  GSList *pending = g_slist_prepend(NULL, root);
  while (pending) {
    struct node *node = pending->data;
    pending = g_slist_delete_link(pending, pending);
    g_string_truncate(prefix, node->prefix_length);
    if (node != root)
      fprintf(dump->out, "%s%s", prefix->str, node->is_last ? "└─ " : "├─ ");
    if (node != root && node->level < MAX_LEVELS)
      g_string_append(prefix, node->is_last ? "   " : "│  ");
    GSList *children =
        g_slist_sort(g_steal_pointer(&print_node(dump, node)->children), compare_nodes);
    for (GSList *link = children; link; link = link->next) {
      struct node *child = link->data;
      child->level = node->level + 1;
      child->prefix_length = prefix->len;
      child->is_last = !link->next;
    }
    pending = g_slist_concat(children, pending);
  }
}

void print_dump_tree(const struct dump *dump) {
  g_autofree struct node *nodes = g_new0(struct node, dump->stacks->frames->len);
  g_autoptr(GSList) roots = link_nodes(dump, nodes);
  unsigned count = 0;
  for (GSList *link = roots; link; link = link->next) {
    if (dump_has_room(dump, count++)) {
      fputc('\n', dump->out);
      print_tree(dump, link->data);
    }
  }
  print_dump_rest(dump, count, "tree");
  for (unsigned i = 0; i < dump->stacks->frames->len; i++)
    g_slist_free(nodes[i].children);
}
