// What reductions and scans share: their parameter, their loads and their stack of totals.

#include "joining.cuh"

template <class K> struct Reducing : K::Join {
    using Index = typename K::Index;
    using Offset = typename K::Offset;
    using Elements = typename K::Leaf::In;
    using State = typename K::Leaf::Out;
    using Results = typename K::Finish::Out;
    // After the operands' offsets comes the number of the piece.
    using Where = Place<Offset, K::count + 1>;

    Slot slots[K::slots];
    i64 steps[K::count + 1];          // between the elements that a thread loads as one
    i64 piece_strides[K::count + 1];  // for a scan's totals
    u64 tasks;                        // trips through `outer`, which takes in the pieces
    u64 length;
    u64 span;
    Axes<K::outer_rank, K::count + 1, typename K::SameOuter> outer;
    Axes<K::rank, K::count + 1, typename K::SameReduced> reduced;

    // A task past the end repeats the last one, and stores nothing.
    Where locate(Index task) const { return outer.locate(Where{}, least(task, Index(tasks) - 1)); }
    static Index piece(const Where& where) { return Index(where.offsets[K::count]); }

    static State leaf(Elements elements, Index number) {
        if constexpr (K::indexed) get<K::input_count>(elements) = number;
        State state;
        K::Leaf::template apply<true>(elements, state);
        return state;
    }

    // Load the K::lanes leaves from number `first`. Past the end the last ones are read again:
    // with no branch, all of a thread's loads are in flight at once.
    void load_along(Elements* elements, const Where& where, Index first) const {
        if constexpr (K::whole) {
            if (K::ragged) first = least(first, Index(length) - K::lanes);
            K::Inputs::template load<K::lanes>(elements, slots, reduced.locate(where, first), steps);
        } else {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) {
                const Where at = reduced.locate(where, least(first + i, Index(length) - 1));
                K::Inputs::template load<1>(elements + i, slots, at, steps);
            }
        }
    }

    // The K::unroll leaves from number `first`, and before `stop`, of K::lanes reductions.
    void leaves_across(State (&states)[K::lanes][K::unroll], const Where& where, Index first, Index stop) const {
        Elements elements[K::unroll][K::lanes];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Where at = reduced.locate(where, K::ragged ? least(first + u, stop - 1) : first + u);
            K::Inputs::template load<K::lanes>(elements[u], slots, at, steps);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) states[i][u] = leaf(elements[u][i], first + u);
        }
    }

    template <int N> void finish(const State* states, const Where& where) const {
        typename K::Finish::In in[N];
        Results results[N];
        K::Extras::template load<N>(in, slots, where, steps);
#pragma unroll
        for (int i = 0; i < N; ++i) {
            copy_fields<0>(in[i], states[i]);
            K::Finish::template apply<true>(in[i], results[i]);
        }
        K::Outputs::template store<N>(results, slots, where, steps);
    }

    // Along rows, a block's items (K::lanes leaves each) are dealt to its tasks in runs of K::group.
    // This gives the task of a thread's item number `u`, and the item's first leaf in its piece.
    struct Seat { Index task, first; };
    static Seat seat(u32 u, u32 thread) {
        const u32 item = u * K::threads + thread;
        const u32 task = K::group >= K::threads ? u * K::threads / K::group : item / K::group;
        return {Index(blockIdx.x) * (K::threads * K::unroll / K::group) + task, item % K::group * K::lanes};
    }

    // The totals of the aligned blocks before some point of N reductions: the longest at the bottom.
    template <int N> struct Stack {
        State totals[K::depth][N];
        int height = 0;

        // Join `states` to the top `count` totals, which are taken off.
        void absorb(State (&states)[N], int count) {
#pragma unroll 1
            for (; count; --count) {
                --height;
#pragma unroll
                for (int i = 0; i < N; ++i) states[i] = K::Join::join(totals[height][i], states[i]);
            }
        }

        // Take in the total of block `number` among equal blocks, carrying as a binary counter does.
        void push(State (&states)[N], Index number) {
            absorb(states, __ffsll(~u64(number)) - 1);
#pragma unroll
            for (int i = 0; i < N; ++i) totals[height][i] = states[i];
            ++height;
        }
    };
};
