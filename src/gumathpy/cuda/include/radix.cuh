// One pass of a radix sort of lines: a stable sort by one byte of a key.
//
// A block takes a tile of one line. `count` finds how often each digit occurs in it. Once those
// counts have been summed along the line (`prefix.cuh`), `move` knows where each element goes.

#include "prefix.cuh"

template <class K> struct Radix {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, K::count>;
    using In = typename K::Key::In;
    using Out = typename K::Carry::Out;
    static constexpr int digits = 256, warps = K::threads / warp_size, tile_size = K::threads * K::unroll;
    static_assert(K::threads == digits, "each thread looks after one digit");

    Slot slots[K::count + 2];  // the operands; counts by line, digit and tile; totals by line and digit
    i64 no_steps[K::count];
    u64 length;
    u64 kept;  // the length of the outputs' lines
    u64 tiles;
    u64 shift;
    Axes<K::outer_rank, K::count> lines;
    Axes<K::rank, K::count> along;

    u32 line() const { return blockIdx.x / u32(tiles); }
    u32 tile() const { return blockIdx.x % u32(tiles); }
    u64 own_entry() const { return u64(line()) * digits + threadIdx.x; }
    Index& own_count() const { return reinterpret_cast<Index*>(slots[K::count].pointer)[own_entry() * tiles + tile()]; }
    Index own_total() const { return reinterpret_cast<Index*>(slots[K::count + 1].pointer)[own_entry()]; }

    // A warp takes consecutive elements, 32 at a time.
    Index position(int u) const {
        return Index(tile()) * tile_size + (threadIdx.x - lane_number()) * K::unroll + u * warp_size + lane_number();
    }

    // Past the end of the line there is the greatest digit, which sorts last.
    void load(const Where& start, In (&in)[K::unroll], u32 (&digit)[K::unroll]) const {
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            K::Inputs::template load<1>(in + u, slots, along.locate(start, least(position(u), Index(length) - 1)), no_steps);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            typename K::Key::Out key;
            K::Key::template apply<true>(in[u], key);
            digit[u] = position(u) < Index(length) ? u8(get<0>(key) >> u32(shift)) : digits - 1;
        }
    }

    void count() const {
        __shared__ u32 counts[digits];
        counts[threadIdx.x] = 0;
        In in[K::unroll];
        u32 digit[K::unroll];
        load(lines.locate(Where{}, Index(line())), in, digit);
        __syncthreads();
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (position(u) < Index(length)) atomicAdd(counts + digit[u], 1);
        }
        __syncthreads();
        own_count() = counts[threadIdx.x];
    }

    static u32 lanes_with(u32 digit) {
        u32 lanes = whole_warp;
#pragma unroll
        for (u32 bit = 1; bit < digits; bit *= 2) {
            const u32 set = __ballot_sync(whole_warp, digit & bit);
            lanes &= digit & bit ? set : ~set;
        }
        return lanes;
    }

    // The tile is sorted in shared memory first, so that neighbouring threads write neighbours.
    void move() const {
        __shared__ u16 seen[warps][digits];
        __shared__ Index distances[digits];  // from a place in the sorted tile to that in the line
        __shared__ Out sorted[tile_size];
        __shared__ u8 sorted_digits[tile_size];

        const Where start = lines.locate(Where{}, Index(line()));
        const Index earlier_tiles = own_count(), total = own_total();
        In in[K::unroll];
        Out out[K::unroll];
        u32 digit[K::unroll];  // and above it, once that is known, its rank in the warp
        load(start, in, digit);
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) K::Carry::template apply<true>(in[u], out[u]);
#pragma unroll
        for (int w = 0; w < warps; ++w) seen[w][threadIdx.x] = 0;
        __syncthreads();

        u16* in_warp = seen[threadIdx.x / warp_size];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const u32 equals = lanes_with(digit[u]);
            const u32 rank = in_warp[digit[u]] + __popc(equals & lanes_before());
            __syncwarp();
            if (equals >> lane_number() == 1) in_warp[digit[u]] = rank + 1;
            __syncwarp();
            digit[u] += rank * digits;
        }
        __syncthreads();

        u32 in_tile = 0;
#pragma unroll
        for (int w = 0; w < warps; ++w) in_tile += seen[w][threadIdx.x];
        u32 place = sum_before_thread<K::threads>(in_tile);
        distances[threadIdx.x] = sum_before_thread<K::threads>(total) + earlier_tiles - place;
#pragma unroll
        for (int w = 0; w < warps; ++w) {
            const u32 count = seen[w][threadIdx.x];
            seen[w][threadIdx.x] = place;
            place += count;
        }
        __syncthreads();

#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const u32 at = in_warp[digit[u] % digits] + digit[u] / digits;
            sorted[at] = out[u];
            sorted_digits[at] = digit[u];
        }
        __syncthreads();

        const Index left = Index(length) - Index(tile()) * tile_size;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const u32 at = u * K::threads + threadIdx.x;
            const Index to = distances[sorted_digits[at]] + at;
            if (at < left && to < Index(kept)) K::Outputs::template store<1>(sorted + at, slots, along.locate(start, to), no_steps);
        }
    }
};
