// A sweep over the columns of a matrix, and a triangular system; `plan/sweeps.py` specifies them.

#include "operands.cuh"

template <class F, int... I, class... T> typename F::Out apply_to(Indices<I...>, const T&... x) {
    typename F::In in;
    typename F::Out out;
    ((get<I>(in) = x), ...);
    F::template apply<true>(in, out);
    return out;
}

template <class F, class... T> typename F::Out outputs(const T&... x) { return apply_to<F>(Range<sizeof...(T)>{}, x...); }
template <class F, class... T> auto output(const T&... x) { return get<0>(outputs<F>(x...)); }

inline Complex<f64> add(Complex<f64> a, Complex<f64> b) { return {a.real + b.real, a.imag + b.imag}; }

// A block takes a matrix, in shared memory if it fits. Lanes take columns, and warps take rows.
template <class K> struct Sweep {
    using T = typename K::Element;
    using Index = typename K::Index;
    static constexpr u32 warps = K::threads / 32, whole_warp = ~0u;

    Slot slots[4];
    u64 rows, columns;
    i64 row_stride, column_stride;
    Axes<K::rank, 2> loops;

    struct Matrix {
        T* first;
        Index pitch, m, n;
        T& operator()(Index i, Index c) const { return first[i * pitch + c]; }
    };

    struct Candidate {
        f64 size;
        Index row;

        void meet(Candidate other) {
            if (other.size > size || (other.size == size && other.row < row)) *this = other;
        }

        void meet_warp() {
#pragma unroll
            for (int d = 16; d; d /= 2) meet({__shfl_xor_sync(whole_warp, size, d), __shfl_xor_sync(whole_warp, row, d)});
        }
    };

    static Candidate search(const Matrix& a, Index j) {
        __shared__ Candidate of_warps[warps];
        Candidate best{-1, j};
        for (Index i = j + threadIdx.x; i < a.m; i += K::threads) best.meet({output<typename K::Size>(a(i, j)), i});
        best.meet_warp();
        if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = best;
        __syncthreads();
        best = of_warps[threadIdx.x % warps];
        best.meet_warp();
        return best;
    }

    // Each lane's own sum over the rows below the diagonal. All threads call it.
    template <class Sum, class Term> static Sum sum(const Matrix& a, Index j, Term term) {
        __shared__ Sum chains[K::chains][32];
        const u32 count = min(Index(K::chains), a.m - j - 1), lane = threadIdx.x % 32;
        for (u32 s = threadIdx.x / 32; s < count; s += warps) {
            Sum chain{};
#pragma unroll 4
            for (Index i = j + 1 + s; i < a.m; i += K::chains) chain = term(chain, i);
            chains[s][lane] = chain;
        }
        __syncthreads();
        Sum total{};
        for (u32 s = 0; s < count; ++s) total = add(total, chains[s][lane]);
        return total;
    }

    // Steps 1 to 4. Gives the note.
    static T reduce_column(const Matrix& a, Index j, i64* order) {
        Candidate best{0, j};
        if constexpr (K::searches) best = search(a, j);
        const bool moves = K::exchanges && best.row != j;
        if (moves) {
            for (Index c = threadIdx.x; c < a.n; c += K::threads) swap(a(j, c), a(best.row, c));
            if (threadIdx.x == K::threads - 1) swap(order[j], order[best.row]);
            __syncthreads();
        }
        f64 total = 0;
        if constexpr (K::sums) {
            total = sum<f64>(a, j, [&](f64 chain, Index i) { return output<typename K::Square>(chain, a(i, j), best.size); });
        }
        const auto head = outputs<typename K::Diagonal>(a(j, j), best.size, total, u8(moves));
        for (Index i = j + 1 + threadIdx.x; i < a.m; i += K::threads) {
            a(i, j) = output<typename K::Divide>(a(i, j), get<1>(head), best.size);
        }
        __syncthreads();
        if (threadIdx.x == 0) a(j, j) = get<0>(head);
        return get<2>(head);
    }

    // Steps 5 to 7, for a warp's width of columns. Lanes past the end repeat the last column.
    static void update_columns(const Matrix& a, Index j, Index first, T note) {
        const Index wanted = first + threadIdx.x % 32, c = min(wanted, a.n - 1);
        const T leading = K::mirrored ? a(c, j) : a(j, c);
        T total{};
        if constexpr (K::sums) {
            total = sum<T>(a, j, [&](T chain, Index i) { return output<typename K::Dot>(chain, a(i, j), a(i, c)); });
        }
        const auto lead = outputs<typename K::Lead>(leading, total, note);
        if (wanted == c) {
            // Four rows are read before any is written, so that their loads are in flight at once.
            for (Index top = j + 1 + threadIdx.x / 32; top < a.m; top += 4 * warps) {
                T updated[4];
#pragma unroll
                for (u32 u = 0; u < 4; ++u) {
                    const Index i = top + u * warps < a.m ? top + u * warps : top;
                    updated[u] = output<typename K::Update>(a(i, c), a(i, j), get<1>(lead));
                }
#pragma unroll
                for (u32 u = 0; u < 4; ++u) {
                    if (top + u * warps < a.m) a(top + u * warps, c) = updated[u];
                }
            }
        }
        __syncthreads();
        if (wanted == c && threadIdx.x < 32) a(j, c) = get<0>(lead);
    }

    template <class X> static void swap(X& first, X& second) {
        const X held = first;
        first = second;
        second = held;
    }

    void run() const {
        extern __shared__ Vector<u8, 16> shared[];
        const Index m = rows, n = columns, steps = min(m, n), number = blockIdx.x;
        const auto place = loops.locate(Place<i64, 2>{}, number);
        const char* source = slots[0].pointer + place.offsets[0];
        const Matrix result{reinterpret_cast<T*>(slots[1].pointer + place.offsets[1]), n, m, n};
        T* notes = reinterpret_cast<T*>(slots[2].pointer) + number * steps;
        i64* order = reinterpret_cast<i64*>(slots[3].pointer) + number * m;
        // With an odd pitch, a column's elements are in different banks.
        const bool fits = rows * (columns | 1) * sizeof(T) <= K::room;
        const Matrix a = fits ? Matrix{reinterpret_cast<T*>(shared), n | 1, m, n} : result;

        for (Index e = threadIdx.x; e < m * n; e += K::threads) {
            a(e / n, e % n) = *reinterpret_cast<const T*>(source + i64(e / n) * row_stride + i64(e % n) * column_stride);
        }
        for (Index i = threadIdx.x; i < m; i += K::threads) order[i] = i;
        __syncthreads();
        for (Index j = 0; j < steps; ++j) {
            const T note = reduce_column(a, j, order);
            if (threadIdx.x == 0) notes[j] = note;
            for (Index first = j + 1; first < n; first += 32) update_columns(a, j, first, note);
        }
        __syncthreads();
        for (Index e = threadIdx.x; fits && e < m * n; e += K::threads) result.first[e] = a(e / n, e % n);
    }
};

// A thread takes one right-hand side.
template <class K> struct Substitution {
    using T = typename K::Element;
    using Index = typename K::Index;
    using Offset = typename K::Offset;

    Slot slots[3];
    i64 origins[3], rows[3];
    i64 across;  // along a row of the triangle
    u64 n, items;
    Axes<K::rank, 3> loops;

    void run() const {
        const Index item = Index(blockIdx.x) * K::threads + threadIdx.x;
        if (item >= items) return;
        const auto first = loops.locate(Place<Offset, 3>{}.moved(1, origins), item);
        T x[K::longest];
        for (u32 i = 0; i < u32(n); ++i) {
            const auto place = first.moved(i, rows);
            const auto at = [&](int operand, u32 j) -> T& {
                return *reinterpret_cast<T*>(slots[operand].pointer + (place.offsets[operand] + Offset(j) * Offset(across)));
            };
            T y = at(1, 0);
#pragma unroll 8
            for (u32 j = 0; j < i; ++j) y = output<typename K::Update>(y, at(0, j), x[j]);
            at(2, 0) = x[i] = output<typename K::Finish>(y, at(0, i));
        }
    }
};
