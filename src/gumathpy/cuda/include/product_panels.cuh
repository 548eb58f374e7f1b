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
// In place of padding, a `Twist` permutes the bytes of each 128, in a way that repeats every four runs.
template <class Element, int Threads, int Lines, int Depth, bool Source, bool Along, int Lanes, int Pitch, int Twist>
struct Panel {
    static constexpr bool along = Along;
    static constexpr int size = sizeof(Element), bytes = ((Along ? Lines : Depth) * Pitch + 15) / 16 * 16;
    static constexpr int runs = Source ? Lines : Depth, run = Source ? Depth : Lines;
    static constexpr int across = run / Lanes < Threads ? run / Lanes : Threads, down = Threads / across;

    static u32 offset(u32 run, u32 index) { return run * Pitch + (index * size ^ run * Twist % 128); }

    // Copy from `first` on, where the factor has `lines` lines and `depth` elements of each left.
    static void fill(char* panel, const char* first, const Factor& factor, int lines, int depth) {
        const int y = threadIdx.x % Threads / across, x = threadIdx.x % across * Lanes;
        const i64 leading = Source ? factor.stride : factor.step;
        const int runs_left = (Source ? lines : depth) - y, run_left = (Source ? depth : lines) - x;
        const char* from = first + y * leading + x * size;
        if (down > runs && y >= runs) return;
        if (lines >= Lines && depth >= Depth) copy<true>(panel, y, x, from, leading, runs_left, run_left);
        else copy<false>(panel, y, x, from, leading, runs_left, run_left);
    }

    template <bool Whole> static void copy(char* panel, int y, int x, const char* from, i64 leading, int runs_left, int run_left) {
#pragma unroll
        for (int i = 0; i < runs; i += down, from += down * leading) {
#pragma unroll
            for (int j = 0; j < run; j += across * Lanes) {
                const int count = Whole ? Lanes : i < runs_left ? max(0, min(run_left - j, Lanes)) : 0;
                char* to = panel + (Source == Along ? offset(y + i % 4, x) + (i - i % 4) * Pitch + j * size : offset(x + j, y + i));
                start_copy<Vector<Element, Lanes>>(to, from + j * size, count * size);
            }
        }
    }

    // N elements that lie side by side.
    template <int N> static Vector<Element, N> read(const char* panel, int line, int k) {
        return *reinterpret_cast<const Vector<Element, N>*>(panel + (Along ? offset(line, k) : offset(k, line)));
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

    static constexpr int group = Columns::group;
    static int row(int i) { return Rows::line(threadIdx.x / K::across, i); }
    static int column(int j) { return Columns::line(threadIdx.x % K::across, j); }

    static void multiply(const char* a, const char* b, Chain<Sum> (&chains)[K::rows][K::columns]) {
#pragma unroll unroll
        for (int k = 0; k < K::depth; k += steps) {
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

// The same with Hopper's float64 tensor cores, whose instruction is four or eight steps of each
// chain, in order. A warp is 8 by 4 threads.
template <class K> struct TensorCores {
    using Sum = typename K::Element;
    static constexpr int group = 2, warps_across = K::across / 4;
    static constexpr int N = K::copiers ? 2 : 1;  // of a thread's steps to an instruction

    static int first_row() { return threadIdx.x / 32 / warps_across * 8 * K::rows; }
    static int first_column() { return threadIdx.x / 32 % warps_across * 4 * K::columns; }
    static int row(int i) { return first_row() + 8 * i + threadIdx.x % 32 / 4; }
    static int column(int j) { return first_column() + j / 2 * 8 + threadIdx.x % 4 * 2 + j % 2; }

    static void multiply(const char* a, const char* b, Chain<Sum> (&chains)[K::rows][K::columns]) {
#pragma unroll
        for (int first = 0; first < K::depth; first += 4 * N) {
            Sum x[K::rows][N], y[K::columns / 2][N];
#pragma unroll
            for (int s = 0; s < N; ++s) {
#pragma unroll
                for (int i = 0; i < K::rows; ++i) x[i][s] = read<typename K::A>(a, first_row(), 8 * i, first + 4 * s);
#pragma unroll
                for (int j = 0; j < K::columns / 2; ++j) y[j][s] = read<typename K::B>(b, first_column(), 8 * j, first + 4 * s);
            }
#pragma unroll
            for (int i = 0; i < K::rows; i += 2) {
#pragma unroll
                for (int j = 0; j < K::columns; j += 2) extend(&chains[i][j], &chains[i + 1][j], x[i], x[i + 1], y[j / 2]);
            }
        }
    }

    // This thread's element of eight lines by four steps. What is constant stays out of the twist.
    template <class Panel> static Sum read(const char* panel, int first, int line, int k) {
        constexpr int period = 128 / sizeof(Sum);
        const int far_line = Panel::along ? line : line / period * period, far_k = Panel::along ? k / period * period : k;
        const char* corner = panel + (Panel::along ? Panel::offset(far_line, far_k) : Panel::offset(far_k, far_line));
        return Panel::template read<1>(corner, first + line - far_line + threadIdx.x % 32 / 4, k - far_k + threadIdx.x % 4).lanes[0];
    }

    static void extend(Chain<f64>* c, Chain<f64>* d, const f64* x, const f64* below, const f64* y) {
        mma<1>(c[0].sum, c[1].sum, d[0].sum, d[1].sum, x, below, y);
    }

    using Pair = Complex<f64>;
    static void extend(Chain<Pair>* c, Chain<Pair>* d, const Pair* x, const Pair* below, const Pair* y) {
        mma<2>(c[0].sum.real, c[1].sum.real, d[0].sum.real, d[1].sum.real, &x->real, &below->real, &y->real);
        mma<2>(c[0].sum.imag, c[1].sum.imag, d[0].sum.imag, d[1].sum.imag, &x->real, &below->real, &y->imag);
        mma<2>(c[0].crossed.real, c[1].crossed.real, d[0].crossed.real, d[1].crossed.real, &x->imag, &below->imag, &y->real);
        mma<2>(c[0].crossed.imag, c[1].crossed.imag, d[0].crossed.imag, d[1].crossed.imag, &x->imag, &below->imag, &y->imag);
    }

    // A thread's steps are `S` apart in each operand.
    template <int S> static void mma(f64& c0, f64& c1, f64& c2, f64& c3, const f64* x, const f64* below, const f64* y) {
        if constexpr (N == 1) {
            asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                         : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                         : "d"(x[0]), "d"(below[0]), "d"(y[0]));
        } else {
            asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                         : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                         : "d"(x[0]), "d"(below[0]), "d"(x[S]), "d"(below[S]), "d"(y[0]), "d"(y[S]));
        }
    }
};
