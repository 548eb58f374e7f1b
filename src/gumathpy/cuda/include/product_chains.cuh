// Products too small for tiles, and the tree over the pieces of a product that was split.

#include "product_panels.cuh"

// A thread to each chain.
template <class K> struct Direct {
    using Element = typename K::Element;
    using Sum = SumOf<Element>;

    Slot slots[3];
    i64 items, length, wide, steps[2];
    Axes<K::rank, 4> loops;  // the strides of a, b, c and the inner index

    void run() const {
        const auto item = typename K::Index(blockIdx.x) * K::threads + threadIdx.x;
        const auto place = loops.locate(Place<i64, 4>{}, item);
        const char *a = slots[0].pointer + place.offsets[0], *b = slots[1].pointer + place.offsets[1];
        int left = item < items ? int(min(length - place.offsets[3], i64(K::chain))) : 0;
        Chain<Sum> chain{};
        if constexpr (K::by_warps) {
            extend_by_warps(chain, a, b, left * sizeof(Element));
        } else {
            extend<8>(chain, a, b, left);
            extend<2>(chain, a, b, left);
            extend<1>(chain, a, b, left);
        }
        chain.end();
        if (item < items) write<Element, 1>(wide, slots[2].pointer + place.offsets[2], 0, 1, &chain.sum);
    }

    template <int N> void extend(Chain<Sum>& chain, const char*& a, const char*& b, int& left) const {
#pragma unroll 1
        for (; left >= N; left -= N) {
            Element x[N], y[N];
#pragma unroll
            for (int i = 0; i < N; ++i, a += steps[0], b += steps[1]) {
                x[i] = *reinterpret_cast<const Element*>(a);
                y[i] = *reinterpret_cast<const Element*>(b);
            }
#pragma unroll
            for (int i = 0; i < N; ++i) chain.extend(widen(x[i]), widen(y[i]));
        }
    }

    // For contiguous, aligned lines. Eight threads fetch a cache line together, for each of them.
    static void extend_by_warps(Chain<Sum>& chain, const char* a, const char* b, int bytes) {
        using Run = Vector<Element, 16 / sizeof(Element)>;
        __shared__ Run lines[2][K::threads][9];
        const int piece = threadIdx.x % 8, first = threadIdx.x - piece;
        for (int start = 0; __any_sync(~0u, start < bytes); start += 128) {
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const int offset = start + 16 * piece, size = max(0, min(__shfl_sync(~0u, bytes, i, 8) - offset, 16));
#pragma unroll
                for (int side = 0; side < 2; ++side) {
                    const char* line = reinterpret_cast<const char*>(__shfl_sync(~0u, u64(side ? b : a), i, 8));
                    start_copy<Run>(reinterpret_cast<char*>(&lines[side][first + i][piece]), line + offset, size);
                }
            }
            commit_copies();
            await_copies<0>();
            __syncwarp();
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const Run x = lines[0][threadIdx.x][i], y = lines[1][threadIdx.x][i];
#pragma unroll
                for (int e = 0; e < 16 / sizeof(Element); ++e) chain.extend(widen(x.lanes[e]), widen(y.lanes[e]));
            }
            __syncwarp();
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
