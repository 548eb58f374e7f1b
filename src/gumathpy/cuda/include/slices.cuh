// The loop round a program that walks a core slice itself. Each thread takes a slice.

#include "operands.cuh"

template <class K> struct Slices {
    Slot slots[K::count];
    i64 origins[K::count];
    u64 items;
    Axes<K::rank, K::count> loops;

    void run() const {
        const auto item = typename K::Index(blockIdx.x) * K::threads + threadIdx.x;
        if (item >= items) return;
        const auto place = loops.locate(Place<i64, K::count>{}.moved(1, origins), item);
        typename K::Function::In in;
        typename K::Function::Out out;
        K::Inputs::template load<1>(&in, slots, place, origins);
        K::Function::template apply<true>(in, out);
    }
};
