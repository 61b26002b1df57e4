// What work-items do together. A barrier here has the flag HELPING, which tells it from one of the kernel's own.

#define WARP 32
#define ITEM get_local_linear_id()
#define LANE (ITEM % WARP)
#define WAIT() barrier(HELPING | CLK_LOCAL_MEM_FENCE)

// The lane that each kind of shuffle reads. `width` cuts the warp into segments, and past its edge a lane reads itself.
#define IN_SEGMENT (width - 1 & WARP - 1)

uint lane_numbered(uint lane, uint width) { return LANE & ~IN_SEGMENT | lane & IN_SEGMENT; }

uint lane_below(uint by, uint width) { return (LANE & IN_SEGMENT) < by % WARP ? LANE : LANE - by % WARP; }

uint lane_above(uint by, uint width) { return LANE + by % WARP > (LANE | IN_SEGMENT) ? LANE : LANE + by % WARP; }

uint lane_across(uint bits, uint width) { return (LANE ^ bits % WARP) > (LANE | IN_SEGMENT) ? LANE : LANE ^ bits % WARP; }

// `values` has a word for each lane of each warp.
uint warp_shuffle(local uint *values, uint value, uint lane) {
    values[ITEM] = value;
    WAIT();
    uint result = values[ITEM - LANE + lane];
    WAIT();
    return result;
}

// `votes` has a word for each warp, which is 0 between calls.
uint warp_ballot(local uint *votes, uint holds) {
    if (holds) atomic_or(&votes[ITEM / WARP], 1u << LANE);
    WAIT();
    uint result = votes[ITEM / WARP];
    WAIT();
    if (holds) atomic_and(&votes[ITEM / WARP], ~(1u << LANE));
    return result;
}

// The lanes whose word in `values` is the same as this one's. Some of them may not be here.
uint warp_match(local uint *values, uint value) {
    values[ITEM] = value;
    WAIT();
    uint result = 0;
    for (uint lane = 0; lane < WARP; lane++) result |= (uint)(values[ITEM - LANE + lane] == value) << lane;
    WAIT();
    return result;
}

// Notes the lanes of a mask that are not here, and says whether this one has been noted. `missed` has a word for each warp.
uint was_missed(local uint *missed, uint mask, uint present) {
    if (mask & ~present) atomic_or(&missed[ITEM / WARP], mask & ~present);
    return missed[ITEM / WARP] >> LANE & 1;
}

// In the group's first item, whether it holds for any. The caller must pass that on, with a barrier.
uint group_vote(local uint *votes, uint holds) {
    if (holds) atomic_or(votes, 1u);
    WAIT();
    return ITEM == 0 ? atomic_xchg(votes, 0u) : 0;
}

// Where a record of so many words may be written, or 0 if the buffer is full. Its first word counts those asked for.
uint room_to_print(global uint *records, uint words, uint capacity) {
    if (records[0] > capacity) return 0;
    uint first = 1 + atomic_add(records, words);
    return first + words <= capacity ? first : 0;
}
