// Reduces listed stretches of an axis: a short one in a thread, a long one in a warp.
//
// If they are long on average, a first pass cuts each into `parts` subtrees of its tree, and a
// second joins those.

#include "joining.cuh"

template <class K> struct Segments : K::Join {
    using State = typename K::Leaf::Out;
    // After the operands' offsets come the numbers of the segment and of the part.
    using Where = Place<typename K::Offset, K::count + 2>;

    Slot slots[K::count + 2];  // the operands, then starts and stops
    i64 steps[K::count + 2];   // from leaf to leaf
    u64 tasks;
    u64 tasks_in_warp;
    u64 most_alone;
    u64 parts;
    Axes<K::rank, K::count + 2> outer;

    // The tree over the leaves from `start` to `stop`, by `Lanes` lanes, of which the first gets it.
    template <int Lanes> State total(const Where& where, i64 start, i64 stop) const {
        State stack[40], state;
        int height = 0;
#pragma unroll 1
        for (i64 turn = 0;; ++turn) {
            const i64 first = start + (turn * Lanes + threadIdx.x % Lanes) * K::unroll;
            typename K::Leaf::In elements[K::unroll];
            State leaves[K::unroll];
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) K::Inputs::template load<1>(elements + u, slots, where.moved(least(first + u, stop - 1), steps), steps);
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) K::Leaf::template apply<true>(elements[u], leaves[u]);
            state = K::Join::template join_lanes<Lanes, true>(K::Join::tree(leaves, stop - first), K::unroll, stop - first);
            const bool is_last = start + (turn + 1) * Lanes * K::unroll >= stop;
            // Totals of equal size are joined as a binary counter carries.
#pragma unroll 1
            for (int joins = is_last ? height : __ffsll(~turn) - 1; joins; --joins) state = K::Join::join(stack[--height], state);
            if (is_last) return state;
            stack[height++] = state;
        }
    }

    void run() const {
        const u32 own = threadIdx.x % warp_size;
        const u64 task = (u64(blockIdx.x) * K::threads + threadIdx.x) / warp_size * tasks_in_warp + own;
        const Where where = outer.locate(Where{}, typename K::Index(least(task, tasks - 1)));
        i64 start = slots[K::count].word(where.offsets[K::count]), stop = slots[K::count + 1].word(where.offsets[K::count]);
        if constexpr (K::cuts || K::resumes) {
            const int bits = 64 - __clzll((stop - start - 1) / i64(parts));  // of a part's length
            if (K::resumes) stop = ((stop - start - 1) >> bits) + 1, start = 0;
            else start += i64(where.offsets[K::count + 1]) << bits, stop = least(stop, start + (i64(1) << bits));
        }
        const bool exists = own < tasks_in_warp && task < tasks && start < stop;
        const bool is_long = exists && stop - start > i64(most_alone);
        State state;
        if (exists && !is_long) state = total<1>(where, start, stop);
        for (u32 waiting = __ballot_sync(whole_warp, is_long); waiting; waiting &= waiting - 1) {
            const int lane = __ffs(waiting) - 1;
            const State theirs = state_of_lane(total<warp_size>(from_lane(where, lane), from_lane(start, lane), from_lane(stop, lane)), 0);
            if (own == lane) state = theirs;
        }
        if (!exists) return;
        typename K::Finish::Out results;
        K::Finish::template apply<true>(state, results);
        K::Outputs::template store<1>(&results, slots, where, steps);
    }
};
