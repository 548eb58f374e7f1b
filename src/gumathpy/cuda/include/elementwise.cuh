// The elementwise loop.
//
// A thread takes `K::unroll` items, each of `K::lanes` neighbouring elements. It first runs the
// function with no rare branch, which is straight-line code. Only an item that needed a branch
// is done again, an element at a time, so the long path is compiled once.

#include "operands.cuh"

template <class K> struct Elementwise {
    using Function = typename K::Function;
    using Index = typename K::Index;
    using Offset = typename K::Offset;

    Slot slots[K::count];
    i64 origins[K::count];
    i64 steps[K::count];  // between the elements of an item
    u64 items;
    u64 leftover;  // elements after the last whole item
    Axes<K::rank, K::count, typename K::Same> loops;

    Place<Offset, K::count> locate(Index item) const {
        return loops.locate(Place<Offset, K::count>{}.template moved<typename K::Same>(1, origins), item);
    }

    void run_slowly(Index item, int count) const {
#pragma unroll 1
        for (int i = 0; i < count; ++i) {
            const auto place = locate(item).moved(i, steps);
            typename Function::In in;
            typename Function::Out out;
            K::Inputs::template load<1>(&in, slots, place, steps);
            Function::template apply<true>(in, out);
            K::Outputs::template store<1>(&out, slots, place, steps);
        }
    }

    // Do the whole items from `first`, and return a bit for each that is still to be done.
    template <class Quick> u32 run_quickly(Index first) const {
        Place<Offset, K::count> places[K::unroll];
        typename Function::In in[K::unroll][K::lanes];
        // Past the end the first item is read again: with no branch, all loads are in flight at once.
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Index item = first + u * K::threads;
            places[u] = locate(item < Index(items) ? item : first);
            K::Inputs::template load<K::lanes>(in[u], slots, places[u], steps);
        }
        typename Function::Out out[K::unroll][K::lanes];
        bool unusual[K::unroll];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            unusual[u] = first + u * K::threads >= Index(items);
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) unusual[u] |= Quick::template apply<false>(in[u][i], out[u][i]);
        }
        u32 unfinished = 0;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (!unusual[u]) K::Outputs::template store<K::lanes>(out[u], slots, places[u], steps);
            unfinished |= u32(unusual[u]) << u;
        }
        return unfinished;
    }

    // Do the items of block number `block`, with `Quick` standing in for the function.
    template <class Quick = Function> void run(Index block) const {
        Index item = block * (K::threads * K::unroll) + threadIdx.x;
        u32 unfinished = item < Index(items) ? run_quickly<Quick>(item) : 1;
        if constexpr (K::lanes > 1 || Function::branches) {
#pragma unroll 1
            for (; unfinished && item <= Index(items); unfinished >>= 1, item += K::threads) {
                if (unfinished & 1) run_slowly(item, item < Index(items) ? K::lanes : int(leftover));
            }
        }
    }
};
