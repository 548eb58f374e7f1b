// The loop of a reduction over all pairs, whose inputs are broadcast against each other.
//
// A thread takes K::rows by K::columns reductions and walks along their leaves, so it shuffles
// nothing. The strides that are 0 are constants: the compiler loads each element once for the tile.

#include "reducing.cuh"

template <class K> struct Pairs {
    using R = Reducing<K>;
    using Index = typename R::Index;
    using State = typename R::State;
    static constexpr int tile = K::rows * K::columns, turn = K::lanes * K::unroll;

    R call;  // whose tasks are the other loops, and the pieces
    Axis<K::count + 1> down, beside;

    void run() const {
        constexpr int height = K::threads / K::width;
        const Index wide = (Index(beside.extent) - 1) / (K::width * K::columns) + 1;
        const Index tall = (Index(down.extent) - 1) / (height * K::rows) + 1;
        const Index column = blockIdx.x % wide * (K::width * K::columns) + threadIdx.x % K::width;
        const Index row = (blockIdx.x / wide % tall * height + threadIdx.x / K::width) * K::rows;
        const auto task = call.locate(blockIdx.x / wide / tall);

        // Past an edge, the last row or column is done again and not stored.
        typename R::Where where[tile];
#pragma unroll
        for (int t = 0; t < tile; ++t) {
            where[t] = task.template moved<typename K::SameDown>(least(row + t / K::columns, Index(down.extent) - 1), down.strides)
                .template moved<typename K::SameBeside>(least(column + t % K::columns * K::width, Index(beside.extent) - 1), beside.strides);
        }
        const Index start = R::piece(task) * Index(call.span), stop = least(start + Index(call.span), Index(call.length));
        State totals[tile];
        typename R::template Stack<tile> stack;
#pragma unroll 1
        for (Index first = start;; first += turn) {
            take_turns(totals, where, first, stop, Range<tile>{});
            if (K::depth == 1 || first + turn >= stop) break;
            stack.push(totals, (first - start) / turn);
        }
        if (K::depth > 1) stack.absorb(totals, stack.height);
#pragma unroll
        for (int t = 0; t < tile; ++t) {
            const bool is_inside = row + t / K::columns < Index(down.extent) && column + t % K::columns * K::width < Index(beside.extent);
            if (is_inside) call.template finish<1>(totals + t, where[t]);
        }
    }

    // Not a loop over the tile: the compiler declines to unroll one whose body is long.
    template <int... T> void take_turns(State* totals, const typename R::Where* where, Index first, Index stop, Indices<T...>) const {
        typename R::Elements elements[tile][turn];
        (load(elements[T], where[T], first), ...);
        ((totals[T] = total(elements[T], first, stop)), ...);
    }

    void load(typename R::Elements* elements, const typename R::Where& where, Index first) const {
#pragma unroll
        for (int i = 0; i < turn; i += K::lanes) call.load_along(elements + i, where, first + i);
    }

    static State total(const typename R::Elements* elements, Index first, Index stop) {
        State leaves[turn];
#pragma unroll
        for (int i = 0; i < turn; ++i) leaves[i] = R::leaf(elements[i], first + i);
        return R::tree(leaves, K::ragged ? stop - first : turn);
    }
};
