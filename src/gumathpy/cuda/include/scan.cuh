// The two loops of a scan, in the order that `plan/passes.py` defines.
// Values flow only to later leaves, so what is computed past the end is harmless.

#include "reducing.cuh"

template <class K, class State, int N> void join_to_all(const State& earlier, State (&states)[N]) {
#pragma unroll
    for (int i = 0; i < N; ++i) states[i] = Reducing<K>::join(earlier, states[i]);
}

// Fill `stack` with the totals of the aligned blocks of pieces before this one.
template <int N, class K, class Stack> void resume(const Reducing<K>& call, const typename Reducing<K>::Where& where, Stack& stack) {
    if constexpr (K::resumes) {
        auto before = Reducing<K>::piece(where);
        stack.height = __popcll(before);
#pragma unroll 1
        for (int level = stack.height - 1; before; before &= before - 1, --level) {
            K::Totals::template load<N>(stack.totals[level], call.slots, where.moved(before - 1, call.piece_strides), call.steps);
        }
    }
}

// Scan the leaves that a block holds. If they are all of one task, returns their total.
template <class K, class State> State scan_in_block(State (&states)[K::unroll][K::lanes], State (&warp_totals)[warp_size]) {
    constexpr int warps = K::threads / warp_size;
    static_assert(warps * K::unroll == warp_size, "each warp holds the totals of all, one to a lane");
    const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
#pragma unroll
    for (int u = 0; u < K::unroll; ++u) {
        Reducing<K>::scan(states[u]);
#pragma unroll
        for (int half = 1; half < K::group && half < warp_size; half *= 2) {
            const State earlier = state_of_lane(states[u][K::lanes - 1], (lane & -half) - 1);
            if (lane & half) join_to_all<K>(earlier, states[u]);
        }
        if (K::group > warp_size && lane == warp_size - 1) warp_totals[u * warps + warp] = states[u][K::lanes - 1];
    }
    if constexpr (K::group <= warp_size) return State{};
    __syncthreads();
    State total = warp_totals[lane];
#pragma unroll
    for (int half = 1; half < K::group / warp_size; half *= 2) {
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const int own = u * warps + warp;
            if (own & half) join_to_all<K>(state_of_lane(total, own ^ half), states[u]);
        }
        total = Reducing<K>::join(state_of_lane(total, lane & ~half), state_of_lane(total, lane | half));
    }
    return total;
}

// Neighbouring threads take neighbouring leaves. A piece longer than a block holds takes turns.
template <class K> void scan_rows(const Reducing<K>& call) {
    using R = Reducing<K>;
    using Index = typename R::Index;
    using State = typename R::State;
    constexpr Index held = K::group * K::lanes;
    __shared__ State warp_totals[2][warp_size];  // turns alternate, so one barrier a turn is enough

    typename R::Where where[K::unroll];
#pragma unroll
    for (int u = 0; u < K::unroll; ++u) where[u] = call.locate(R::seat(u, threadIdx.x).task);
    typename R::template Stack<1> stack;
    resume<1>(call, where[0], stack);
    const Index begin = K::depth > 1 ? R::piece(where[0]) * Index(call.span) : 0;
    const Index end = K::depth > 1 ? least(begin + Index(call.span), Index(call.length)) : 1;

#pragma unroll 1
    for (Index start = begin; start < end; start += held) {
        typename R::Elements elements[K::unroll][K::lanes];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) call.load_along(elements[u], where[u], start + R::seat(u, threadIdx.x).first);
        State states[K::unroll][K::lanes];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) states[u][i] = R::leaf(elements[u][i], 0);
        }
        State total[1] = {scan_in_block<K>(states, warp_totals[start / held % 2])};
        if constexpr (K::depth > 1) {
#pragma unroll 1
            for (int level = stack.height - 1; level >= 0; --level) {
                const State earlier = stack.totals[level][0];
#pragma unroll
                for (int u = 0; u < K::unroll; ++u) join_to_all<K>(earlier, states[u]);
            }
            stack.push(total, start / held);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const auto seat = R::seat(u, threadIdx.x);
            constexpr int together = K::whole ? K::lanes : 1;
#pragma unroll
            for (int i = 0; i < K::lanes; i += together) {
                const Index number = start + seat.first + i;
                if (seat.task < Index(call.tasks) && (!K::ragged || number < Index(call.length))) {
                    call.template finish<together>(states[u] + i, call.reduced.locate(where[u], number));
                }
            }
        }
    }
}

// Each thread scans one piece of K::lanes neighbouring scans.
template <class K> void scan_columns(const Reducing<K>& call) {
    using R = Reducing<K>;
    using Index = typename R::Index;
    using State = typename R::State;
    const Index task = Index(blockIdx.x) * K::threads + threadIdx.x;
    if (task >= call.tasks) return;
    const auto where = call.locate(task);
    typename R::template Stack<K::lanes> stack;
    resume<K::lanes>(call, where, stack);
    const Index start = R::piece(where) * Index(call.span);
    const Index stop = least(start + Index(call.span), Index(call.length));

#pragma unroll 1
    for (Index first = start; first < stop; first += K::unroll) {
        State states[K::lanes][K::unroll], totals[K::lanes];
        call.leaves_across(states, where, first, stop);
#pragma unroll
        for (int i = 0; i < K::lanes; ++i) {
            Reducing<K>::scan(states[i]);
            totals[i] = states[i][K::unroll - 1];
        }
        if constexpr (K::depth > 1) {
#pragma unroll 1
            for (int level = stack.height - 1; level >= 0; --level) {
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) join_to_all<K>(State(stack.totals[level][i]), states[i]);
            }
            stack.push(totals, first / K::unroll);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            State row[K::lanes];
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) row[i] = states[i][u];
            if (!K::ragged || first + u < stop) call.template finish<K::lanes>(row, call.reduced.locate(where, first + u));
        }
    }
}
