// A sweep over the columns of a matrix, and a triangular system; `plan/sweeps.py` specifies them.

#include "barriers.cuh"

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

inline f64 from_lane(f64 x, u32 lane) { return __shfl_sync(~0u, x, lane); }
inline Complex<f64> from_lane(Complex<f64> x, u32 lane) { return {from_lane(x.real, lane), from_lane(x.imag, lane)}; }

inline u32 largest_in_warp(u32 x) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, x);
#else
    for (int d = 16; d; d /= 2) x = max(x, __shfl_xor_sync(~0u, x, d));
    return x;
#endif
}

inline u64 largest_in_warp(u64 x) {
    const u32 high = largest_in_warp(u32(x >> 32));
    return u64(high) << 32 | largest_in_warp(x >> 32 == high ? u32(x) : 0);
}

// Rounds in which each block of a cluster tells something to all of them. In a cluster of several,
// every block must send in each round, and pass a `__syncthreads` in at least one of any two.
template <int Blocks> struct Broadcast {
    Barrier* barriers;  // two, in turn, as a block may be a round ahead
    u32 round = 0;

    // Start and finish with this.
    void meet() const {
        if constexpr (Blocks > 1) asm volatile("barrier.cluster.arrive;\n barrier.cluster.wait;" ::: "memory");
        else __syncthreads();
    }

    template <class X> void send(X& place, X x) const {
        if constexpr (Blocks == 1) {
            place = x;
        } else {
            u64 words[sizeof(X) / 8];
            memcpy(words, &x, sizeof(X));
#pragma unroll
            for (u32 i = 0; i < Blocks * sizeof(X) / 8; ++i) {
                barriers[round % 2].send(i % Blocks, reinterpret_cast<u64*>(&place) + i / Blocks, words[i / Blocks]);
            }
        }
    }

    // All threads call it, with the bytes that all blocks together have sent.
    void receive(u32 bytes) {
        if constexpr (Blocks == 1) {
            __syncthreads();
        } else {
            if (threadIdx.x == 0) barriers[round % 2].arrive_expecting(bytes);
            barriers[round % 2].wait(round / 2 % 2);
            ++round;
        }
    }
};

// A block takes a matrix, in shared memory if it fits. Lanes take columns, and warps take rows.
//
// A tall panel may be cut into `parts`. Each block then has a copy of the square at the top, and the
// rows below it are dealt out in turn, so that a chain of a sum stays in one block. If there is a
// search or a sum, the blocks are a cluster.
template <class K> struct Sweep {
    using T = typename K::Element;
    using Index = typename K::Index;
    using Cluster = Broadcast<K::cluster>;
    static constexpr u32 warps = K::threads / 32;

    Slot slots[4];
    u64 rows, columns, parts;
    i64 row_stride, column_stride, result_stride;
    Axes<K::rank, 3> loops;

    struct Matrix {
        T* first;
        Index pitch, m, n, part, parts;
        T& operator()(Index i, Index c) const { return first[i * pitch + c]; }
        Index in_whole(Index i) const { return i < n ? i : n + (i - n) * parts + part; }
    };

    struct Candidate {
        f64 size;  // never negative, so its bits are in the same order
        Index row;

        Candidate best_in_warp() const {
            const u64 ours = __double_as_longlong(size), most = largest_in_warp(ours);
            return {__longlong_as_double(most), ~largest_in_warp(ours == most ? ~row : Index(0))};
        }
    };

    static Candidate search(const Matrix& a, Index j) {
        __shared__ Candidate of_warps[warps];
        Candidate best{0, j};
        for (Index i = j + threadIdx.x; i < a.m; i += K::threads) {
            const f64 size = output<typename K::Size>(a(i, j));
            if (size > best.size) best = {size, i};
        }
        best = best.best_in_warp();
        if (warps == 1) return __syncwarp(), best;
        if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = best;
        __syncthreads();
        return of_warps[threadIdx.x % warps].best_in_warp();
    }

    static void exchange(const Matrix& a, Index j, Candidate best) {
        if (best.row == j) return;
        for (Index c = threadIdx.x; c < a.n; c += K::threads) swap(a(j, c), a(best.row, c));
        __syncthreads();
    }

    // Each block offers its best row to all of them. Gives the winner, numbered as in the whole.
    static Candidate agree(const Matrix& a, Index j, Candidate ours, Cluster& cluster) {
        __shared__ Candidate candidates[2][K::cluster];
        __shared__ T offered[2][K::cluster][K::exchanges ? 32 : 1];
        const u32 c = threadIdx.x, width = K::exchanges ? a.n : 0;
        if (c < width) cluster.send(offered[j % 2][a.part][c], a(ours.row, c));
        if (c == 32) cluster.send(candidates[j % 2][a.part], {ours.size, a.in_whole(ours.row)});
        cluster.receive(K::cluster * (sizeof(Candidate) + width * sizeof(T)));
        const Candidate one = candidates[j % 2][c % K::cluster], best = one.best_in_warp();
        if constexpr (K::exchanges) {
            const u32 winner = __ffs(__ballot_sync(~0u, one.row == best.row)) - 1;
            if (c < width) {
                if (best.row == a.in_whole(ours.row)) a(ours.row, c) = a(j, c);
                a(j, c) = offered[j % 2][winner][c];
            }
            __syncthreads();
        }
        return best;
    }

    // Every `step`th row from `i` on, N or a power of two fewer at a time. A batch has no branch, so
    // its loads are in flight at once.
    template <u32 N, class Visit> static void in_batches(Index i, Index end, u32 step, Visit visit) {
#pragma unroll 1
        for (; i + (N - 1) * step < end; i += N * step) {
            Index batch[N];
#pragma unroll
            for (u32 u = 0; u < N; ++u) batch[u] = i + u * step;
            visit(batch);
        }
        if constexpr (N > 1) in_batches<N / 2>(i, end, step, visit);
    }

    // Sums over the rows below the diagonal, one for each of the first `width` of `Lanes` threads.
    // All threads call it, and those that `want` their lane's sum get it.
    template <class Sum, u32 Lanes, class Term>
    static Sum sum(const Matrix& a, Index j, u32 width, bool wants, Cluster& cluster, Term term) {
        __shared__ Sum chains[K::chains][Lanes];
        const u32 count = K::cluster > 1 ? K::chains : min(Index(K::chains), a.m - j - 1), lane = threadIdx.x % Lanes;
        const u32 first = (a.part + a.n - j - 1) % K::cluster + threadIdx.x / Lanes * K::cluster;
        for (u32 s = first; s < count && lane < width; s += K::threads / Lanes * K::cluster) {
            Sum chain{};
            Index i = j + 1 + s;
            if constexpr (K::cluster > 1) {
                if (i < a.n) chain = term(chain, i), i += K::chains;
                i = a.n + (i - a.n) / K::cluster;
            }
            in_batches<8>(i, a.m, K::chains / K::cluster, [&](const auto& batch) {
#pragma unroll
                for (const Index row : batch) chain = term(chain, row);
            });
            cluster.send(chains[s][lane], chain);
        }
        cluster.receive(count * width * sizeof(Sum));
        Sum total{};
        if (!wants) return total;
#pragma unroll 8
        for (u32 s = 0; s < count; ++s) total = add(total, chains[s][lane]);
        return total;
    }

    // Steps 1 to 6. Gives the note to the first thread.
    static T reduce_column(const Matrix& a, Index j, Index* pivot_rows, T* leads, Cluster& cluster) {
        Candidate best{0, j};
        if constexpr (K::searches) best = search(a, j);
        if constexpr (K::cluster > 1) best = agree(a, j, best, cluster);
        else if constexpr (K::exchanges) exchange(a, j, best);
        if (K::exchanges && threadIdx.x == 0) pivot_rows[j] = best.row;

        const Index own = j + 1 + threadIdx.x;
        const bool works = threadIdx.x < 32 || own < max(a.m, a.n);
        f64 squares = 0;
        if constexpr (K::sums) {
            const auto term = [&](f64 chain, Index i) { return output<typename K::Square>(chain, a(i, j), best.size); };
            squares = sum<f64, 1>(a, j, 1, works, cluster, term);
        }
        typename K::Diagonal::Out head{};
        if (works) head = outputs<typename K::Diagonal>(a(j, j), best.size, squares, u8(K::exchanges && best.row != j));
        for (Index i = own; i < a.m; i += K::threads) a(i, j) = output<typename K::Divide>(a(i, j), get<1>(head), best.size);

        // If it is mirrored, a thread reads what it has just divided.
        const auto find_lead = [&](Index c, T total) {
            const auto lead = outputs<typename K::Lead>(K::mirrored ? a(c, j) : a(j, c), total, get<2>(head));
            a(j, c) = get<0>(lead);
            leads[c] = get<1>(lead);
        };
        if constexpr (K::sums) {
            for (Index first = j + 1; first < a.n; first += 32) {
                __syncthreads();
                const Index c = first + threadIdx.x % 32;
                const bool wants = threadIdx.x < 32 && c < a.n;
                const auto term = [&](T chain, Index i) { return output<typename K::Dot>(chain, a(i, j), a(i, c)); };
                const T total = sum<T, 32>(a, j, min(a.n - first, Index(32)), wants, cluster, term);
                if (wants) find_lead(c, total);
            }
        } else {
            for (Index c = own; c < a.n; c += K::threads) find_lead(c, T{});
        }
        __syncthreads();
        if (threadIdx.x == 0) a(j, j) = get<0>(head);
        return get<2>(head);
    }

    // Step 7. If it is mirrored, nothing reads what is above the diagonal.
    static void update_columns(const Matrix& a, Index j, const T* leads) {
        for (Index c = j + 1 + threadIdx.x % 32; c < a.n; c += 32) {
            const T lead = leads[c];
            const Index top = K::mirrored ? c - threadIdx.x % 32 : j + 1;
            in_batches<4>(top + threadIdx.x / 32, a.m, warps, [&](const auto& batch) {
                constexpr u32 count = sizeof(batch) / sizeof(Index);
                T updated[count];
#pragma unroll
                for (u32 u = 0; u < count; ++u) updated[u] = output<typename K::Update>(a(batch[u], c), a(batch[u], j), lead);
#pragma unroll
                for (u32 u = 0; u < count; ++u) a(batch[u], c) = updated[u];
            });
        }
        __syncthreads();
    }

    static void swap(T& first, T& second) {
        const T held = first;
        first = second;
        second = held;
    }

    void run() const {
        extern __shared__ Vector<u8, 16> shared[];
        __shared__ Index pivot_rows[K::longest];
        __shared__ T leads[K::longest];
        __shared__ Barrier barriers[2];
        const Index n = columns, steps = min(Index(rows), n), number = blockIdx.x / u32(parts), part = blockIdx.x % u32(parts);
        const Index m = steps + (Index(rows) - steps + Index(parts) - 1 - part) / Index(parts);
        const auto place = loops.locate(Place<i64, 3>{}, number);
        const char* source = slots[0].pointer + place.offsets[0];
        const Matrix result{reinterpret_cast<T*>(slots[1].pointer + place.offsets[1]), Index(result_stride / sizeof(T)), m, n, 0, 1};
        T* notes = reinterpret_cast<T*>(slots[2].pointer + place.offsets[2]);
        i64* order = reinterpret_cast<i64*>(slots[3].pointer) + number * rows;
        // With an odd pitch, a column's elements are in different banks.
        const Matrix a = K::room ? Matrix{reinterpret_cast<T*>(shared), K::pitch ? K::pitch : n | 1, m, n, part, Index(parts)} : result;

#pragma unroll 4
        for (Index e = threadIdx.x; e < m * n; e += K::threads) {
            a(e / n, e % n) = *reinterpret_cast<const T*>(source + i64(a.in_whole(e / n)) * row_stride + i64(e % n) * column_stride);
        }
        if constexpr (K::cluster > 1) {
            if (threadIdx.x < 2) barriers[threadIdx.x].start(1);
        }
        Cluster cluster{barriers};
        cluster.meet();
        for (Index j = 0; j < steps; ++j) {
            const T note = reduce_column(a, j, pivot_rows, leads, cluster);
            if (threadIdx.x == 0 && part == 0) notes[j] = note;
            update_columns(a, j, leads);
        }
        cluster.meet();
        const Index top = part ? n : 0;
        for (Index e = top * n + threadIdx.x; K::room && e < m * n; e += K::threads) result(a.in_whole(e / n), e % n) = a(e / n, e % n);
        for (Index i = top + threadIdx.x; i < m; i += K::threads) {
            Index row = a.in_whole(i);
            for (Index j = K::exchanges ? steps : 0; j--;) row = row == j ? pivot_rows[j] : row == pivot_rows[j] ? j : row;
            order[a.in_whole(i)] = row;
        }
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

// For few right-hand sides. A warp takes one, and each lane a row in every 32. The block's warps have
// the same triangle, which passes through shared memory in squares of 32.
template <class K> struct SubstitutionByWarps {
    using T = typename K::Element;
    static constexpr u32 warps = K::threads / 32;

    Slot slots[3];
    i64 origins[3], rows[3], columns[3];
    u64 n, count;
    Axes<K::rank, 3> loops;

    void run() const {
        __shared__ T square[32][33], known[warps][K::longest];
        const u32 lane = threadIdx.x % 32, warp = threadIdx.x / 32, blocks = (u32(count) + warps - 1) / warps;
        const u32 column = blockIdx.x % blocks * warps + warp;
        const auto first = loops.locate(Place<i64, 3>{}.moved(1, origins), blockIdx.x / blocks);
        const auto at = [&](int operand, u32 i, u32 j) -> T& {
            return *reinterpret_cast<T*>(slots[operand].pointer + first.offsets[operand] + i * rows[operand] + j * columns[operand]);
        };
        const u32 last = u32(n) - 1;
        const bool works = column < count;
        T* x = known[warp];
        for (u32 top = 0; top <= last; top += 32) {
            T y = works ? at(1, min(top + lane, last), column) : T{};
            for (u32 left = 0; left <= top; left += 32) {
                T fetched[32 / warps];
#pragma unroll
                for (u32 i = 0; i < 32 / warps; ++i) fetched[i] = at(0, min(top + i * warps + warp, last), min(left + lane, last));
                __syncthreads();
#pragma unroll
                for (u32 i = 0; i < 32 / warps; ++i) square[i * warps + warp][lane] = fetched[i];
                __syncthreads();
#pragma unroll 8
                for (u32 j = 0; works && left < top && j < 32; ++j) y = output<typename K::Update>(y, square[lane][j], x[left + j]);
            }
            if (!works) continue;
#pragma unroll 4
            for (u32 j = 0; j <= min(last - top, 31u); ++j) {
                const T found = output<typename K::Finish>(from_lane(y, j), square[j][j]);
                if (lane == j) x[top + j] = found;
                y = output<typename K::Update>(y, square[lane][j], found);
            }
            if (top + lane <= last) at(2, top + lane, column) = x[top + lane];
        }
    }
};
