// The loops of a scatter; see `plan/indexing.py`. A pick is one element of the index array.

#include "prefix.cuh"

template <class K> struct Scatter {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, 3>;
    using In = typename K::Update::In;  // the old element and the value
    using Out = typename K::Update::Out;
    using Word = typename K::Word;  // an unsigned integer as wide as an element, for atomics

    Slot slots[K::slots];  // the indices, the values, the target; then any tables
    i64 steps[3];          // between the elements that a thread takes together
    i64 cell_strides[3];
    u64 cell_count;
    u64 pick_count;
    u64 table_size;
    Axis<3> within;  // the items of a cell: only its extent is used
    Axes<K::pick_rank, 3> picks;
    Axes<K::block_rank, 3> block;

    static Index thread() { return Index(blockIdx.x) * K::threads + threadIdx.x; }
    template <class T> T* table(int number) const { return reinterpret_cast<T*>(slots[3 + number].pointer); }
    Index items() const { return Index(pick_count) * Index(within.extent); }
    Index pick_of(Index item) const { return K::has_block ? within.quotient(item) : item; }
    Where in_block(Index item) const {
        return K::has_block ? block.locate(Where{}, item - pick_of(item) * Index(within.extent)) : Where{};
    }

    // The cell that a pick names. `cell_count` stands for any that is out of range.
    Index cell_of(Index pick) const {
        typename K::Indices::Elements index;
        K::Indices::template load<1>(&index, slots, picks.locate(Where{}, pick), steps);
        return least(u64(get<0>(index)) + (get<0>(index) < 0 ? cell_count : 0), cell_count);
    }

    template <int N = 1> void load_values(In* in, const Where& where, Index pick) const {
        K::Values::template load<N>(in, slots, picks.locate(where, pick), steps);
    }

    static void update(In& in) {
        Out out;
        K::Update::template apply<true>(in, out);
        get<0>(in) = get<0>(out);
    }

    void update_alone(In (&in)[K::lanes], const Where& at) const {
        K::Target::template load<K::lanes>(in, slots, at, steps);
#pragma unroll
        for (In& each : in) update(each);
        K::Target::template store<K::lanes>(in, slots, at, steps);
    }

    Word* word_at(const Where& at) const { return reinterpret_cast<Word*>(slots[2].pointer + at.offsets[2]); }

    static Word updated(In in, Word old) {
        memcpy(&get<0>(in), &old, sizeof old);
        update(in);
        return bitcast<Word>(get<0>(in));
    }

    // Call `act(in, where, cell, pick)` for each item, once all of a thread's loads have been issued.
    template <class Act> void for_each(Index block_number, Act act) const {
        const Index first = block_number * (K::threads * K::unroll) + threadIdx.x;
        Index cells[K::unroll];
        In in[K::unroll][K::lanes];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Index item = least(first + u * K::threads, items() - 1);
            cells[u] = cell_of(pick_of(item));
            load_values<K::lanes>(in[u], in_block(item), pick_of(item));
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Index item = first + u * K::threads;
            if (item < items() && cells[u] < Index(cell_count)) {
                act(in[u], in_block(item).moved(cells[u], cell_strides), cells[u], pick_of(item));
            }
        }
    }

    // No two picks name one cell, or else they write the same.
    void apart() const {
        for_each(blockIdx.x, [&](auto& in, const Where& at, Index, Index) { update_alone(in, at); });
    }

    void add() const {
        for_each(blockIdx.x, [&](auto& in, const Where& at, Index, Index) { atomicAdd(word_at(at), updated(in[0], 0)); });
    }

    // There are few cells, so each block keeps sums of its own. Shared memory adds 32 bits at a time.
    void add_in_blocks() const {
        extern __shared__ u32 sums[];
        constexpr int parts = sizeof(Word) / 4;
        for (u32 i = threadIdx.x; i < cell_count * parts; i += K::threads) sums[i] = 0;
        __syncthreads();
        for (Index number = blockIdx.x; number * (K::threads * K::unroll) < items(); number += gridDim.x) {
            for_each(number, [&](auto& in, const Where&, Index cell, Index) {
                const u64 term = updated(in[0], 0);
                const u32 old = atomicAdd(sums + cell, u32(term));
                const u32 high = u32(term >> 32) + (old + u32(term) < old);
                if (parts == 2 && high) atomicAdd(sums + cell_count + cell, high);
            });
        }
        __syncthreads();
        for (u32 cell = threadIdx.x; cell < cell_count; cell += K::threads) {
            const u64 sum = sums[cell] | (parts == 2 ? u64(sums[cell_count + cell]) << 32 : 0);
            if (sum) atomicAdd(word_at(Where{}.moved(cell, cell_strides)), Word(sum));
        }
    }

    // An update that would change nothing now would change nothing later.
    void compare_and_swap() const {
        for_each(blockIdx.x, [&](auto& in, const Where& at, Index, Index) {
            for (Word old = __ldcg(word_at(at));;) {
                const Word wanted = updated(in[0], old);
                const Word found = wanted == old ? old : atomicCAS(word_at(at), old, wanted);
                if (found == old) break;
                old = found;
            }
        });
    }

    // There are few picks, so each looks at all the others. The first with a cell does its updates.
    void few() const {
        if (thread() >= items()) return;
        const Index own = pick_of(thread()), cell = cell_of(own);
        bool skips = cell == Index(cell_count);
        for (Index pick = 0; pick < own; ++pick) skips |= cell_of(pick) == cell;
        if (skips) return;
        const Where at = in_block(thread()).moved(cell, cell_strides);
        In in;
        K::Target::template load<1>(&in, slots, at, steps);
        for (Index pick = own; pick < Index(pick_count); ++pick) {
            if (cell_of(pick) == cell) load_values(&in, at, pick), update(in);
        }
        K::Target::template store<1>(&in, slots, at, steps);
    }

    // The last one wins. A table holds, for each cell, its last pick plus 1. If it is `hashed` it
    // has room only for the cells that are picked, and collisions go to the next entry.
    void clear() const {
        if (thread() < (table_size + 3) / 4) table<Vector<Index, 4>>(0)[thread()] = {};
    }

    template <bool Claims> Index* entry_for(Index cell, Index pick) const {
        if constexpr (!K::hashed) return table<Index>(0) + cell;
        for (Index number = __umul64hi(cell * 0x9e3779b97f4a7c15, table_size);; number = number + 1 == table_size ? 0 : number + 1) {
            Index* entry = table<Index>(0) + number;
            const Index holder = Claims ? atomicCAS(entry, 0, pick + 1) : *entry;
            if (!holder || holder == pick + 1 || cell_of(holder - 1) == cell) return entry;
        }
    }

    void claim() const {
        if (thread() >= pick_count) return;
        const Index cell = cell_of(thread());
        if (cell < cell_count) atomicMax(entry_for<true>(cell, thread()), thread() + 1);
    }

    void winners_by_pick() const {
        for_each(blockIdx.x, [&](auto& in, const Where& at, Index cell, Index pick) {
            if (*entry_for<false>(cell, pick) == pick + 1) update_alone(in, at);
        });
    }

    // Scattered reads cost less than scattered writes.
    void winners_by_cell() const {
        const Index first = Index(blockIdx.x) * (K::threads * K::unroll) + threadIdx.x;
        Index holders[K::unroll];
        In in[K::unroll][K::lanes];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) holders[u] = first + u * K::threads < cell_count ? table<Index>(0)[first + u * K::threads] : 0;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (holders[u]) load_values(in[u], Where{}, holders[u] - 1);
        }
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            if (holders[u]) update_alone(in[u], Where{}.moved(first + u * K::threads, cell_strides));
        }
    }

    // A stable sort of a few thousand picks in one launch: each counts those that go before it.
    // A block takes 32 of them, one to a lane, and its warps share out the others.
    void sort_by_counting() const {
        using Signed = typename K::Offset;
        constexpr int share = warp_size * K::unroll;
        __shared__ Vector<Signed, share> others[K::threads / warp_size];
        __shared__ u32 places[warp_size];
        const Index first = blockIdx.x * warp_size, own = least(first + lane_number(), Index(pick_count) - 1);
        const Signed cell = cell_of(own);
        const u32 equals = __match_any_sync(whole_warp, cell);
        if (threadIdx.x < warp_size) places[threadIdx.x] = __popc(equals & lanes_before());
        __syncthreads();
        auto& seen = others[threadIdx.x / warp_size].lanes;
        u32 before = 0;
        for (Index start = threadIdx.x / warp_size * share; start < pick_count; start += K::threads * K::unroll) {
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) {
                const Index pick = start + u * warp_size + lane_number();
                const Signed other = cell_of(least(pick, Index(pick_count) - 1));
                seen[u * warp_size + lane_number()] = pick < pick_count ? other - (pick < first) : cell_count;
            }
            __syncwarp();
#pragma unroll 32
            for (const Signed other : seen) before += Index(other - cell) >> (8 * sizeof cell - 1);
            __syncwarp();
        }
        atomicAdd(places + lane_number(), before);
        __syncthreads();
        if (first + threadIdx.x != own || threadIdx.x >= warp_size) return;
        table<Index>(0)[places[threadIdx.x]] = cell;
        auto& carried = table<typename K::Carried>(1)[places[threadIdx.x]];
        if constexpr (In in; K::carries_values) load_values(&in, Where{}, own), memcpy(&carried, &get<1>(in), sizeof carried);
        else carried = own;
    }

    // The picks have been sorted by cell: the tables hold their cells, and their values or numbers.
    // Loads the one at `place`, and gives whether it belongs to `cell`.
    bool load_sorted(In& in, const Where& at, Index place, Index cell) const {
        const Index last = least(place, Index(pick_count) - 1);
        if constexpr (K::carries_values) memcpy(&get<1>(in), table<typename K::Carried>(1) + last, sizeof(get<1>(in)));
        else load_values(&in, at, Index(table<typename K::Carried>(1)[last]));
        return (place == last) & (table<Index>(0)[last] == cell);
    }

    // The rest of a long run: the warp loads together, and every lane does every update.
    void fold_together(In& state, const Where& at, Index next, Index cell) const {
        for (bool more = true; more; next += K::unroll * warp_size) {
            In in[K::unroll];
            bool belongs[K::unroll];
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) belongs[u] = load_sorted(in[u], at, next + u * warp_size + threadIdx.x % warp_size, cell);
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) {
                const int count = __popc(__ballot_sync(whole_warp, belongs[u]));
                const auto take = [&](int lane) { get<1>(state) = from_lane(get<1>(in[u]), lane), update(state); };
                more = count == warp_size;
                if (K::unroll > 1 && more) {
#pragma unroll
                    for (int lane = 0; lane < warp_size; ++lane) take(lane);
                } else {
#pragma unroll 1
                    for (int lane = 0; lane < count; ++lane) take(lane);
                }
            }
        }
    }

    // The first thread of each run of one cell does its updates, in order.
    void fold_runs() const {
        constexpr int most_alone = 48, batch = K::short_runs ? (K::unroll + 1) / 2 : K::unroll;
        const Index item = least(thread(), items() - 1);
        // In a narrow block, neighbouring threads take neighbouring picks.
        const Index column = K::together && K::has_block ? item / Index(pick_count) : 0;
        Index next = K::together ? item - column * Index(pick_count) : pick_of(item);
        const Index cell = table<Index>(0)[next];
        const bool leads = item == thread() && cell < cell_count && (!next || table<Index>(0)[next - 1] != cell);
        const Where at = in_block(K::together ? column : item).moved(cell, cell_strides);
        In state = {};
        if (leads) K::Target::template load<1>(&state, slots, at, steps);
        bool more = leads;
        for (int done = 0; more && (!K::together || done < most_alone); done += batch, next += batch) {
            In in[batch];
            bool belongs[batch];
#pragma unroll
            for (int u = 0; u < batch; ++u) belongs[u] = load_sorted(in[u], at, next + u, cell);
#pragma unroll
            for (int u = 0; u < batch; ++u) {
                if (belongs[u]) get<1>(state) = get<1>(in[u]), update(state);
            }
            more = belongs[batch - 1];
        }
        if constexpr (K::together) {
            for (u32 waiting = __ballot_sync(whole_warp, more); waiting; waiting &= waiting - 1) {
                const int lane = __ffs(waiting) - 1;
                In theirs = state_of_lane(state, lane);
                fold_together(theirs, from_lane(at, lane), from_lane(next, lane), from_lane(cell, lane));
                if (threadIdx.x % warp_size == lane) state = theirs;
            }
        }
        if (leads) K::Target::template store<1>(&state, slots, at, steps);
    }
};
