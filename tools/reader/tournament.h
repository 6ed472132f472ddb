// Finds the earliest of many times, one of which changes at each step. Unlike a heap it has no
// branch that depends on the times, which busy threads would make unpredictable.
#ifndef COINSTR_READER_TOURNAMENT_H
#define COINSTR_READER_TOURNAMENT_H

#include <stddef.h>
#include <stdint.h>

struct entrant {
  uint64_t time_ns;
  size_t index;
};

// Node 0 holds the winner, and every other the loser of the match between nodes 2n and 2n + 1.
// Entrant i enters as node count + i.
struct tournament {
  struct entrant *nodes;
  size_t count;
  uint64_t lead_ns; // The winner is known to stay ahead up to this time.
};

// Plays the matches below `node`, and gives their winner. Start with node 1.
static inline struct entrant tournament_play(struct tournament *tournament, const uint64_t *times,
                                             size_t node) {
  if (node >= tournament->count)
    return (struct entrant){times[node - tournament->count], node - tournament->count};
  struct entrant left = tournament_play(tournament, times, 2 * node);
  struct entrant right = tournament_play(tournament, times, 2 * node + 1);
  tournament->nodes[node] = right.time_ns < left.time_ns ? left : right;
  return right.time_ns < left.time_ns ? right : left;
}

// Gives the winner a new time. It keeps its place against equal ones.
static inline void tournament_replay(struct tournament *tournament, uint64_t time_ns) {
  struct entrant *nodes = tournament->nodes;
  nodes[0].time_ns = time_ns;
  if (time_ns <= tournament->lead_ns)
    return;
  size_t index = nodes[0].index;
  uint64_t rival_ns = UINT64_MAX;
  for (size_t node = (tournament->count + index) / 2; node > 0; node /= 2) {
    rival_ns = nodes[node].time_ns < rival_ns ? nodes[node].time_ns : rival_ns;
    uint64_t if_beaten = -(uint64_t)(nodes[node].time_ns < time_ns);
    // Compilers turn the mask back into a branch if they can see where it comes from.
    __asm__("" : "+r"(if_beaten));
    uint64_t time_swap = (nodes[node].time_ns ^ time_ns) & if_beaten;
    size_t index_swap = (nodes[node].index ^ index) & if_beaten;
    nodes[node].time_ns ^= time_swap;
    nodes[node].index ^= index_swap;
    time_ns ^= time_swap;
    index ^= index_swap;
  }
  tournament->lead_ns = rival_ns & -(uint64_t)(index == nodes[0].index);
  nodes[0] = (struct entrant){time_ns, index};
}

#endif
