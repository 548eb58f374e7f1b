// A kernel whose row fits in registers: it is read once, whatever the number of reductions.
//
// A thread holds K::unroll items of K::lanes elements, and K::group items hold a row, or the part of
// it that falls to one of K::cluster blocks. Steps, on each element, alternate with reductions, whose
// totals every thread of the row receives.

#include "joining.cuh"

// `Step` gives the leaves for `Join`, then what the next step needs of each element.
template <class Step, class Join, bool Scans> struct Stage {};
template <class... Each> struct Stages {};

template <int... Numbers> struct Table {
    static constexpr int at(int k) {
        constexpr int numbers[] = {Numbers...};
        return numbers[k];
    }
};

template <class K> struct Rowwise {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, K::count>;
    static constexpr int warps = K::group / (warp_size * K::unroll);  // to a row, if it fills one
    static constexpr int together = K::whole ? K::lanes : 1;

    static constexpr int span = K::group * K::lanes;

    static int start_of_block() { return K::cluster > 1 ? blockIdx.x % K::cluster * span : 0; }

    Slot slots[K::count];
    i64 steps[K::count];
    u64 tasks;
    u64 length;
    Axes<K::rank, K::count> outer;

    // What a thread knows of one of its items.
    struct Item {
        Where where;
        bool exists;
        int first;
        typename K::Known known;  // the row's scalar inputs, then the totals so far
    };

    // The operands from one element of a row onwards. Where their elements lie side by side,
    // the addresses of the next ones then take no arithmetic.
    struct Onwards {
        Slot slots[K::count];
        i64 steps[K::count];
        Where at(int distance) const { return Where{}.moved(distance, steps); }
    };
    Onwards onwards(const Where& row, int first) const {
        Onwards from;
#pragma unroll
        for (int k = 0; k < K::count; ++k) {
            from.steps[k] = K::Sizes::at(k) ? K::Sizes::at(k) : steps[k];
            from.slots[k] = slots[k];
            from.slots[k].pointer += row.offsets[k] + typename K::Offset(first) * typename K::Offset(from.steps[k]);
        }
        return from;
    }

    // Each of a row's threads gets the total of the row's leaves.
    // `Number` tells the stages apart, so that each has shared memory of its own.
    template <class Join, int Number, class State> void reduce(State (&states)[K::unroll], const Item (&items)[K::unroll]) const {
        const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
        constexpr int run = K::group < warp_size ? K::group : warp_size;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            states[u] = Join::template join_lanes<run, K::ragged>(states[u], K::lanes, int(length) - items[u].first);
            if (K::group > 1 && K::group <= warp_size) states[u] = state_of_lane(states[u], lane & -run);
        }
        if constexpr (K::group > warp_size) {
            constexpr int each = warp_size * K::lanes;
            State total = Join::tree(states, K::ragged ? (int(length) - items[0].first + each - 1) / each : K::unroll);
            if constexpr (warps > 1) {
                __shared__ State warp_totals[warp_size];
                if (lane == 0) warp_totals[warp] = total;
                __syncthreads();
                total = warp_totals[(warp & -warps) + lane % warps];
                total = Join::template join_lanes<warps, K::ragged>(total, each * K::unroll, int(length) - start_of_block() - lane * each * K::unroll);
            }
            total = state_of_lane(total, 0);
            if constexpr (K::cluster > 1) {
                __shared__ State block_totals[8];
                if (threadIdx.x < K::cluster) {
                    State* theirs;
                    asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(&block_totals[blockIdx.x % K::cluster]), "r"(threadIdx.x));
                    *theirs = total;
                }
                asm volatile("barrier.cluster.arrive;\n barrier.cluster.wait;" ::: "memory");
                total = block_totals[least(lane, K::cluster - 1)];
                total = state_of_lane(Join::template join_lanes<8, true>(total, span, int(length) - lane * span), 0);
            }
#pragma unroll
            for (int u = 0; u < K::unroll; ++u) states[u] = total;
        }
    }

    // Each leaf becomes the total of the row up to it, in the order of `scan.cuh`. `Number` is as above.
    template <class Join, int Number, class State> static void scan(State (&states)[K::unroll][K::lanes]) {
        const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
        const auto join_to = [&](const State& earlier, int u) {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) states[u][i] = Join::join(earlier, states[u][i]);
        };
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            Join::scan(states[u]);
#pragma unroll
            for (int half = 1; half < K::group && half < warp_size; half *= 2) {
                const State earlier = state_of_lane(states[u][K::lanes - 1], (lane & -half) - 1);
                if (lane & half) join_to(earlier, u);
            }
        }
        if constexpr (K::group > warp_size) {
#pragma unroll
            for (int half = 1; half < K::unroll; half *= 2) {
#pragma unroll
                for (int u = half; u < K::unroll; ++u) {
                    if (u & half) join_to(state_of_lane(states[(u & -half) - 1][K::lanes - 1], warp_size - 1), u);
                }
            }
        }
        if constexpr (warps > 1) {
            __shared__ State warp_totals[warp_size];
            if (lane == warp_size - 1) warp_totals[warp] = states[K::unroll - 1][K::lanes - 1];
            __syncthreads();
            State total = warp_totals[(warp & -warps) + lane % warps];
#pragma unroll
            for (int half = 1; half < warps; half *= 2) {
                const State earlier = state_of_lane(total, warp % warps ^ half);
#pragma unroll
                for (int u = 0; u < K::unroll; ++u) {
                    if (warp & half) join_to(earlier, u);
                }
                total = Join::join(state_of_lane(total, lane & ~half), state_of_lane(total, lane | half));
            }
        }
    }

    template <class Step, class Carried>
    static void step(typename Step::Out (&out)[K::unroll][K::lanes], const Carried (&carried)[K::unroll][K::lanes], const Item (&items)[K::unroll]) {
        constexpr int known = field_count<typename K::Known>;
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            typename Step::In in[K::lanes];
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) {
                copy_fields<0>(in[i], items[u].known);
                get<known>(in[i]) = items[u].first + i;
                copy_fields<known + 1>(in[i], carried[u][i]);
            }
            apply_each<Step, K::lanes>(in, out[u]);
        }
    }

    // Deal a warp's elements out in turn, so that each store of one a thread fills its sectors.
    template <class Out> static void exchange(Out (&elements)[K::lanes]) {
        struct alignas(sizeof(Out) * K::lanes % 16 ? alignof(Out) : 16) Run { Out each[K::lanes]; };
        __shared__ Run runs[K::threads];
        Run own;
#pragma unroll
        for (int i = 0; i < K::lanes; ++i) own.each[i] = elements[i];
        __syncwarp();
        runs[threadIdx.x] = own;
        __syncwarp();
        const Out* ours = reinterpret_cast<const Out*>(runs + (threadIdx.x & -warp_size));
#pragma unroll
        for (int i = 0; i < K::lanes; ++i) elements[i] = ours[i * warp_size + threadIdx.x % warp_size];
    }

    // Run the remaining stages. The first `Filled` fields of `known` are known.
    template <int Filled, class Step, class Join, class... Rest, class Carried>
    void run_from(Stages<Stage<Step, Join, false>, Rest...>, const Carried (&carried)[K::unroll][K::lanes], Item (&items)[K::unroll]) const {
        using State = typename Join::State;
        typename Step::Out out[K::unroll][K::lanes];
        step<Step>(out, carried, items);
        State states[K::unroll];
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            State leaves[K::lanes];
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) take_fields(leaves[i], out[u][i]);
            states[u] = Join::tree(leaves, K::whole ? K::lanes : int(length) - items[u].first);
        }
        reduce<Join, Filled>(states, items);
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) copy_fields<Filled>(items[u].known, states[u]);
        run_from<Filled + field_count<State>>(Stages<Rest...>{}, out, items);
    }

    template <int Filled, class Step, class Join, class... Rest, class Carried>
    void run_from(Stages<Stage<Step, Join, true>, Rest...>, const Carried (&carried)[K::unroll][K::lanes], Item (&items)[K::unroll]) const {
        typename Step::Out out[K::unroll][K::lanes];
        step<Step>(out, carried, items);
        typename Join::State states[K::unroll][K::lanes];
#pragma unroll
        for (int n = 0; n < K::unroll * K::lanes; ++n) take_fields(states[n / K::lanes][n % K::lanes], out[n / K::lanes][n % K::lanes]);
        scan<Join, sizeof...(Rest)>(states);
#pragma unroll
        for (int n = 0; n < K::unroll * K::lanes; ++n) copy_fields<0>(out[n / K::lanes][n % K::lanes], states[n / K::lanes][n % K::lanes]);
        run_from<Filled>(Stages<Rest...>{}, out, items);
    }

    template <int Filled, class Carried>
    void run_from(Stages<>, const Carried (&carried)[K::unroll][K::lanes], Item (&items)[K::unroll]) const {
        typename K::Last::Out out[K::unroll][K::lanes];
        step<typename K::Last>(out, carried, items);
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const Item& item = items[u];
            if (item.exists && item.first == 0) K::ScalarOutputs::template store<1>(out[u], slots, item.where, steps);
            if constexpr (K::exchanges) exchange(out[u]);
            const int first = item.first - (K::exchanges ? threadIdx.x % warp_size * (K::lanes - 1) : 0);
            const int left = item.exists ? int(length) - first : 0;
            const Onwards to = onwards(item.where, first);
#pragma unroll
            for (int i = 0; i < K::lanes; i += together) {
                const int distance = K::exchanges ? i * warp_size : i;
                if (K::ragged ? distance < left : item.exists) K::RowOutputs::template store<together>(out[u] + i, to.slots, to.at(distance), to.steps);
            }
        }
    }

    void run() const {
        Item items[K::unroll] = {};
        typename K::RowInputs::Elements elements[K::unroll][K::lanes] = {};
        const u32 warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
        // No block may write to another's shared memory before that one has started.
        if constexpr (K::cluster > 1) asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#pragma unroll
        for (int u = 0; u < K::unroll; ++u) {
            const u32 number = (warp * K::unroll + u) * warp_size + lane;
            const u32 row = K::group <= warp_size ? number / K::group : warp / (warps ? warps : 1);
            const Index task = Index(blockIdx.x / K::cluster) * (K::threads * K::unroll / K::group) + row;
            Item& item = items[u];
            // Past the end the last row, or other elements, are read again and never stored.
            item.exists = task < Index(tasks);
            item.where = outer.locate(Where{}, least(task, Index(tasks) - 1));
            item.first = start_of_block() + number % K::group * K::lanes;
            K::ScalarInputs::template load<1>(&item.known, slots, item.where, steps);
            if constexpr (K::cluster > 1 && !K::whole) {
                // In the one item that the row's end cuts, zeros stand in, which saves a clamp on every element.
                const int first = item.first < int(length) ? item.first : 0;
                const Onwards from = onwards(item.where, first);
#pragma unroll
                for (int i = 0; i < K::lanes; ++i) {
                    if (i < int(length) - first) K::RowInputs::template load<1>(elements[u] + i, from.slots, from.at(i), from.steps);
                }
            } else {
#pragma unroll
                for (int i = 0; i < K::lanes; i += together) {
                    const Onwards from = onwards(item.where, K::ragged ? least(item.first + i, int(length) - together) : item.first + i);
                    K::RowInputs::template load<together>(elements[u] + i, from.slots, from.at(0), from.steps);
                }
            }
        }
        if constexpr (K::cluster > 1) asm volatile("barrier.cluster.wait;" ::: "memory");
        run_from<field_count<typename K::ScalarInputs::Elements>>(typename K::AllStages{}, elements, items);
    }
};
