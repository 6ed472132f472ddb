// A coroutine that suspends with a lock may be resumed elsewhere, and unlock it, before its first
// thread has come back from await_suspend. So each side leaves a note and then looks for the
// other's. The tables are direct-mapped and shared without locks: a collision only loses a note.
#ifndef COINSTR_LOCK_NOTES_H
#define COINSTR_LOCK_NOTES_H

#include "trace_format.h"

enum { LOCK_NOTE_BITS = 7 };

struct lock_note {
  uint64_t key; // Stands for a lock and its holder. Publishes.
  uint32_t tid;
  struct coinstr_finding_record *finding;
};

struct lock_notes {
  struct lock_note unlocked[1 << LOCK_NOTE_BITS]; // By a thread that did not list the lock.
  struct lock_note raised[1 << LOCK_NOTE_BITS];
};

#endif
