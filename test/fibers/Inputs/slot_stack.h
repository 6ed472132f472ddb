// A stack allocator for Boost that uses the pool's stacks, and nothing from libboost_context.
#pragma once

#include "pool.h"

#include <boost/context/stack_context.hpp>

struct SlotStack {
  int slot;

  boost::context::stack_context allocate() const {
    boost::context::stack_context stack;
    stack.size = STACK_BYTES;
    stack.sp = stacks[slot] + STACK_BYTES;
    return stack;
  }
  void deallocate(boost::context::stack_context & /*stack*/) const {}
};
