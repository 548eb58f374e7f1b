// A block of threads multiplies a tile of a product, with its chains in registers. Panels of the
// factors pass through a ring of `K::stages` in shared memory.
//
// Starting copies stalls a warp, and a large block has no other to run meanwhile. On Hopper it has
// `K::copiers`: more threads, which only fill the ring, and give the workers most of their registers.

#include "barriers.cuh"
#include "product_panels.cuh"

template <class K> struct Tiles {
    using Element = typename K::Element;
    using Sum = SumOf<Element>;
    using Index = typename K::Index;
    using Unit = Choose<K::tensor_cores != 0, TensorCores<K>, Fused<K>>;
    using Chains = Chain<Sum>[K::rows][K::columns];
    static constexpr int height = K::down * K::rows, width = K::across * K::columns;
    static constexpr int workers = K::down * K::across;
    static constexpr int stage_bytes = K::A::bytes + K::B::bytes;
    static constexpr int band = 8;  // rows of tiles that are done together, to share the L2 cache

    // Sums that wait for their neighbours in the tree go 16 bytes at a time.
    static constexpr int lanes = K::columns * sizeof(Sum) < 16 ? K::columns : 16 / sizeof(Sum);
    static constexpr int vectors = K::rows * K::columns / lanes;
    // Swapping neighbours puts each sum in the other register bank from the column that it meets.
    static constexpr int twist = lanes == 4;
    using Waiting = Vector<Sum, lanes>;

    Slot slots[4];  // a, b, c, and each block's `levels` of waiting sums that are not on the chip
    i64 items, length, span, levels, wide;
    Factor rows, columns;
    Axes<K::rank, 4> batch;  // the strides of a, b, c and the inner index

    // A stage of the ring, and the parity of the lap.
    struct Cursor {
        u32 stage, lap;

        void advance() {
            if (++stage == K::stages) stage = 0, lap ^= 1;
        }
    };

    struct Ring { Barrier filled[K::stages], emptied[K::stages]; };
    static Ring& barriers() {
        __shared__ Ring ring;
        return ring;
    }

    void run() const {
        if constexpr (K::copiers) {
            if (threadIdx.x < K::stages) {
                barriers().filled[threadIdx.x].start(K::copiers);
                barriers().emptied[threadIdx.x].start(workers / 32);
            }
            __syncthreads();
            if (threadIdx.x >= workers) {
                asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
                take_tiles<true>();
                asm volatile("cp.async.wait_all;");
                return;
            }
            asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");  // all began with 168
        }
        take_tiles<false>();
    }

    template <bool IsCopier> void take_tiles() const {
        Cursor at{};
        const Index down = (rows.count + height - 1) / height, across = (columns.count + width - 1) / width;
        for (Index item = blockIdx.x; item < items; item += gridDim.x) {
            const Index tile = item % (down * across), top = tile / (band * across) * band;
            const Index tall = min(down - top, Index(band)), within = tile - top * across;
            const auto place = batch.locate(Place<i64, 4>{}, item / (down * across));
            multiply<IsCopier>(place, i64(top + within % tall) * height, i64(within / tall) * width, at);
            if (!K::copiers) __syncthreads();
        }
    }

    template <bool IsCopier> void multiply(const Place<i64, 4>& place, i64 top, i64 left, Cursor& at) const {
        extern __shared__ __align__(128) char ring[];
        const char* a = slots[0].pointer + place.offsets[0] + top * rows.stride;
        const char* b = slots[1].pointer + place.offsets[1] + left * columns.stride;
        const int tall = int(min(rows.count - top, i64(height))), broad = int(min(columns.count - left, i64(width)));
        int unread = int(min(length - place.offsets[3], span)), unsummed = unread;
        const auto fill = [&](int stage) {
            K::A::fill(ring + stage * stage_bytes, a, rows, tall, unread);
            K::B::fill(ring + stage * stage_bytes + K::A::bytes, b, columns, broad, unread);
            a += K::depth * rows.step;
            b += K::depth * columns.step;
            unread -= K::depth;
        };
        if constexpr (IsCopier) {
#pragma unroll 1
            for (; unread > 0; at.advance()) {
                barriers().emptied[at.stage].wait(at.lap ^ 1);
                fill(at.stage);
                barriers().filled[at.stage].arrive_with_copies();
            }
            return;
        }
        const auto fetch = [&](int stage) {
            if (unread > 0) fill(stage);
            commit_copies();
        };
        if constexpr (!K::copiers) {
            at = {};
#pragma unroll 1
            for (int stage = 0; stage < K::stages - 1; ++stage) fetch(stage);
        }

        Chains chains;
        Waiting held[K::held_levels ? vectors : 1];
        for (int number = 0;; ++number) {
            each([&](int i, int j) { chains[i][j] = {}; });
#pragma unroll 1
            for (const int end = max(unsummed - K::chain, 0); unsummed > end; unsummed -= K::depth) {
                const char* panels = ring + at.stage * stage_bytes;
                if constexpr (K::copiers) {
                    barriers().filled[at.stage].wait(at.lap);
                    Unit::multiply(panels, panels + K::A::bytes, chains);
                    __syncwarp();
                    if (threadIdx.x % 32 == 0) barriers().emptied[at.stage].arrive();
                } else {
                    await_copies<K::stages - 2>();
                    __syncthreads();
                    fetch(at.stage ? at.stage - 1 : K::stages - 1);
                    Unit::multiply(panels, panels + K::A::bytes, chains);
                }
                at.advance();
            }
            each([&](int i, int j) { chains[i][j].end(); });
            if (join(chains, held, ring + K::stages * stage_bytes, number, unsummed <= 0)) break;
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

    // Block `number` has a neighbour waiting at each level whose bit is set. It joins them as adding
    // 1 would carry, and then waits itself, unless it is the last. Each level is used half as often
    // as the one below, so the lowest are in registers and in shared memory.
    bool join(Chains& chains, Waiting* held, char* shared, int number, bool is_last) const {
        const auto waits = [&](Waiting* sums, int step) {
            const bool is_taken = number & 1;
            number >>= 1;
            if (is_taken) add_waiting(chains, sums, step);
            else if (!is_last) keep_waiting(chains, sums, step);
            return !is_taken && !is_last;
        };
        constexpr int level_size = vectors * workers;
        if (K::held_levels && waits(held, 1)) return false;
        Waiting* sums = reinterpret_cast<Waiting*>(shared) + threadIdx.x;
#pragma unroll 1
        for (int level = 0; level < K::shared_levels; ++level, sums += level_size) {
            if (waits(sums, workers)) return false;
        }
        Waiting* far = reinterpret_cast<Waiting*>(slots[3].pointer) + blockIdx.x * levels * level_size + threadIdx.x;
#pragma unroll 1
        for (; number || !is_last; far += level_size) {
            if (waits(far, workers)) return false;
        }
        return true;
    }

    static void add_waiting(Chains& chains, const Waiting* sums, int step) {
        each([&](int i, int j) {
            if (j % lanes) return;
            const Waiting found = sums[(i * K::columns + j) / lanes * step];
#pragma unroll
            for (int e = 0; e < lanes; ++e) chains[i][j + e].sum = found.lanes[e ^ twist] + chains[i][j + e].sum;
        });
    }

    static void keep_waiting(const Chains& chains, Waiting* sums, int step) {
        each([&](int i, int j) {
            if (j % lanes) return;
            Waiting made;
#pragma unroll
            for (int e = 0; e < lanes; ++e) made.lanes[e ^ twist] = chains[i][j + e].sum;
            sums[(i * K::columns + j) / lanes * step] = made;
        });
    }
};
