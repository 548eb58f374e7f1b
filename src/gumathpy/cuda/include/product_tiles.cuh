// A block of threads multiplies a tile of a product, with its chains in registers. Panels of the
// factors pass through a ring of `K::stages` in shared memory.

#include "product_panels.cuh"

template <class K> struct Tiles {
    using Element = typename K::Element;
    using Sum = SumOf<Element>;
    using Index = typename K::Index;
    using Unit = Choose<K::tensor_cores != 0, TensorCores<K>, Fused<K>>;
    using Chains = Chain<Sum>[K::rows][K::columns];
    static constexpr int height = K::down * K::rows, width = K::across * K::columns;
    static constexpr int stage_bytes = K::A::bytes + K::B::bytes;
    static constexpr int band = 8;  // rows of tiles that are done together, to share the L2 cache

    Slot slots[4];  // a, b, c, and each block's stack of sums that wait for their neighbours
    i64 items, length, span, levels, wide;
    Factor rows, columns;
    Axes<K::rank, 4> batch;  // the strides of a, b, c and the inner index

    void run() const {
        const Index down = (rows.count + height - 1) / height, across = (columns.count + width - 1) / width;
        for (Index item = blockIdx.x; item < items; item += gridDim.x) {
            const Index tile = item % (down * across), top = tile / (band * across) * band;
            const Index tall = min(down - top, Index(band)), within = tile - top * across;
            const auto place = batch.locate(Place<i64, 4>{}, item / (down * across));
            multiply(place, i64(top + within % tall) * height, i64(within / tall) * width);
            __syncthreads();
        }
    }

    void multiply(const Place<i64, 4>& place, i64 top, i64 left) const {
        extern __shared__ __align__(16) char ring[];
        const char* a = slots[0].pointer + place.offsets[0] + top * rows.stride;
        const char* b = slots[1].pointer + place.offsets[1] + left * columns.stride;
        const int tall = int(min(rows.count - top, i64(height))), broad = int(min(columns.count - left, i64(width)));
        int unread = int(min(length - place.offsets[3], span)), unsummed = unread;
        const auto fetch = [&](int stage) {
            if (unread > 0) {
                K::A::template fill<K::threads>(ring + stage * stage_bytes, a, rows, tall, unread);
                K::B::template fill<K::threads>(ring + stage * stage_bytes + K::A::bytes, b, columns, broad, unread);
                a += K::depth * rows.step;
                b += K::depth * columns.step;
                unread -= K::depth;
            }
            commit_copies();
        };
#pragma unroll 1
        for (int stage = 0; stage < K::stages - 1; ++stage) fetch(stage);

        Chains chains;
        for (int number = 0, stage = 0;; ++number) {
            each([&](int i, int j) { chains[i][j] = {}; });
#pragma unroll 1
            for (const int end = max(unsummed - K::chain, 0); unsummed > end; unsummed -= K::depth) {
                await_copies<K::stages - 2>();
                fetch(stage ? stage - 1 : K::stages - 1);
                Unit::multiply(ring + stage * stage_bytes, ring + stage * stage_bytes + K::A::bytes, chains);
                stage = stage + 1 == K::stages ? 0 : stage + 1;
            }
            each([&](int i, int j) { chains[i][j].end(); });
            // The stack has a sum for each bit of `number`. Counting on carries, and so does the end.
            int level = __popc(number);
            const int kept = unsummed > 0 ? __popc(number + 1) - 1 : 0;
#pragma unroll 1
            while (level > kept) add_waiting(chains, --level);
            if (unsummed <= 0) break;
            keep_waiting(chains, level);
        }

        char* c = slots[2].pointer + place.offsets[2] + top * rows.result_stride + left * columns.result_stride;
        each([&](int i, int j) {
            const int row = Unit::row(i), column = Unit::column(j);
            if (j % Unit::group || row >= tall) return;
            Sum sums[Unit::group];
#pragma unroll
            for (int e = 0; e < Unit::group; ++e) sums[e] = chains[i][j + e].sum;
            char* address = c + row * rows.result_stride + column * columns.result_stride;
            write<Element, Unit::group>(wide, address, columns.result_stride, broad - column, sums);
        });
    }

    template <class Visit> static void each(Visit visit) {
#pragma unroll
        for (int i = 0; i < K::rows; ++i) {
#pragma unroll
            for (int j = 0; j < K::columns; ++j) visit(i, j);
        }
    }

    // On the stack, a thread's sums go 16 bytes at a time, beside those of its neighbours.
    static constexpr int lanes = K::columns * sizeof(Sum) < 16 ? K::columns : 16 / sizeof(Sum);
    using Waiting = Vector<Sum, lanes>;

    Waiting& waiting(int level, int i, int j) const {
        Waiting* stack = reinterpret_cast<Waiting*>(slots[3].pointer) + (blockIdx.x * levels + level) * (height * width / lanes);
        return (stack + threadIdx.x)[(i * K::columns + j) / lanes * K::threads];
    }

    void add_waiting(Chains& chains, int level) const {
        each([&](int i, int j) {
            if (j % lanes) return;
            const Waiting found = waiting(level, i, j);
#pragma unroll
            for (int e = 0; e < lanes; ++e) chains[i][j + e].sum = found.lanes[e] + chains[i][j + e].sum;
        });
    }

    void keep_waiting(const Chains& chains, int level) const {
        each([&](int i, int j) {
            if (j % lanes) return;
            Waiting made;
#pragma unroll
            for (int e = 0; e < lanes; ++e) made.lanes[e] = chains[i][j + e].sum;
            waiting(level, i, j) = made;
        });
    }
};
