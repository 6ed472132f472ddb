// Asks the kernel what the calling thread has been doing.
#ifndef COINSTR_USAGE_H
#define COINSTR_USAGE_H

#include "abi/trace_format.h"

// The part of a stretch of time in which the thread was on no processor.
struct off_cpu {
  uint64_t queued_ns; // Ready, but waiting for one.
  uint64_t slept_ns;  // In a call that blocks.
};

struct paging {
  uint64_t major_faults;
  uint64_t blocks_read;
};

// Reads both figures afresh, and tells what happened from their last reading to `until_ns`.
struct off_cpu coinstr_update_usage(struct coinstr_thread_usage *usage, struct paging *paging,
                                    uint64_t until_ns);

#endif
