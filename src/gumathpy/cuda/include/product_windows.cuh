// The sliding windows of a sequence times a vector of taps. A warp has a run of results, and each
// thread `K::each` neighbours of them, which share all but a few of the elements that they read.

#include "chains.cuh"

template <class K> struct Windows {
    using Element = typename K::Element;
    using Sum = SumOf<Element>;
    using Index = typename K::Index;
    // A thread's elements are an odd number of these, which keeps neighbours in different banks.
    static constexpr int lanes = 16 / sizeof(Sum), steps = K::steps, run_length = 32 * K::each;
    using Lanes = Vector<Sum, lanes>;
    using Chains = Chain<Sum>[K::each];

    Slot slots[3];
    i64 items, count, length, span, wide, tap_step, result_stride;
    Axes<K::rank, 5> loops;  // the strides of a, b, c, the inner index and the window's number

    struct alignas(16) Stage { Sum elements[run_length + K::chain], taps[K::chain]; };

    void run() const {
        __shared__ Stage stages[K::threads / 32];
        Stage& stage = stages[threadIdx.x / 32];
        const Index item = Index(blockIdx.x) * (K::threads / 32) + threadIdx.x / 32;
        if (item >= items) return;
        const auto place = loops.locate(Place<i64, 5>{}, item);
        const char *a = slots[0].pointer + place.offsets[0], *b = slots[1].pointer + place.offsets[1];
        const int results = int(min(count - place.offsets[4], i64(run_length))), lane = threadIdx.x % 32;

        Chains chains;
        Sum waiting[K::levels][K::each];
        i64 left = min(length - place.offsets[3], span);
        for (u32 number = 0; left > 0; ++number, a += K::chain * sizeof(Element), b += K::chain * tap_step) {
            const int taps = int(min(left, i64(K::chain)));
            left -= taps;
            fetch(stage.elements, a, sizeof(Element), results + taps - 1);
            fetch(stage.taps, b, tap_step, taps);
            __syncwarp();
            sum(chains, stage.elements + lane * K::each, stage.taps, taps);
            __syncwarp();
            join(chains, waiting, number, left == 0);
        }

#pragma unroll
        for (int i = 0; i < K::each; ++i) stage.elements[lane * K::each + i] = chains[i].sum;
        __syncwarp();
        char* c = slots[2].pointer + place.offsets[2] + lane * result_stride;
#pragma unroll
        for (int i = 0; i < run_length; i += 32, c += 32 * result_stride) {
            if (i + lane < results) write<Element, 1>(wide, c, 0, 1, stage.elements + i + lane);
        }
    }

    // All of the loads are in flight before the first store.
    template <int N> static void fetch(Sum (&to)[N], const char* from, i64 step, int count) {
        const int lane = threadIdx.x % 32;
        Element found[N / 32]{};
#pragma unroll
        for (int i = 0; i < N / 32; ++i) {
            if (32 * i + lane < count) found[i] = *reinterpret_cast<const Element*>(from + lane * step + 32 * i * step);
        }
#pragma unroll
        for (int i = 0; i < N / 32; ++i) to[32 * i + lane] = widen(found[i]);
    }

    // The taps are not padded with zeros: times an infinity they would give NaN.
    static void sum(Chains& chains, const Sum* elements, const Sum* taps, int count) {
#pragma unroll
        for (auto& chain : chains) chain = {};
        int k = 0;
#pragma unroll 1
        for (; k + steps <= count; k += steps) extend(chains, elements + k, taps + k, steps);
        if (k < count) extend(chains, elements + k, taps + k, count - k);
#pragma unroll
        for (auto& chain : chains) chain.end();
    }

    static void extend(Chains& chains, const Sum* elements, const Sum* taps, int count) {
        Lanes x[(K::each + steps) / lanes], y;
#pragma unroll
        for (int i = 0; i < K::each / lanes; ++i) x[i] = reinterpret_cast<const Lanes*>(elements)[i];
#pragma unroll
        for (int s = 0; s < steps; ++s) {
            if (s >= count) break;
            if (s % lanes == 0) {
                x[(K::each + s) / lanes] = reinterpret_cast<const Lanes*>(elements)[(K::each + s) / lanes];
                y = reinterpret_cast<const Lanes*>(taps)[s / lanes];
            }
#pragma unroll
            for (int i = 0; i < K::each; ++i) chains[i].extend(x[(i + s) / lanes].lanes[(i + s) % lanes], y.lanes[s % lanes]);
        }
    }

    // As in `Tiles`, but all of the levels wait in local memory.
    static void join(Chains& chains, Sum (*waiting)[K::each], u32 number, bool is_last) {
#pragma unroll 1
        for (; is_last ? number : number & 1; number >>= 1, ++waiting) {
            if (number % 2 == 0) continue;
#pragma unroll
            for (int i = 0; i < K::each; ++i) chains[i].sum = (*waiting)[i] + chains[i].sum;
        }
        if (is_last) return;
#pragma unroll
        for (int i = 0; i < K::each; ++i) (*waiting)[i] = chains[i].sum;
    }
};
