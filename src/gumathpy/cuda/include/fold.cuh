// A fold from the left. Each thread takes one piece of one fold, a step at a time.

#include "operands.cuh"

template <class K> struct Fold {
    using Index = typename K::Index;
    // After the operands' offsets comes the number of the piece.
    using Where = Place<typename K::Offset, K::count + 1>;

    Slot slots[K::slots];  // the operands, then any starts and stops
    i64 leaf_strides[K::count + 1];
    i64 piece_strides[K::count + 1];
    u64 tasks;
    u64 length;
    Axes<K::outer_rank, K::count + 1> outer;

    void finish(const typename K::Step::Out& state, const Where& where) const {
        typename K::Finish::Out results;
        K::Finish::template apply<true>(state, results);
        K::Outputs::template store<1>(&results, slots, where, leaf_strides);
    }

    void run() const {
        const Index task = Index(blockIdx.x) * K::threads + threadIdx.x;
        if (task >= tasks) return;
        Where where = outer.locate(Where{}, task);
        const i64 piece = where.offsets[K::count];
        i64 start = 0, stop = length;
        if constexpr (K::listed) start = slots[K::count].word(piece), stop = slots[K::count + 1].word(piece);
        if (start == stop) return;
        where = where.moved(piece, piece_strides);

        typename K::Step::Out state = {};
#pragma unroll K::unroll
        for (i64 number = start; number < stop; ++number) {
            const Where at = where.moved(number, leaf_strides);
            typename K::Step::In in;
            copy_fields<0>(in, state);
            get<field_count<typename K::Step::Out>>(in) = number == start;
            K::Inputs::template load<1>(&in, slots, at, leaf_strides);
            K::Step::template apply<true>(in, state);
            if constexpr (K::scans) finish(state, at);
        }
        if constexpr (!K::scans) finish(state, where);
    }
};
