// A panel is `Depth` elements of `Lines` rows of a, or columns of b, in shared memory. It is copied
// there without passing through registers, and so keeps the factor's type.

#include "chains.cuh"

struct Factor { i64 count, stride, step, result_stride; };

// Start to copy `size` bytes, at most those of an `Item`, and fill the rest with zeros.
template <class Item> void start_copy(char* to, const char* from, int size) {
    const u32 address = u32(__cvta_generic_to_shared(to));
    if constexpr (__CUDA_ARCH__ < 800 || sizeof(Item) < 4) {
        *reinterpret_cast<Item*>(to) = size ? *reinterpret_cast<const Item*>(from) : Item{};
    } else if constexpr (sizeof(Item) == 16) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"(from), "r"(size));
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(from), "n"(int(sizeof(Item))), "r"(size));
    }
}

inline void commit_copies() {
    if constexpr (__CUDA_ARCH__ >= 800) asm volatile("cp.async.commit_group;");
}

// Wait until all but the last `Pending` groups of this thread's copies have arrived.
template <int Pending> void await_copies() {
    if constexpr (__CUDA_ARCH__ >= 800) asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

// `Source`: whether each line is contiguous in global memory; `Along`: whether it is here. `Lanes`
// elements are copied at a time, and `Pitch` bytes lie between one contiguous run and the next.
template <class Element, int Threads, int Lines, int Depth, bool Source, bool Along, int Lanes, int Pitch>
struct Panel {
    static constexpr bool along = Along;
    static constexpr int size = sizeof(Element), bytes = ((Along ? Lines : Depth) * Pitch + 15) / 16 * 16;
    static constexpr int runs = Source ? Lines : Depth, run = Source ? Depth : Lines;
    static constexpr int across = run / Lanes < Threads ? run / Lanes : Threads, down = Threads / across;
    static constexpr int to_next_run = Source == Along ? Pitch : size, to_next = Source == Along ? size : Pitch;

    // Copy from `first` on, where the factor has `lines` lines and `depth` elements of each left.
    static void fill(char* panel, const char* first, const Factor& factor, int lines, int depth) {
        const int y = threadIdx.x / across, x = threadIdx.x % across * Lanes;
        const i64 leading = Source ? factor.stride : factor.step;
        const int runs_left = (Source ? lines : depth) - y, run_left = (Source ? depth : lines) - x;
        const char* from = first + y * leading + x * size;
        char* to = panel + y * to_next_run + x * to_next;
        if (down > runs && y >= runs) return;
        if (lines >= Lines && depth >= Depth) copy<true>(to, from, leading, runs_left, run_left);
        else copy<false>(to, from, leading, runs_left, run_left);
    }

    template <bool Whole> static void copy(char* to, const char* from, i64 leading, int runs_left, int run_left) {
#pragma unroll
        for (int i = 0; i < runs; i += down, from += down * leading) {
#pragma unroll
            for (int j = 0; j < run; j += across * Lanes) {
                const int count = Whole ? Lanes : i < runs_left ? max(0, min(run_left - j, Lanes)) : 0;
                start_copy<Vector<Element, Lanes>>(to + i * to_next_run + j * to_next, from + j * size, count * size);
            }
        }
    }

    // N elements that lie side by side.
    template <int N> static Vector<Element, N> read(const char* panel, int line, int k) {
        const int offset = Along ? line * Pitch + k * size : k * Pitch + line * size;
        return *reinterpret_cast<const Vector<Element, N>*>(panel + offset);
    }
};

// Multiplies panels with fused multiply-adds. The threads are `K::down` by `K::across`, and each
// has `K::rows` by `K::columns` chains.
template <class K> struct Fused {
    using Element = typename K::Element;
    using Sum = SumOf<Element>;
    static constexpr int steps = sizeof(Element) <= 4 ? 4 : 16 / sizeof(Element);
    // A loop of more than about a thousand instructions outgrows their cache.
    static constexpr int unroll = 1024 / (K::rows * K::columns * steps * (sizeof(Chain<Sum>) > sizeof(Sum) ? 4 : 1));

    // A thread's `Count` lines. They come in groups that one load reads, and the groups of
    // neighbouring threads are neighbours, which keeps them in different banks.
    template <class Panel, int Count, int Threads> struct Lines {
        static constexpr int group = Panel::along ? 1 : Count < steps ? Count : steps;
        Sum values[Count][steps];

        static int line(int thread, int i) { return (i / group * Threads + thread) * group + i % group; }

        Lines(const char* panel, int thread, int k) {
#pragma unroll
            for (int s = 0; s < (Panel::along ? 1 : steps); ++s) {
#pragma unroll
                for (int i = 0; i < Count; i += group) {
                    constexpr int n = Panel::along ? steps : group;
                    const auto found = Panel::template read<n>(panel, line(thread, i), k + s);
#pragma unroll
                    for (int e = 0; e < n; ++e) (Panel::along ? values[i][e] : values[i + e][s]) = widen(found.lanes[e]);
                }
            }
        }
    };
    using Rows = Lines<typename K::A, K::rows, K::down>;
    using Columns = Lines<typename K::B, K::columns, K::across>;

    static constexpr int group = Columns::group, lead = 0;
    static int row(int i) { return Rows::line(threadIdx.x / K::across, i); }
    static int column(int j) { return Columns::line(threadIdx.x % K::across, j); }

    template <int From, int To> static void multiply(const char* a, const char* b, Chain<Sum> (&chains)[K::rows][K::columns]) {
#pragma unroll unroll
        for (int k = From; k < To; k += steps) {
            const Rows x(a, threadIdx.x / K::across, k);
            const Columns y(b, threadIdx.x % K::across, k);
#pragma unroll
            for (int s = 0; s < steps; ++s) {
#pragma unroll
                for (int n = 0; n < K::rows * K::columns; ++n) {
                    // Back and forth, so that each instruction shares an operand with the last.
                    const int i = n / K::columns, j = i % 2 ? K::columns - 1 - n % K::columns : n % K::columns;
                    chains[i][j].extend(x.values[i][s], y.values[j][s]);
                }
            }
        }
    }
};

// The same with Hopper's float64 tensor cores, whose instruction is four steps of each chain, in
// order. A warp is 8 by 4 threads.
template <class K> struct TensorCores {
    using Sum = typename K::Element;
    static constexpr int group = 2, warps_across = K::across / 4;
    static constexpr int lead = 4;  // steps to start before a stall, which they then fill

    static int first_row() { return threadIdx.x / 32 / warps_across * 8 * K::rows; }
    static int first_column() { return threadIdx.x / 32 % warps_across * 4 * K::columns; }
    static int row(int i) { return first_row() + 8 * i + threadIdx.x % 32 / 4; }
    static int column(int j) { return first_column() + j / 2 * 8 + threadIdx.x % 4 * 2 + j % 2; }

    template <int From, int To> static void multiply(const char* a, const char* b, Chain<Sum> (&chains)[K::rows][K::columns]) {
#pragma unroll
        for (int first = From; first < To; first += 4) {
            const int k = first + threadIdx.x % 4;
            Sum x[K::rows], y[K::columns / 2];
#pragma unroll
            for (int i = 0; i < K::rows; ++i) x[i] = K::A::template read<1>(a, row(i), k).lanes[0];
#pragma unroll
            for (int j = 0; j < K::columns / 2; ++j) {
                y[j] = K::B::template read<1>(b, first_column() + 8 * j + threadIdx.x % 32 / 4, k).lanes[0];
            }
#pragma unroll
            for (int i = 0; i < K::rows; i += 2) {
#pragma unroll
                for (int j = 0; j < K::columns; j += 2) extend(&chains[i][j], &chains[i + 1][j], x[i], x[i + 1], y[j / 2]);
            }
        }
    }

    static void extend(Chain<f64>* c, Chain<f64>* d, f64 x, f64 below, f64 y) {
        mma(c[0].sum, c[1].sum, d[0].sum, d[1].sum, x, below, y);
    }

    using Pair = Complex<f64>;
    static void extend(Chain<Pair>* c, Chain<Pair>* d, Pair x, Pair below, Pair y) {
        mma(c[0].sum.real, c[1].sum.real, d[0].sum.real, d[1].sum.real, x.real, below.real, y.real);
        mma(c[0].sum.imag, c[1].sum.imag, d[0].sum.imag, d[1].sum.imag, x.real, below.real, y.imag);
        mma(c[0].crossed.real, c[1].crossed.real, d[0].crossed.real, d[1].crossed.real, x.imag, below.imag, y.real);
        mma(c[0].crossed.imag, c[1].crossed.imag, d[0].crossed.imag, d[1].crossed.imag, x.imag, below.imag, y.imag);
    }

    static void mma(f64& c0, f64& c1, f64& c2, f64& c3, f64 a0, f64 a1, f64 b) {
        asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                     : "d"(a0), "d"(a1), "d"(b));
    }
};
