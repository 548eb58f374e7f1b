// The two loops of a reduction. Each reduces pieces; `plan/passes.py` joins those in further passes.

#include "reducing.cuh"

// Neighbouring threads take neighbouring leaves of one reduction: from one thread to a block.
template <class K> void reduce_rows(const Reducing<K>& call) {
    using R = Reducing<K>;
    using Offset = typename R::Offset;
    constexpr int warps = K::threads / warp_size;
    static_assert(warps * K::unroll == warp_size, "one warp joins the totals of all");
    __shared__ typename R::State warp_totals[warp_size];

    typename R::Where where[K::unroll];
    typename R::Index first[K::unroll];
    typename R::Elements elements[K::unroll][K::lanes];
#pragma unroll
    for (int u = 0; u < K::unroll; ++u) {
        const auto seat = R::seat(u, threadIdx.x);
        where[u] = call.locate(seat.task);
        first[u] = R::piece(where[u]) * (K::group * K::lanes) + seat.first;
        call.load_along(elements[u], where[u], first[u]);
    }
    typename R::State totals[K::unroll];
#pragma unroll
    for (int u = 0; u < K::unroll; ++u) {
        const Offset valid = Offset(call.length) - Offset(first[u]);
        typename R::State leaves[K::lanes];
#pragma unroll
        for (int i = 0; i < K::lanes; ++i) leaves[i] = R::leaf(elements[u][i], first[u] + i);
        constexpr int run = K::group < warp_size ? K::group : warp_size;
        totals[u] = R::template join_lanes<run, K::ragged>(R::tree(leaves, K::whole ? K::lanes : valid), K::lanes, valid);
    }
#pragma unroll
    for (int u = 0; u < K::unroll; ++u) {
        const auto seat = R::seat(u, threadIdx.x);
        if constexpr (K::group > warp_size) {
            if (threadIdx.x % warp_size == 0) warp_totals[u * warps + threadIdx.x / warp_size] = totals[u];
        } else if (seat.first == 0 && seat.task < call.tasks) {
            call.template finish<1>(totals + u, where[u]);
        }
    }
    if constexpr (K::group > warp_size) {
        __syncthreads();
        if (threadIdx.x >= warp_size) return;
        const auto seat = R::seat(threadIdx.x / warps, threadIdx.x % warps * warp_size);
        const auto here = call.locate(seat.task);
        const Offset valid = Offset(call.length) - Offset(R::piece(here) * (K::group * K::lanes) + seat.first);
        const auto total = R::template join_lanes<K::group / warp_size, K::ragged>(warp_totals[threadIdx.x], warp_size * K::lanes, valid);
        if (seat.first == 0 && seat.task < call.tasks) call.template finish<1>(&total, here);
    }
}

// Neighbouring threads take neighbouring reductions, K::lanes each. K::group threads, a stride
// apart in the block, share the leaves of a piece.
template <class K> void reduce_columns(const Reducing<K>& call) {
    using R = Reducing<K>;
    using Index = typename R::Index;
    constexpr int width = K::threads / K::group;
    const Index task = Index(blockIdx.x) * width + threadIdx.x % width;
    const u32 rank = threadIdx.x / width;
    const auto where = call.locate(task);

    const Index share = Index(call.span) / K::group;
    Index start = R::piece(where) * Index(call.span);
    Index end = least(start + Index(call.span), Index(call.length));
    start += rank * share;
    const Index stop = least(start + share, end);

    typename R::State totals[K::lanes] = {};
    typename R::template Stack<K::lanes> stack;
#pragma unroll 1
    for (Index first = start; first < stop; first += K::unroll) {
        typename R::State leaves[K::lanes][K::unroll];
        call.leaves_across(leaves, where, first, stop);
#pragma unroll
        for (int i = 0; i < K::lanes; ++i) totals[i] = R::tree(leaves[i], K::ragged ? stop - first : K::unroll);
        if (K::depth == 1 || first + K::unroll >= stop) break;
        stack.push(totals, (first - start) / K::unroll);
    }
    if (K::depth > 1) stack.absorb(totals, stack.height);

    if constexpr (K::group > 1) {
        __shared__ typename R::State handed[K::lanes][K::threads];
#pragma unroll 1
        for (u32 half = 1; half < K::group; half *= 2) {
            const u32 role = rank & (2 * half - 1);
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) {
                if (role == half) handed[i][threadIdx.x] = totals[i];
            }
            __syncthreads();
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) {
                if (role == 0 && start + half * share < end) totals[i] = R::join(totals[i], handed[i][threadIdx.x + half * width]);
            }
        }
    }
    if (rank == 0 && task < call.tasks) call.template finish<K::lanes>(totals, where);
}
