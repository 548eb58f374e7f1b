// A kernel whose row fits in registers: it is read once, whatever the number of reductions.
//
// K::group threads hold a row, each a run of K::lanes neighbouring elements. They may be part of a
// warp, or any number of warps in K::cluster blocks. Of short rows a thread holds K::unroll. Steps, on
// each element, alternate with reductions, whose totals every thread of the row receives.

#include "runs.cuh"

// `Step` takes `Inputs` from memory. It gives the leaves for `Join`, then what the next step needs.
// The last stage has no `Join`, and gives the outputs.
template <class Inputs, class Step, class Join = void, bool Scans = false> struct Stage { using Reads = Inputs; };
template <class... Each> struct Stages {};

template <int... Numbers> struct Table {
    static constexpr int at(int k) {
        constexpr int numbers[] = {Numbers...};
        return numbers[k];
    }
};

template <class Op> constexpr Access access_of = Access::strided;
template <int Position, int Number, class T, Access How> constexpr Access access_of<Operand<Position, Number, T, How>> = How;

template <class K> struct Rowwise {
    using Index = typename K::Index;
    using Offset = typename K::Offset;
    using Where = Place<Offset, K::count>;
    // A team is the threads of a warp that hold one row.
    static constexpr int team = K::group < warp_size ? K::group : warp_size, warps = K::group / team;

    Slot slots[K::count];
    i64 steps[K::count];
    i64 ends[K::count];  // the offset past each operand's last byte
    u64 tasks;
    u64 length;
    u64 ahead;  // how many rows on to prefetch
    Axes<K::rank, K::count> outer;

    // What a thread knows of one of its runs.
    struct Item {
        Where where;
        bool exists;
        int first;
        typename K::Known known;  // the row's scalar inputs, then the totals so far
    };
    template <class T> using Held = T[K::unroll][K::lanes];

    // The warp's number among those of its row.
    static u32 warp() {
        if constexpr (K::cluster == 1) return threadIdx.x / warp_size % warps;
        u32 block = 0;
        if constexpr (K::cluster > 1) asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(block));
        return block * (K::threads / warp_size) + threadIdx.x / warp_size;
    }
    static u32 lane() { return threadIdx.x % warp_size; }
    static int start_of_team() { return warp() * warp_size * K::lanes; }

    // Moves a thread's run of one operand: directly, or through shared memory if it has a `place` there.
    // Past the row's end, other elements stand in: zeros would send many functions down a slow path.
    template <class Op> struct Mover {
        using T = typename Op::Element;
        static constexpr int k = Op::position, place = K::Places::at(k);
        static constexpr bool is_staged = place >= 0;
        static constexpr bool in_chunks = is_staged && K::in_chunks && K::Contiguous::at(k) && access_of<Op> != Access::unaligned;
        static constexpr int aligned = in_chunks && access_of<Op> != Access::vector ? sizeof(T) : sizeof(Chunk);
        using Staged = Runs<T, K::lanes, team, aligned, K::together * sizeof(T)>;

        const Rowwise& call;
        const Item& item;

        Offset step() const { return K::Contiguous::at(k) ? sizeof(T) : call.steps[k]; }
        Offset offset(int position) const { return item.where.offsets[k] + Offset(position) * step(); }
        char* address(int position) const { return call.slots[k].pointer + offset(position); }
        int source() const { return start_of_team() < int(call.length) ? start_of_team() : 0; }  // a cluster may have spare warps
        int clamped(int position, int count) const { return K::ragged ? least(position, int(call.length) - count) : position; }
        int left(int position) const { return K::ragged ? int(call.length) - position : team * K::lanes; }
        static Staged staged() {
            extern __shared__ Chunk staging[];
            static_assert(place + Staged::room <= K::room);
            return {staging + threadIdx.x / team * K::room + place};
        }

        template <class Elements> void fetch() const {
            if constexpr (in_chunks) {
                staged().fetch(address(source()), left(source()), Offset(call.ends[k]) - offset(source()));
            } else if constexpr (is_staged) {
                Elements found[K::lanes];
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) Op::template load<1>(found + i, call.slots[k], offset(clamped(start_of_team() + i * team + lane() % team, 1)), step());
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) staged().element(i * team + lane() % team) = get<Op::number>(found[i]);
            }
        }

        void prefetch() const {
            if constexpr (in_chunks && K::Prefetched::at(k)) Staged::prefetch(address(start_of_team()), left(start_of_team()));
        }

        template <class Elements> void read(Elements* elements) const {
            if constexpr (is_staged) {
                const auto run = staged().read(address(source()));
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) get<Op::number>(elements[i]) = run.lanes[i];
            } else {
#pragma unroll
                for (int i = 0; i < K::lanes; i += K::together) Op::template load<K::together>(elements + i, call.slots[k], offset(clamped(item.first + i, K::together)), step());
            }
        }

        template <class Elements> void write(const Elements* elements) const {
            if constexpr (is_staged) {
                Vector<T, K::lanes> run;
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) run.lanes[i] = get<Op::number>(elements[i]);
                __syncwarp();
                staged().write(run);
                __syncwarp();
            }
            if (!item.exists) return;
            if constexpr (in_chunks) {
                staged().store(address(start_of_team()), left(start_of_team()));
            } else {
                constexpr int together = is_staged ? 1 : K::together;
#pragma unroll
                for (int i = 0; i < K::lanes; i += together) {
                    const int position = is_staged ? start_of_team() + i * team + lane() % team : item.first + i;
                    Elements dealt;
                    if constexpr (is_staged) get<Op::number>(dealt) = staged().element(position - start_of_team());
                    if (!K::ragged || position < int(call.length)) Op::template store<together>(is_staged ? &dealt : elements + i, call.slots[k], offset(position), step());
                }
            }
        }
    };

    template <class... Each> void fetch(Operands<Each...>, const Item& item) const {
        if constexpr (K::room && sizeof...(Each)) __syncwarp();
        (Mover<Each>{*this, item}.template fetch<typename Operands<Each...>::Elements>(), ...);
    }
    template <class... Each, class Elements> void read(Operands<Each...>, const Item& item, Elements* elements) const {
        if constexpr (K::room && sizeof...(Each)) finish_copies();
        (Mover<Each>{*this, item}.read(elements), ...);
    }
    template <class... Each, class Elements> void write(Operands<Each...>, const Item& item, const Elements* elements) const {
        (Mover<Each>{*this, item}.write(elements), ...);
    }
    template <class First, class... Rest> void fetch_for(Stages<First, Rest...>, const Item& item) const { fetch(typename First::Reads{}, item); }
    void fetch_for(Stages<>, const Item&) const {}

    // In a cluster, each stage has a barrier that counts the bytes of the totals as they arrive.
    static Barrier& barrier(int number) {
        __shared__ Barrier barriers[K::stages];
        return barriers[number];
    }

    // The `total` that lane `Owner` has in each warp of the row. `Number` tells the stages apart.
    template <int Number, int Owner, class State> static auto totals_of_warps(const State& total) {
        struct alignas(alignof(State) < 4 ? 4 : alignof(State)) Padded { State state; };
        __shared__ Padded totals[K::cluster * K::threads / warp_size];
        if constexpr (K::cluster == 1) {
            if (lane() == Owner) totals[threadIdx.x / warp_size].state = total;
            __syncthreads();
        } else {
            // No block may write to another's shared memory before that one is ready.
            if constexpr (Number == K::stages - 1) asm volatile("barrier.cluster.wait;" ::: "memory");
            Barrier& arrivals = barrier(Number);
            if (threadIdx.x == 0) arrivals.arrive_expecting(sizeof totals);
            const Padded own{state_of_lane(total, Owner)};
            u32 words[sizeof own / 4];
            memcpy(words, &own, sizeof own);
            if (lane() < K::cluster) {
#pragma unroll
                for (int i = 0; i < sizeof own / 4; ++i) arrivals.send(lane(), reinterpret_cast<u32*>(totals + warp()) + i, words[i]);
            }
            arrivals.wait(0);
            __syncwarp();
        }
        return totals + (K::cluster > 1 ? 0 : threadIdx.x / warp_size - warp());
    }

    // The tree over the leaves of a batch, of which `left` are before the row's end.
    template <class Join, class Out> static auto total_of_batch(const Out* out, int left) {
        typename Join::State leaves[K::batch];
#pragma unroll
        for (int i = 0; i < K::batch; ++i) take_fields(leaves[i], out[i]);
        // Where the end may cut anywhere, a branch saves most warps a test for each leaf.
        if (!K::ragged || (K::together == 1 && warps > 1 && left >= K::batch)) return Join::tree(leaves, K::batch);
        return Join::template tree<K::together>(leaves, left);
    }

    // The tree over a row, from those over its batches. `Number` is as above.
    template <class Join, int Number, class State> State reduce(State (&batches)[K::lanes / K::batch], const Item& item) const {
        constexpr int span = warp_size * K::lanes;
        const int left = int(length) - item.first;
        State total = Join::tree(batches, K::ragged && K::together < K::lanes ? (left + K::batch - 1) / K::batch : K::lanes);
        total = Join::template join_lanes<team, K::ragged>(total, K::lanes, left);
        if constexpr (warps > 1) {
            constexpr int each = warps > 2 * warp_size ? (warps > 4 * warp_size ? 8 : 4) : warps > warp_size ? 2 : 1;
            const auto totals = totals_of_warps<Number, 0>(total);
            const int valid = (K::ragged ? (u32(length) + span - 1) / span : warps) - lane() * each;
            State own[each];
#pragma unroll
            for (int i = 0; i < each; ++i) own[i] = totals[least<u32>(lane() * each + i, warps - 1)].state;
            total = Join::template join_lanes<(warps + each - 1) / each, K::ragged>(Join::tree(own, K::ragged && each > 1 ? valid : each), each, valid);
        }
        return team > 1 ? state_of_lane(total, lane() & -team) : total;
    }

    // Each leaf becomes the total of the row up to it, in the order of `scan.cuh`. `Number` is as above.
    template <class Join, int Number, class State> static void scan(State (&states)[K::lanes]) {
        const auto join_to_all = [&](const State& earlier) {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) states[i] = Join::join(earlier, states[i]);
        };
        Join::scan(states);
#pragma unroll
        for (int half = 1; half < team; half *= 2) {
            const State earlier = state_of_lane(states[K::lanes - 1], (lane() & -half) - 1);
            if (lane() & half) join_to_all(earlier);
        }
        if constexpr (warps > 1) {
            static_assert(warps <= warp_size);
            State total = totals_of_warps<Number, warp_size - 1>(states[K::lanes - 1])[least<u32>(lane(), warps - 1)].state;
#pragma unroll
            for (int half = 1; half < warps; half *= 2) {
                const State earlier = state_of_lane(total, warp() ^ half);
                if (warp() & half) join_to_all(earlier);
                total = Join::join(state_of_lane(total, lane() & ~half), state_of_lane(total, lane() | half));
            }
        }
    }

    // Run a step, while what the `Later` stages read first is on its way. `then` follows each batch.
    template <class Inputs, class Step, class Later, class Carried, class Then>
    void step(Held<typename Step::Out>& out, const Held<Carried>& carried, const Item (&items)[K::unroll], Then then) const {
        constexpr int known = field_count<typename K::Known>, fresh = field_count<typename Inputs::Elements>;
        Held<typename Inputs::Elements> elements;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) read(Inputs{}, items[u], elements[u]);
        fetch_for(Later{}, items[0]);
#pragma unroll
        for (int n = 0; n < K::unroll * K::lanes; n += K::batch) {
            const int u = n / K::lanes, start = n % K::lanes;
            typename Step::In in[K::batch];
            bool unusual = false;
#pragma unroll
            for (int i = 0; i < K::batch; ++i) {
                copy_fields<0>(in[i], items[u].known);
                get<known>(in[i]) = items[u].first + start + i;
                copy_fields<known + 1>(in[i], elements[u][start + i]);
                copy_fields<known + 1 + fresh>(in[i], carried[u][start + i]);
                unusual |= Step::template apply<false>(in[i], out[u][start + i]);
            }
            if (unusual && (!K::ragged || items[u].first + start < int(length))) {
#pragma unroll
                for (int i = 0; i < K::batch; ++i) out[u][start + i] = apply_exactly<Step>(in[i]);
            }
            then(u, start);
        }
    }

    // Run the remaining stages. The first `Filled` fields of `known` are known.
    template <int Filled, class Inputs, class Step, class Join, bool Scans, class... Rest, class Carried>
    void run_from(Stages<Stage<Inputs, Step, Join, Scans>, Rest...>, const Held<Carried>& carried, Item (&items)[K::unroll]) const {
        Held<typename Step::Out> out;
        constexpr int number = int(sizeof...(Rest)) - 1;
        if constexpr (number < 0) {
            step<Inputs, Step, Stages<>>(out, carried, items, [](int, int) {});
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) {
                if (items[u].exists && items[u].first == 0) K::ScalarOutputs::template store<1>(out[u], slots, items[u].where, steps);
                write(typename K::RowOutputs{}, items[u], out[u]);
            }
        } else if constexpr (Scans) {
            step<Inputs, Step, Stages<Rest...>>(out, carried, items, [](int, int) {});
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) {
                typename Join::State states[K::lanes];
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) take_fields(states[i], out[u][i]);
                scan<Join, number>(states);
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) copy_fields<0>(out[u][i], states[i]);
            }
            run_from<Filled>(Stages<Rest...>{}, out, items);
        } else {
            // Each batch's leaves are joined at once, which frees their registers.
            typename Join::State batches[K::unroll][K::lanes / K::batch];
            step<Inputs, Step, Stages<Rest...>>(out, carried, items, [&](int u, int start) {
                batches[u][start / K::batch] = total_of_batch<Join>(out[u] + start, int(length) - items[u].first - start);
            });
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) copy_fields<Filled>(items[u].known, reduce<Join, number>(batches[u], items[u]));
            run_from<Filled + field_count<typename Join::State>>(Stages<Rest...>{}, out, items);
        }
    }

    // Bring a later row into the second cache, so that memory stays busy while blocks compute and wait.
    template <class... Each> void prefetch(Operands<Each...>, const Item& item) const { (Mover<Each>{*this, item}.prefetch(), ...); }
    template <class... Each> void prefetch(Stages<Each...>, Index task) const {
        const Item item = {outer.locate(Where{}, task)};
        if (task < Index(tasks) && lane() == 0) (prefetch(typename Each::Reads{}, item), ...);
    }

    void run() const {
        Item items[K::unroll] = {};
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const u32 number = (threadIdx.x / warp_size * K::unroll + u) * warp_size + lane();
            const Index task = Index(blockIdx.x / K::cluster) * (K::cluster * K::threads * K::unroll / K::group) + (K::cluster > 1 ? 0 : number / K::group);
            Item& item = items[u];
            // Past the end the last row is read again, and never stored.
            item.exists = task < Index(tasks);
            item.where = outer.locate(Where{}, least(task, Index(tasks) - 1));
            item.first = start_of_team() + lane() % team * K::lanes;
            K::ScalarInputs::template load<1>(&item.known, slots, item.where, steps);
            fetch_for(typename K::AllStages{}, item);
            prefetch(typename K::AllStages{}, task + Index(ahead));
        }
        if constexpr (K::cluster > 1) {
#pragma unroll
            for (int stage = 0; stage < K::stages; ++stage) {
                if (threadIdx.x == 0) barrier(stage).start(1);
            }
            asm volatile("fence.mbarrier_init.release.cluster;\n barrier.cluster.arrive.relaxed;" ::: "memory");
        }
        run_from<field_count<typename K::ScalarInputs::Elements>>(typename K::AllStages{}, Held<Tuple<>>{}, items);
    }
};
