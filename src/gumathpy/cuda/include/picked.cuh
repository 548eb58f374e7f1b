// Copies the blocks that an index picks, to or from one dense array. Elements are only bytes here.

#include "operands.cuh"

template <class K> struct Picked {
    using Item = Vector<u8, K::width>;
    static constexpr i64 skipped = i64(1ull << 63);

    Slot slots[3];  // the indexed array, the other one, and the byte offset of each block
    u64 items;
    Axes<K::rank, 3> loops;

    void run() const {
        const auto item = typename K::Index(blockIdx.x) * K::threads + threadIdx.x;
        if (item >= items) return;
        const auto place = loops.locate(Place<typename K::Offset, 3>{}, item);
        const i64 offset = slots[2].word(place.offsets[2]);
        if (offset == skipped) return;
        Item* picked = reinterpret_cast<Item*>(slots[0].pointer + offset + place.offsets[0]);
        Item* other = reinterpret_cast<Item*>(slots[1].pointer + place.offsets[1]);
        if constexpr (K::gathers) *other = *picked;
        else *picked = *other;
    }
};
