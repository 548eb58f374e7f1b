// The tree that `expr/reducer.py` defines, within a thread and within a warp.

#include "operands.cuh"

constexpr int warp_size = 32;
constexpr u32 whole_warp = 0xffffffff;

template <class T> T least(T a, T b) { return a < b ? a : b; }

template <class T> T from_lane(T value, int lane) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (u32& word : words) word = __shfl_sync(whole_warp, word, lane);
    memcpy(&value, words, sizeof(T));
    return value;
}

// The state that another lane of the warp holds.
template <int... I, class... T> auto state_of_lane(Fields<Indices<I...>, T...> state, int lane) {
    ((get<I>(state) = from_lane(get<I>(state), lane)), ...);
    return state;
}

// With `Long`, a join is a call, not a copy of `Combine` in each of the many places that use it.
template <class Combine, bool Long> struct Joining {
    using State = typename Combine::Out;

    static State join_here(const State& earlier, const State& later) {
        typename Combine::In both;
        copy_fields<0>(both, earlier);
        copy_fields<field_count<State>>(both, later);
        State state;
        Combine::template apply<true>(both, state);
        return state;
    }
    __noinline__ static State join_by_call(State earlier, State later) { return join_here(earlier, later); }
    static State join(const State& earlier, const State& later) {
        if constexpr (Long) return join_by_call(earlier, later);
        else return join_here(earlier, later);
    }

    // The tree over the first `valid` of N states, which are a multiple of `Grain`.
    template <int Grain = 1, int N, class Count> static State tree(State (&states)[N], Count valid) {
#pragma unroll
        for (int half = 1; half < N; half *= 2) {
#pragma unroll
            for (int i = 0; i < N; i += 2 * half) {
                if (half < Grain || i + half < valid) states[i] = join(states[i], states[i + half]);
            }
        }
        return states[0];
    }

    // Each of N states becomes the tree of those up to it.
    template <int N> static void scan(State (&states)[N]) {
#pragma unroll
        for (int half = 1; half < N; half *= 2) {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                if (i & half) states[i] = join(states[(i & -half) - 1], states[i]);
            }
        }
    }

    // The tree over runs of `Run` lanes, of `each` leaves a lane. A run's first lane gets it.
    // `valid` counts the leaves from this lane's first to the end.
    template <int Run, bool Ragged, class Count> static State join_lanes(State state, int each, Count valid) {
#pragma unroll
        for (int half = 1; half < Run; half *= 2) {
            const State later = state_of_lane(state, threadIdx.x + half);
            if (!Ragged || half * each < valid) state = join(state, later);
        }
        return state;
    }
};
