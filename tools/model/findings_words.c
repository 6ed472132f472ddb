// Says what a finding is, and what to do about it.
#include "model/findings_sources.h"
#include "reader/names.h"
#include "support/text.h"
#include "support/units.h"

#define SAY(...) g_string_append_printf(text, __VA_ARGS__)

// " at a.cpp:7", or " in f" without debug info.
static void say_where(GString *text, const struct site *site) {
  if (site && site->line)
    SAY(" at %s", site_location(site));
  else if (site)
    SAY(" in %s", short_name(site->function));
}

static void say_by(GString *text, const struct site *call) {
  if (call)
    SAY(" by %s%s%s", short_name(call->function), call->line ? " at " : "",
        call->line ? site_location(call) : "");
}

static void say_await(GString *text, const struct site *site) {
  if (site->line)
    SAY("the %s at %s", site_kind_name(site->kind), site_location(site));
  else
    SAY("its %s", site_location(site));
}

static void say_native(GString *text, const char *verb, const GArray *frames) {
  const struct native_frame *frame = frames ? native_user_frame(frames) : NULL;
  if (frame && *frame->function)
    SAY("%s %s", verb, short_name(frame->function));
  if (frame && *frame->function && frame->line)
    SAY(" at %s:%u", short_path(frame->file), frame->line);
}

static void say_delay(GString *text, const struct finding *finding) {
  bool blocks = finding->kind == FINDING_BLOCKING_CALL;
  if (finding->is_ongoing)
    SAY(blocks ? " has blocked its thread" : " has run");
  else
    SAY(blocks ? " blocked its thread" : " ran");
  SAY(" for %s%s", finding->count > 1 ? "up to " : "", format_duration(finding->max_ns).text);
}

static void say_slice(GString *text, const struct finding *finding) {
  say_delay(text, finding);
  SAY("%s %s ", finding->kind == FINDING_STALL ? " without suspending," : "",
      finding->is_ongoing ? "since" : "between");
  if (finding->places[0])
    say_await(text, finding->places[0]);
  else
    SAY("its start");
  if (finding->is_ongoing)
    return;
  SAY(" and ");
  if (finding->places[1])
    say_await(text, finding->places[1]);
  else
    SAY("its end");
}

static void say_await_suspend(GString *text, const struct finding *finding) {
  say_delay(text, finding);
  SAY(" inside %s%sawait_suspend", short_name(finding->site.awaiter),
      *finding->site.awaiter ? "::" : "");
}

static void say_chain(GString *text, const struct finding *finding) {
  SAY(" and its children %spassed control among themselves for %s%s without ever waiting",
      finding->is_ongoing ? "have " : "", finding->count > 1 ? "up to " : "",
      format_duration(finding->max_ns).text);
}

static void say_misuse(GString *text, const struct finding *finding) {
  const struct site *earlier = finding->places[1];
  SAY(finding->cause == CAUSE_DESTROYED_DEAD ? " was destroyed again" : " was resumed");
  say_by(text, finding->places[0]);
  if (finding->cause == CAUSE_RESUMED_RUNNING) {
    SAY(" while it was running%s", earlier ? ", having been resumed" : "");
    say_by(text, earlier);
  } else if (finding->cause == CAUSE_RESUMED_FINISHED) {
    SAY(" after it had finished");
    say_where(text, earlier && earlier->line ? earlier : NULL);
  } else {
    bool had_finished = finding->stack->site->kind == COINSTR_SITE_FINAL;
    SAY(" after it had %sbeen destroyed", had_finished ? "finished and " : "");
    say_by(text, earlier);
  }
}

static void say_lock(GString *text, const struct finding *finding) {
  SAY(" held a lock while it was suspended");
  if (finding->unlocked_on)
    SAY(", and it was then unlocked on another thread, %s", finding->unlocked_on);
}

static void say_lost_wakeup(GString *text, const struct finding *finding) {
  SAY(" still awaits %s, which ",
      finding->places[0] ? short_name(finding->places[0]->function) : "a coroutine");
  SAY(finding->cause == CAUSE_CHILD_FINISHED ? "finished" : "was destroyed");
  if (finding->places[0])
    SAY(" %s ago", format_duration(finding->max_ns).text);
  say_by(text, finding->places[1]);
}

static void say_leak(GString *text, const struct finding *finding) {
  if (finding->cause == CAUSE_NEVER_STARTED)
    SAY(" was never started or destroyed");
  else if (finding->cause == CAUSE_NEVER_DESTROYED)
    SAY(" finished but was never destroyed");
  else
    SAY(" was still suspended at exit");
  if (finding->places[0]) {
    SAY(", waiting in %s", short_name(finding->places[0]->function));
    say_where(text, finding->places[0]->line ? finding->places[0] : NULL);
  }
  if (finding->bytes) // The size of a fiber's stack is not known.
    SAY(": %s bytes in %s frame%s", format_count(finding->bytes).text,
        format_count(finding->frames).text, plural(finding->frames));
  size_t unnamed = text->len;
  for (unsigned i = 0; i < finding->creations->len; i++)
    say_native(text, text->len == unnamed ? ", created by" : " and by",
               finding->creations->pdata[i]);
}

static const struct {
  void (*say)(GString *text, const struct finding *finding);
  const char *roles[2];
  const char *advice;
} causes[CAUSE_COUNT] = {
#define SLOW_SLICE "move the slow work to another thread, or suspend now and then"
#define SLOW_AWAIT_SUSPEND "let await_suspend only start the work, and do it elsewhere"
#define ONE_RESUMER "give the handle to one resumer only, and clear it when it is used"
    [CAUSE_SLICE] = {say_slice, {"the slice began here", "the slice ended here"}, SLOW_SLICE},
    [CAUSE_OPEN_SLICE] = {say_slice, {"the slice began here"}, SLOW_SLICE},
    [CAUSE_AWAIT_SUSPEND] = {say_await_suspend, {0}, SLOW_AWAIT_SUSPEND},
    [CAUSE_OPEN_AWAIT_SUSPEND] = {say_await_suspend, {0}, SLOW_AWAIT_SUSPEND},
    [CAUSE_CHAIN] = {say_chain,
                     {0},
                     "a child that never waits never lets the event loop run: yield to the loop "
                     "now and then"},
    [CAUSE_RESUMED_RUNNING] = {say_misuse,
                               {"resumed again here", "first resumed here"},
                               ONE_RESUMER},
    [CAUSE_RESUMED_FINISHED] = {say_misuse, {"resumed here", "finished here"}, ONE_RESUMER},
    [CAUSE_RESUMED_DEAD] = {say_misuse,
                            {"resumed here", "destroyed here"},
                            "take the handle out of every queue and callback before the coroutine "
                            "is destroyed"},
    [CAUSE_DESTROYED_DEAD] = {say_misuse,
                              {"destroyed again here", "first destroyed here"},
                              "give the frame one owner, and clear the handle when it is moved or "
                              "destroyed"},
    [CAUSE_LOCK] = {say_lock,
                    {0},
                    "unlock before the await, or use a mutex that is made for coroutines"},
    [CAUSE_CHILD_FINISHED] = {say_lost_wakeup,
                              {"the child"},
                              "resume the waiter from final_suspend, and do not suspend for a "
                              "child that has already finished"},
    [CAUSE_CHILD_DESTROYED] = {say_lost_wakeup,
                               {"the child", "destroyed here"},
                               "resume or destroy the waiter when its child is cancelled"},
    [CAUSE_NEVER_STARTED] = {say_leak, {0}, "await it, or let its owner destroy it"},
    [CAUSE_STILL_SUSPENDED] = {say_leak,
                               {"waiting here"},
                               "let it finish or cancel it before the program exits"},
    [CAUSE_NEVER_DESTROYED] = {say_leak,
                               {0},
                               "let its owner call destroy(), or return suspend_never from "
                               "final_suspend"},
};

const char *finding_place_role(const struct finding *finding, unsigned index) {
  return causes[finding->cause].roles[index];
}

char *word_message(const struct finding *finding) {
  const char *name = short_name(finding->site.function);
  GString *text = g_string_new(*name ? name : "a coroutine");
  causes[finding->cause].say(text, finding);
  if (finding->call.name) {
    SAY(", in %s", finding->call.name);
    say_native(text, " called from", finding->call.frames);
  }
  if (finding->count > 1)
    SAY(" (%s times", format_count(finding->count).text);
  if (finding->count > 1 && finding->cause <= CAUSE_CHAIN)
    SAY(", %s in all", format_duration(finding->total_ns).text);
  if (finding->count > 1)
    SAY(")");
  return g_string_free(text, false);
}

const char *word_advice(const struct finding *finding) {
  if (finding->kind == FINDING_BLOCKING_CALL || finding->call.name)
    return "await an asynchronous form of the call, or make it on a thread that may block";
  return causes[finding->cause].advice;
}
