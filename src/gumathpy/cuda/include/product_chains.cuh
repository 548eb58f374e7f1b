// Products too small for tiles, and the tree over the pieces of a product that was split.

#include "chains.cuh"

// A thread to each chain, straight from memory.
template <class K> struct Direct {
    using Element = typename K::Element;
    static constexpr int lanes = K::lanes, ahead = K::ahead;

    Slot slots[3];
    i64 items, length, wide, steps[2];
    Axes<K::rank, 4> loops;  // the strides of a, b, c and the inner index

    void run() const {
        const auto item = typename K::Index(blockIdx.x) * K::threads + threadIdx.x;
        if (item >= items) return;
        const auto place = loops.locate(Place<i64, 4>{}, item);
        const char *a = slots[0].pointer + place.offsets[0], *b = slots[1].pointer + place.offsets[1];
        int left = int(min(length - place.offsets[3], i64(K::chain)));
        Chain<SumOf<Element>> chain{};
#pragma unroll 1
        for (; left >= ahead * lanes; left -= ahead * lanes) extend<ahead, lanes>(chain, a, b);
#pragma unroll 1
        for (; left >= 4; left -= 4) extend<4, 1>(chain, a, b);
#pragma unroll 1
        for (; left > 0; --left) extend<1, 1>(chain, a, b);
        chain.end();
        write<Element, 1>(wide, slots[2].pointer + place.offsets[2], 0, 1, &chain.sum);
    }

    template <int Loads, int Lanes> void extend(Chain<SumOf<Element>>& chain, const char*& a, const char*& b) const {
        using Run = Vector<Element, Lanes>;
        Run x[Loads], y[Loads];
#pragma unroll
        for (int i = 0; i < Loads; ++i) {
            x[i] = *reinterpret_cast<const Run*>(a);
            y[i] = *reinterpret_cast<const Run*>(b);
            a += lanes > 1 ? sizeof(Run) : steps[0];
            b += lanes > 1 ? sizeof(Run) : steps[1];
        }
#pragma unroll
        for (int i = 0; i < Loads * Lanes; ++i) {
            chain.extend(widen(x[i / Lanes].lanes[i % Lanes]), widen(y[i / Lanes].lanes[i % Lanes]));
        }
    }
};

// `ways` threads join `K::each` partial sums apiece, and then each other's: a group of pieces.
template <class K> struct Joined {
    using Sum = SumOf<typename K::Element>;

    Slot slots[2];
    i64 items, pieces, piece_bytes, ways, wide;
    Axes<K::rank, 3> loops;  // the strides of the partial sums, the results and the piece's number

    void run() const {
        __shared__ Sum shared[K::threads];
        const int lanes = K::threads / int(ways), way = threadIdx.x / lanes;
        const auto item = typename K::Index(blockIdx.x) * lanes + threadIdx.x % lanes;
        const auto place = loops.locate(Place<i64, 3>{}, item);
        const char* first = slots[0].pointer + place.offsets[0] + way * K::each * piece_bytes;
        const i64 count = item < items ? pieces - place.offsets[2] - way * K::each : 0;
        Sum sums[K::each];
#pragma unroll
        for (int i = 0; i < K::each; ++i) {
            sums[i] = i < count ? *reinterpret_cast<const Sum*>(first + i * piece_bytes) : Sum{};
        }
        Sum sum = tree<K::each>(sums);
        for (int gap = 1; gap < ways; gap *= 2) {
            if (way % (2 * gap) == gap) shared[threadIdx.x] = sum;
            __syncthreads();
            if (way % (2 * gap) == 0) sum = sum + shared[threadIdx.x + gap * lanes];
        }
        if (way == 0 && item < items) {
            write<typename K::Element, 1>(wide, slots[1].pointer + place.offsets[1], 0, 1, &sum);
        }
    }

    template <int N> static Sum tree(const Sum* sums) {
        if constexpr (N == 1) return sums[0];
        else return tree<N / 2>(sums) + tree<N / 2>(sums + N / 2);
    }
};
