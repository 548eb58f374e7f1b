// Keeps the elements where a mask is true. Each block counts those of its tile; once the counts
// have been summed, it copies them.

#include "prefix.cuh"

template <class K> struct Compress {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, K::count>;

    Slot slots[2 * K::count + 1];  // the mask and the arrays; each tile's count; the results; the total
    i64 steps[K::count];           // of each result, at its array's position
    u64 size;
    Axes<K::rank, K::count> loops;

    // A warp takes consecutive elements, 32 at a time.
    static Index item(int u) {
        return (Index(blockIdx.x) * K::threads + threadIdx.x - lane_number()) * K::unroll + u * warp_size + lane_number();
    }
    Where locate(int u) const { return loops.locate(Where{}, least(item(u), Index(size) - 1)); }
    Index& tile_count() const { return reinterpret_cast<Index*>(slots[K::count].pointer)[blockIdx.x]; }

    // Which lanes keep their element, at each turn. Gives how many the warps before this one keep.
    u32 vote(u32 (&votes)[K::unroll], u32& kept) const {
        Tuple<u8> flags[K::unroll];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) K::Mask::template load<1>(flags + u, slots, locate(u), steps);
        kept = 0;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            votes[u] = __ballot_sync(whole_warp, get<0>(flags[u]) && item(u) < Index(size));
            kept += __popc(votes[u]);
        }
        return sum_before_thread<K::threads>(lane_number() == warp_size - 1 ? kept : 0);
    }

    void count() const {
        u32 votes[K::unroll], kept;
        const u32 before = vote(votes, kept);
        if (threadIdx.x == K::threads - 1) tile_count() = before + kept;
    }

    void copy() const {
        const Index total = *reinterpret_cast<Index*>(slots[2 * K::count].pointer);
        u32 votes[K::unroll], kept;
        Index next = tile_count() + vote(votes, kept);
        typename K::Inputs::Elements elements[K::unroll];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (votes[u] >> lane_number() & 1) K::Inputs::template load<1>(elements + u, slots, locate(u), steps);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Index place = next + __popc(votes[u] & lanes_before());
            // Another stream may have changed the mask since it was counted.
            if (votes[u] >> lane_number() & 1 && place < total) {
                K::Outputs::template store<1>(elements + u, slots + K::count, Where{}.moved(place, steps), steps);
            }
            next += __popc(votes[u]);
        }
    }
};
