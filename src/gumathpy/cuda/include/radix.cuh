// One pass of a radix sort of lines: a stable sort of records by one digit of their keys.
//
// A block takes a tile of one line. `count` finds how often each digit occurs in it. Once those
// counts have been summed along the line (`prefix.cuh`), `move` knows where each record goes.

#include "prefix.cuh"

// `N` records, a field at a time, which leaves no padding between them.
template <class Record, int N> struct Columns;
template <int... I, class... T, int N> struct Columns<Fields<Indices<I...>, T...>, N> {
    Tuple<T[N]...> fields;

    void put(int at, const Tuple<T...>& record) { ((get<I>(fields)[at] = get<I>(record)), ...); }
    Tuple<T...> operator[](int at) const { return {{get<I>(fields)[at]}...}; }
};

template <class K> struct Radix {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, K::count>;
    using In = typename K::Make::In;
    using Record = typename K::Make::Out;
    static constexpr int digits = K::threads;  // each thread looks after one
    static constexpr int warps = K::threads / warp_size, tile_size = K::threads * K::unroll;
    static constexpr u32 last_digit = (1 << K::digit_bits) - 1;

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
    Index begin() const { return Index(tile()) * tile_size; }
    int held() const { return least(Index(length) - begin(), Index(tile_size)); }
    u64 own_entry() const { return u64(line()) * digits + threadIdx.x; }
    Index& own_count() const { return reinterpret_cast<Index*>(slots[K::count].pointer)[own_entry() * tiles + tile()]; }
    Index own_total() const { return reinterpret_cast<Index*>(slots[K::count + 1].pointer)[own_entry()]; }

    // Element `first + more` of a line. Dense lines have constant steps, so `more` costs nothing.
    template <int... Step> Where element(Indices<Step...>, const Where& start, Index first, int more = 0) const {
        if constexpr (sizeof...(Step)) return start.moved(first, {Step...}).moved(more, {Step...});
        else return along.locate(start, first + more);
    }

    // A warp takes consecutive elements of a tile, 32 at a time.
    static int first_in_tile() { return (threadIdx.x - lane_number()) * K::unroll + lane_number(); }
    bool exists(int u) const { return u * warp_size < held() - first_in_tile(); }

    void load(In (&in)[K::unroll], const Where& start) const {
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Where from = element(typename K::Steps{}, start, begin() + first_in_tile(), u * warp_size);
            in[u] = {};
            if (exists(u)) K::Inputs::template load<1>(in + u, slots, from, no_steps);
        }
    }

    static Record made(const In& in) {
        Record record;
        K::Make::template apply<true>(in, record);
        return record;
    }

    u32 digit_of(const Record& record) const {
        typename K::Key::In in;
        typename K::Key::Out key;
        take_fields(in, record);
        K::Key::template apply<true>(in, key);
        return u32(get<0>(key) >> u32(shift)) & last_digit;
    }

    void count() const {
        __shared__ u32 counts[digits];
        counts[threadIdx.x] = 0;
        In in[K::unroll];
        load(in, lines.locate(Where{}, Index(line())));
        __syncthreads();
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (exists(u)) atomicAdd(counts + digit_of(made(in[u])), 1);
        }
        __syncthreads();
        own_count() = counts[threadIdx.x];
    }

    static u32 lanes_with(u32 digit) {
        u32 lanes = whole_warp;
#pragma unroll
        for (u32 bit = 1; bit <= last_digit; bit *= 2) {
            u32 alike;  // in C++, the compiler tests each bit twice
            asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                         : "=r"(alike) : "r"(digit & bit));
            lanes &= alike;
        }
        return lanes;
    }

    // The tile is sorted in shared memory first, so that neighbouring threads write neighbours.
    void move() const {
        __shared__ u16 seen[warps][digits];
        __shared__ Index distances[digits];  // from a place in the sorted tile to that in the line
        __shared__ Columns<Record, tile_size> sorted;

        const Where start = lines.locate(Where{}, Index(line()));
        In in[K::unroll];
        load(in, start);
        const Index earlier_tiles = own_count(), total = own_total();
        u16* in_warp = seen[threadIdx.x / warp_size];
#pragma unroll
        for (int i = 0; i < digits; i += warp_size) in_warp[i + lane_number()] = 0;
        __syncwarp();

        Record records[K::unroll];
        u32 ranks[K::unroll];  // in the warp, among those of one digit; and below that, the digit
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            records[u] = made(in[u]);
            // Past the end there is the greatest digit, which sorts last.
            const u32 digit = exists(u) ? digit_of(records[u]) : last_digit;
            const u32 equals = lanes_with(digit);
            const u32 rank = in_warp[digit] + __popc(equals & lanes_before());
            __syncwarp();
            if (equals >> lane_number() == 1) in_warp[digit] = rank + 1;
            __syncwarp();
            ranks[u] = rank * digits + digit;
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
        for (int u = 0; u < K::unroll; ++u) sorted.put(in_warp[ranks[u] % digits] + ranks[u] / digits, records[u]);
        __syncthreads();

#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const int at = u * K::threads + threadIdx.x;
            const Index to = distances[digit_of(sorted[at])] + at;
            typename K::Finish::Out out;
            K::Finish::template apply<true>(sorted[at], out);
            if (at < held() && to < Index(kept)) K::Outputs::template store<1>(&out, slots, element(typename K::Steps{}, start, to), no_steps);
        }
    }
};
