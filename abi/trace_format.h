// The trace file: all that the runtime and the reader share. docs/trace-format.md explains it.
//
// A trace is a header and a linked list of chunks, each an array of one kind of record. Records of
// a kind are numbered from 1 across its chunks, and 0 means none. Fields called `*_address` are
// addresses in the traced process; each chunk says where it was mapped. Integers are little-endian,
// and times are nanoseconds on the trace's own clock, which starts near 0.
//
// Every writer fills first and then publishes with a release store to the field marked "publishes".
// A field called `writer_*` means nothing to a reader.
#ifndef COINSTR_TRACE_FORMAT_H
#define COINSTR_TRACE_FORMAT_H

#include <stdint.h>

#define COINSTR_TRACE_MAGIC "COINSTR"
enum { COINSTR_TRACE_VERSION = 2 };

enum coinstr_pool {
  COINSTR_POOL_STRINGS,    // Bytes. A string ends with NUL inside its chunk.
  COINSTR_POOL_SITES,      // coinstr_site_record
  COINSTR_POOL_COROUTINES, // coinstr_coroutine_record
  COINSTR_POOL_LABELS,     // coinstr_label_record
  COINSTR_POOL_MODULES,    // coinstr_module_record
  COINSTR_POOL_ORIGINS,    // uint64_t: a count, then that many return addresses, innermost first.
  COINSTR_POOL_GUARDS,     // coinstr_guard_record
  // A forked child inherits the pools above, and starts those below afresh.
  COINSTR_POOL_THREAD_STATES, // coinstr_thread_state_record
  COINSTR_POOL_THREADS,       // coinstr_thread_record
  COINSTR_POOL_TOTALS,        // coinstr_totals_record
  COINSTR_POOL_HOPS,          // coinstr_hop_record
  COINSTR_POOL_FINDINGS,      // coinstr_finding_record
  COINSTR_POOL_HITS,          // coinstr_hit_record
  COINSTR_POOL_HISTORY,       // coinstr_block_record
  COINSTR_POOL_HISTOGRAMS,    // coinstr_histogram_record
  COINSTR_POOL_ENDINGS,       // coinstr_ending_record
  COINSTR_POOL_COUNT
};

// What could not be recorded, because a table was at its limit or there was no room.
enum coinstr_loss {
  COINSTR_LOST_EVENTS,     // Counted in the totals, but with no history block free to take them.
  COINSTR_LOST_PROBES,     // Reached from inside another probe, as by a signal handler.
  COINSTR_LOST_COROUTINES, // Not traced at all.
  COINSTR_LOST_SITES,
  COINSTR_LOST_TOTALS,
  COINSTR_LOST_HOP_ROUTES, // Hops counted for their site, but not for their pair of threads.
  COINSTR_LOST_LABELS,
  COINSTR_LOST_ORIGINS,
  COINSTR_LOST_FINDINGS,
  COINSTR_LOST_GUARD_HITS,
  COINSTR_LOST_SWITCHES, // Stack switches made by code that was built without fiber support.
  COINSTR_LOSS_COUNT
};

enum coinstr_trace_flag {
  COINSTR_TRACE_EXITED = 1,   // A normal exit, at end_ns.
  COINSTR_TRACE_SPILLED = 2,  // The file could not grow: later chunks exist in memory only.
  COINSTR_TRACE_SNAPSHOT = 4, // A copy, taken at end_ns, of a process that was still running.
};

// The trace's clock is ((ticks - first_tick) * scale) >> 32, or, where scale is 0,
// CLOCK_MONOTONIC - first_tick.
struct coinstr_clock {
  uint64_t first_tick;
  uint64_t scale;
};

struct coinstr_trace_header {
  char magic[8];
  uint32_t version; // Publishes the header.
  uint32_t flags;
  uint64_t address;     // Where this header is mapped.
  uint64_t first_chunk; // A file offset. Publishes that chunk.
  uint64_t first_chunk_address;
  uint32_t pid;
  uint32_t parent_pid;
  uint64_t run_id; // The option; or else shared by a process and those that it forks.
  struct coinstr_clock clock;
  uint64_t start_ns; // Coroutines born earlier were inherited through fork.
  uint64_t start_monotonic_ns;
  uint64_t start_boottime_ns;
  uint64_t start_realtime_ns;
  uint64_t recent_ns;       // A recent time, and CLOCK_MONOTONIC less the trace's clock then,
  int64_t recent_offset_ns; // by which a reader corrects drift.
  uint64_t end_ns;          // 0 until the process is known to have ended, or a snapshot is taken.
  uint64_t history_bytes;   // The options in force.
  uint64_t stall_ns;
  uint64_t blocked_ns;
  uint64_t sealed_events;       // Events ever written to blocks that their threads have left.
  uint64_t overwritten_events;  // How many of those are gone.
  uint64_t watcher_data_offset; // JSON that a watcher appends once the process has ended.
  uint64_t watcher_data_size;
  uint32_t end_signal; // The signal that ended the process, where a watcher saw it.
  uint32_t last_pid;   // The last process ID that the system had given out at a normal exit.
  uint64_t lost[16];   // By coinstr_loss.
  char host[64];
  char program[256];
};

struct coinstr_chunk_header {
  uint64_t next; // A file offset, greater than this chunk's. Publishes that chunk.
  uint64_t next_address;
  uint64_t address; // Where this header is mapped. Records follow it directly.
  uint64_t size;    // Bytes, with this header.
  uint32_t pool;
  uint32_t record_size; // May exceed the record's type: the rest is private to the writer.
  uint32_t first_index;
  uint32_t count; // Records handed out. One that is still all zeros is not yet filled in.
  uint64_t reserved[2];
};

enum coinstr_site_kind {
  COINSTR_SITE_ENTRY = 1, // Stands for the coroutine function itself.
  COINSTR_SITE_INITIAL,
  COINSTR_SITE_AWAIT,
  COINSTR_SITE_YIELD,
  COINSTR_SITE_FINAL,
  COINSTR_SITE_SWITCH,
  COINSTR_SITE_CALL, // A call of resume() or destroy(), in any function.
};

enum { COINSTR_SITE_BITS = 20, COINSTR_SITE_MASK = (1 << COINSTR_SITE_BITS) - 1 };

struct coinstr_site_record {
  uint32_t kind;     // Publishes.
  uint32_t entry;    // The function's ENTRY site; 0 for a CALL.
  uint32_t ordinal;  // Its position in the function.
  uint32_t function; // Strings.
  uint32_t file;
  uint32_t awaiter;
  uint32_t line; // 0 without debug info.
  uint32_t column;
  uint32_t frame_bytes; // ENTRY only, as is the promise's offset in the frame.
  uint32_t promise_offset;
  // If not 0, the function is a fiber's that the compiler could not name, and is at this origin's
  // first address. `function` then gives its file and offset, for a reader that lacks the file.
  uint32_t origin;
  uint32_t writer_site_count;
};

enum coinstr_state {
  COINSTR_STATE_FREE,
  COINSTR_STATE_RUNNING,
  COINSTR_STATE_SUSPENDED,
  COINSTR_STATE_FINISHED,
};

// A position is a site in the low bits, and a state above it.
enum {
  COINSTR_POSITION_STATE_SHIFT = 24,
  COINSTR_POSITION_AWAITS_CHILD = 1 << 23, // In a finding: it was awaiting the one before it.
};

enum coinstr_context_kind {
  COINSTR_CONTEXT_NONE, // A C++20 coroutine, whose `awaited` words come from its awaiter.
  // Fibers. While one is suspended, awaited[0] is a program counter and awaited[1] the stack
  // pointer there, or both are 0.
  COINSTR_CONTEXT_FIBER,
};

// The frame address of a coroutine that has none, as when the optimiser has turned its frame into
// local variables. It lies in the first page, where no pointer leads.
enum { COINSTR_NO_FRAME = 0xfed };

enum { COINSTR_BY_TRANSFER = COINSTR_SITE_MASK + 1 };

enum { COINSTR_STATE_BITS = 2, COINSTR_STATE_MASK = (1 << COINSTR_STATE_BITS) - 1 };

// The first 64 bytes, one cache line, hold all that a plain resume and suspend touch.
struct coinstr_coroutine_record {
  uint32_t version; // Odd while the record changes. Publishes.
  uint32_t status;  // A coinstr_state in the low bits. The rest is the writer's.
  uint32_t site;    // Where it stands, or where its slice began.
  uint32_t entry;
  uint64_t id;
  uint64_t since_ns; // When it came into its state.
  union {
    uint64_t awaited[2];      // Suspended: pointers that the awaiter held. Never to be shown.
    struct {                  // Running.
      uint64_t outer_address; // The coroutine in whose slice this one is nested.
      uint32_t call_site;     // The call that resumed it, COINSTR_BY_TRANSFER, or 0.
    };
  };
  // Running: the slice, with the open ones nested in it, has run for now - run_ns - this, where
  // run_ns is its thread state's.
  uint64_t slice_base_ns;
  uint64_t frame_address;

  uint64_t creator_id;
  uint64_t creator_address; // Its creator's record, for as long as that has creator_id.
  uint64_t born_ns;
  uint64_t label_address;
  // The coroutine whose await_suspend created it, first resumed it or first transferred to it.
  // That one is still in this suspension if the low 16 bits of (its version | 1) are
  // starter_version, which is 0 if there was no starter.
  uint64_t starter_address;
  union {
    uint64_t writer_slice_ns;
    uint64_t writer_nested_address;
  };
  // Its first address lies in the coroutine's ramp, which may be inlined into the creating call;
  // the second is where the function around the first returns to.
  uint32_t origin;
  uint16_t context_kind;
  uint16_t starter_version;
  uint32_t tid; // Of the last change.
  // Equal to (version | 1) if the awaiter points at a child that had just run. One of `awaited` is
  // then known to be a frame's, even if that frame is gone.
  uint32_t awaits_child_version;
};

struct coinstr_label_record {
  uint64_t users; // 0 when free.
  char text[120];
};

struct coinstr_module_record {
  uint32_t path; // A string. Publishes.
  uint32_t build_id_size;
  uint64_t bias;
  uint64_t start_address;
  uint64_t end_address;
  uint64_t seen_ns; // Of modules that overlap, the later replaced the earlier.
  uint8_t build_id[32];
};

enum coinstr_guard_flag {
  COINSTR_GUARD_FIRST = 1, // Begins the records of one compiled function.
  COINSTR_GUARD_REAL = 2,  // One of the compiler's guards. Other records only complete the picture.
  COINSTR_GUARD_LINE = 4,  // Its count is its line's; without this, the line is just near by.
  COINSTR_GUARD_ENTRY = 8, // The start of `symbol`.
  COINSTR_GUARD_PART = 16, // That symbol is a coroutine's .resume, .destroy or .cleanup.
  COINSTR_GUARD_OWNED = 32, // A coroutine's own code, even just before or after its slice.
};

// A place in the code. Its count is its hits, and the counts of the records that imply it.
struct coinstr_guard_record {
  uint32_t function; // Strings. Publishes. After inlining it need not be `symbol`'s.
  uint32_t symbol;
  uint32_t file;
  uint32_t line;
  uint32_t flags;
  uint32_t implies;   // The record so many before this ran whenever this did; 0 for none.
  uint32_t owner;     // OWNED: the coroutine's ENTRY site.
  uint32_t first_use; // ENTRY: rises with the time of the first hit; 0 if there was none.
};

// In place of a guard: the record counts how often the site in `entry` began to suspend.
enum { COINSTR_HIT_SUSPENSIONS = INT32_MAX };

// Slots of hash tables, one thread's each. A pair may appear many times, and guard 0 marks an empty
// slot.
struct coinstr_hit_record {
  uint32_t guard;
  uint32_t entry; // The coroutine function that was running, or 0.
  uint64_t hits;
};

// Eight buckets an octave, exact below 16 ns. The last also takes all beyond 13 days.
enum { COINSTR_BUCKET_COUNT = 384 };

// For a time that is known to lie within the buckets.
static inline uint64_t coinstr_unclamped_bucket_of(uint64_t ns) {
  uint64_t top_bit = (unsigned)(63 ^ __builtin_clzll(ns | 8));
  return top_bit * 8 + (ns * 8 >> top_bit) - 24;
}

static inline unsigned coinstr_bucket_of(uint64_t ns) {
  uint64_t bucket = ns >> 60 ? COINSTR_BUCKET_COUNT : coinstr_unclamped_bucket_of(ns);
  return bucket < COINSTR_BUCKET_COUNT ? (unsigned)bucket : COINSTR_BUCKET_COUNT - 1;
}

static inline uint64_t coinstr_bucket_start(unsigned bucket) {
  return bucket < 8 ? bucket : (uint64_t)(8 + bucket % 8) << (bucket / 8 - 1);
}

// The number of intervals is the sum of the buckets.
struct coinstr_times {
  uint64_t total_ns;
  uint64_t max_ns;
  uint64_t buckets[COINSTR_BUCKET_COUNT];
};

#define COINSTR_NO_INTERVAL UINT64_MAX

// A site's figures are the sum of all totals and histograms that name it. The intervals of an ENTRY
// site are the function's slices that have ended; those of any other are the waits there, one for
// each resume.
struct coinstr_totals_record {
  uint32_t site; // Publishes.
  uint32_t
      thread; // An ENTRY site: whose slice `latest_ns` is. That thread's histogram lacks it too.
  uint64_t max_ns;
  uint64_t total_ns;
  // These intervals are in the two figures above, but in no histogram: so many of 0 ns, and one
  // more unless its time is COINSTR_NO_INTERVAL.
  uint64_t zero_count;
  uint64_t latest_ns;
  union {
    struct { // An ENTRY site.
      uint64_t created;
      uint64_t finished;
      uint64_t cancelled;
    };
    struct { // Any other.
      uint64_t declined;
      uint64_t hops;
    };
  };
};

// What a histogram is of. A reader passes over those that it does not know.
enum coinstr_measure { COINSTR_MEASURE_INTERVALS };

struct coinstr_histogram_record {
  uint32_t site; // Publishes.
  uint32_t measure;
  uint64_t buckets[COINSTR_BUCKET_COUNT];
};

struct coinstr_thread_record {
  uint32_t tid; // Publishes.
  // Past a limit, a new thread takes over the record of one that ended. This many did so: tid
  // and name are the last one's, and the times are those of all.
  uint32_t takeovers;
  char name[16];
  struct coinstr_times run;
};

struct coinstr_hop_record {
  uint32_t site; // Publishes. A route may appear many times.
  uint32_t from_tid;
  uint32_t to_tid;
  uint32_t reserved;
  uint64_t hops;
};

// A coroutine that was destroyed, but not by its creator: whoever awaits it may wait for ever.
// These records are reused, so only the latest are there.
struct coinstr_ending_record {
  uint64_t frame_address; // Publishes. 0 while the record changes.
  uint64_t id;
  uint64_t born_ns;
  uint64_t ended_ns; // When it finished, or else was destroyed.
  uint32_t position; // Just before it was destroyed.
  uint32_t call_site;
};

// What the kernel had counted for a thread at `at_ns`.
struct coinstr_thread_usage {
  uint64_t at_ns;
  uint64_t cpu_ns;
  uint64_t queued_ns;
  uint64_t voluntary_switches;
  uint64_t involuntary_switches;
};

// What one thread is doing. A new thread takes over the record of one that ended.
struct coinstr_thread_state_record {
  uint32_t tid; // Publishes. The thread may have ended.
  uint32_t thread;
  struct coinstr_thread_usage usage;
  // Of the block that it is filling. With 0 it has none, and its events are only counted.
  uint64_t block_sequence;
  uint64_t suspending_id;     // The coroutine whose await_suspend is running, if one is.
  uint64_t now_ns;            // The last probe's time.
  uint64_t run_ns;            // The run time of all slices that have ended.
  uint64_t current_address;   // The innermost running coroutine.
  uint64_t block_end_address; // Publishes the events before it.
  // Set while that site's await_suspend runs. The bits above COINSTR_SITE_BITS are the writer's.
  uint32_t suspending_site;
  uint32_t block_events;
};

enum coinstr_finding_kind {
  COINSTR_FINDING_LONG_SLICE = 1, // From other_site to site.
  COINSTR_FINDING_SLOW_AWAIT_SUSPEND,
  COINSTR_FINDING_LONG_CHAIN,    // site is where the oldest member awaits.
  COINSTR_FINDING_BLOCKED_SLICE, // From other_site to site. Its times are those spent asleep.
  COINSTR_FINDING_BLOCKED_AWAIT_SUSPEND,
  COINSTR_FINDING_RESUMED_RUNNING,  // By call_site; other_site is the call that began the slice.
  COINSTR_FINDING_RESUMED_FINISHED, // By call_site.
  COINSTR_FINDING_RESUMED_DEAD,     // By call_site; other_site destroyed it.
  COINSTR_FINDING_DESTROYED_DEAD,   // Likewise.
  COINSTR_FINDING_LOCK_HELD,
};

enum { COINSTR_FINDING_STACK_DEPTH = 24 };

// All occurrences of one kind with the same sites on one thread. A slice that has not ended has
// site 0, and is taken out of that record once it does, so that the count may be 0.
struct coinstr_finding_record {
  uint32_t kind; // Publishes.
  uint32_t site;
  uint32_t other_site;
  uint32_t call_site;
  uint32_t thread;
  uint32_t unlocked_by_tid; // LOCK_HELD: another thread that then unlocked it.
  uint64_t count;
  uint64_t total_ns;
  // The rest describes the worst occurrence.
  uint64_t max_ns;
  uint64_t ended_ns;
  uint64_t id;
  // The positions of its parent, that one's parent and so on, as far as they were live.
  uint32_t parents[COINSTR_FINDING_STACK_DEPTH];
};

enum { COINSTR_BLOCK_BYTES = 8192 };

// Events of one thread state, in time order. A block can be decoded alone.
struct coinstr_block_record {
  // Bytes of events in the low half, their count in the high half. Publishes. It is 0 while the
  // block is being filled, and its thread state has these figures.
  uint64_t fill;
  uint64_t sequence; // Rises with each block begun; 0 while the block is reset.
  uint32_t thread_state;
  uint32_t writer_in_use;
  uint8_t events[COINSTR_BLOCK_BYTES - 24]; // They go on to the end of a larger record.
};

static inline uint64_t coinstr_fill(uint32_t events, uint64_t bytes) {
  return (uint64_t)events << 32 | bytes;
}

static inline uint32_t coinstr_fill_events(uint64_t fill) {
  return (uint32_t)(fill >> 32);
}

static inline uint32_t coinstr_fill_bytes(uint64_t fill) {
  return (uint32_t)fill;
}

// An event is a 48-bit head (from the low bits: site, kind, and the low bits of its time), and then
// the operands given here. Each block opens with EPOCH, THREAD and an OPEN for each running
// coroutine.
enum coinstr_event_kind {
  // These are counted. The running coroutines of a thread form a stack.
  COINSTR_EVENT_CREATE = 1,      // u48 id. Pushes. The creator is the coroutine below it.
  COINSTR_EVENT_RESUME,          // u48 id. Pushes. By the call that CALLER last gave.
  COINSTR_EVENT_RESUME_TRANSFER, // u48 id. Pushes. By symmetric transfer from the one last popped.
  COINSTR_EVENT_SUSPEND,         // Pops.
  COINSTR_EVENT_SUSPEND_AWAITS,  // Pops. It awaits the one last popped before.
  COINSTR_EVENT_DECLINE,         // u48 id. Pushes and continues the slice, unless at a FINAL site.
  COINSTR_EVENT_FINISH,          // Pops. The site is the FINAL one.
  COINSTR_EVENT_DESTROY,         // u48 id, u32 call site. The site is where the coroutine stood.
  COINSTR_EVENT_ENTER,           // u32 guard: the top of the stack entered that function.
  // The rest only set state.
  COINSTR_EVENT_OPEN,   // u48 id, outermost first. The site is where its slice began.
  COINSTR_EVENT_CALLER, // The site is a call of resume(), or 0. A block starts with 0.
  // From here on the head has the operands' size in place of a site, so that a reader can skip a
  // kind that it does not know.
  COINSTR_EVENT_FIRST_SIZED = 16,
  COINSTR_EVENT_EPOCH = COINSTR_EVENT_FIRST_SIZED, // u64: the whole time, for the events after it.
  COINSTR_EVENT_THREAD,                            // u32 tid, u32 thread. Empties the stack.
  COINSTR_EVENT_LABEL,                             // Text: the new label of the top of the stack.
};

enum {
  COINSTR_EVENT_HEAD_BYTES = 6,
  COINSTR_EVENT_ID_BYTES = 6,
  COINSTR_EVENT_KIND_BITS = 5,
  COINSTR_EVENT_TIME_SHIFT = COINSTR_SITE_BITS + COINSTR_EVENT_KIND_BITS,
  COINSTR_EVENT_TIME_BITS = 23, // An event is less than 2 to this power after its EPOCH.
  COINSTR_EVENT_MAX_OPEN = 64,  // Only the innermost so many are restated in a new block.
};

// Only its low COINSTR_EVENT_HEAD_BYTES count.
static inline uint64_t coinstr_event_head(enum coinstr_event_kind kind, uint32_t site,
                                          uint64_t time_ns) {
  return site + ((uint64_t)kind << COINSTR_SITE_BITS) + (time_ns << COINSTR_EVENT_TIME_SHIFT);
}

_Static_assert(sizeof(struct coinstr_trace_header) == 640, "released layout");
_Static_assert(sizeof(struct coinstr_chunk_header) == 64, "released layout");
_Static_assert(sizeof(struct coinstr_site_record) == 48, "released layout");
_Static_assert(sizeof(struct coinstr_coroutine_record) == 128, "released layout");
_Static_assert(sizeof(struct coinstr_module_record) == 72, "released layout");
_Static_assert(sizeof(struct coinstr_totals_record) == 64, "released layout");
_Static_assert(sizeof(struct coinstr_histogram_record) == 3080, "released layout");
_Static_assert(sizeof(struct coinstr_thread_record) == 3112, "released layout");
_Static_assert(sizeof(struct coinstr_thread_state_record) == 104, "released layout");
_Static_assert(sizeof(struct coinstr_finding_record) == 160, "released layout");
_Static_assert(sizeof(struct coinstr_block_record) == COINSTR_BLOCK_BYTES, "released layout");

#endif
