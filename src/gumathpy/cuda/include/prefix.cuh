// Running sums of counts: in a warp, in a block, and along the lines of a table.

#include "joining.cuh"

inline u32 lane_number() { return threadIdx.x % warp_size; }
inline u32 lanes_before() { return (1u << lane_number()) - 1; }

// The sum of `count` in this lane and those before it.
template <class T> T sum_through_lane(T count) {
#pragma unroll
    for (int distance = 1; distance < warp_size; distance *= 2) {
        const T earlier = __shfl_up_sync(whole_warp, count, distance);
        if (lane_number() >= distance) count += earlier;
    }
    return count;
}

// The sum of `count` in the block's threads before this one.
template <int Threads, class T> T sum_before_thread(T count) {
    __shared__ T warp_totals[Threads / warp_size];
    const T through = sum_through_lane(count);
    __syncthreads();
    if (lane_number() == warp_size - 1) warp_totals[threadIdx.x / warp_size] = through;
    __syncthreads();
    T sum = through - count;
#pragma unroll
    for (int w = 0; w < Threads / warp_size; ++w) sum += w < threadIdx.x / warp_size ? warp_totals[w] : 0;
    return sum;
}

// A warp takes a line of a dense table, and replaces each count with the sum of those before it.
template <class K> struct Prefix {
    using Count = typename K::Index;
    static constexpr int unroll = 16;

    Slot slots[2];  // the table, and each line's total
    u64 lines;
    u64 length;

    void run() const {
        const u64 line = (u64(blockIdx.x) * K::threads + threadIdx.x) / warp_size;
        if (line >= lines) return;
        Count* counts = reinterpret_cast<Count*>(slots[0].pointer) + line * length;
        Count total = 0;
        for (u64 start = 0; start < length; start += unroll * warp_size) {
            const u64 first = start + lane_number() * unroll;
            Count own[unroll], sum = 0;
#pragma unroll
            for (int u = 0; u < unroll; ++u) own[u] = first + u < length ? counts[first + u] : 0;
#pragma unroll
            for (int u = 0; u < unroll; ++u) sum += own[u];
            const Count through = sum_through_lane(sum);
            Count before = total + through - sum;
#pragma unroll
            for (int u = 0; u < unroll; ++u) {
                if (first + u < length) counts[first + u] = before;
                before += own[u];
            }
            total += __shfl_sync(whole_warp, through, warp_size - 1);
        }
        if (lane_number() == 0) reinterpret_cast<Count*>(slots[1].pointer)[line] = total;
    }
};
