// Follows one running process from outside, and notes the calls in which its coroutines block.
#ifndef COINSTR_WATCH_WATCHER_H
#define COINSTR_WATCH_WATCHER_H

#include "model/findings.h"

struct watcher;

// Takes over the trace, whose process may have ended already.
struct watcher *watcher_new(struct trace *trace, bool will_seal);
void watcher_free(struct watcher *watcher);
typedef struct watcher Watcher; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watcher, watcher_free)

struct trace *watcher_trace(const struct watcher *watcher);

// How often it has to look so as to see every blocking call.
uint64_t watcher_period_ns(const struct watcher *watcher);

enum watcher_news { NEWS_OF_ONGOING_STALL = 1, NEWS_OF_FINDING = 2 };

// Gives the watcher_news of what it has not seen before at that site on that thread.
unsigned watcher_look(struct watcher *watcher);

// The findings as of the last look.
void watcher_add_findings(struct watcher *watcher, struct findings *findings);

// Whether a coroutine may have lost its wakeup, which only a later look can tell.
bool watcher_suspects_lost_wakeup(const struct watcher *watcher);

// For how long the process has been seen to have ended; 0 while it runs.
uint64_t watcher_ended_for_ns(const struct watcher *watcher);

// Stores what it saw in the trace of a process that has ended. False if it is too early for that.
bool watcher_seal(struct watcher *watcher, int end_signal);

#endif
