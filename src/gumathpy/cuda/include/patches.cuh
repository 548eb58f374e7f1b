// The elementwise loop for stencils, whose inputs are one array shifted by a few rows and columns.
//
// A thread takes a patch of K::rows by K::lanes elements. The shifts are constants, so the compiler
// sees which loads, and which parts of the function, the patch's elements have in common.
// As in the plain loop, a row of the patch that needed a rare branch is done again.

#include "operands.cuh"

// One access, of which the compiler keeps a single copy, and which it does not split into lanes.
template <class V> V load_whole(const char* address) {
    u32 w[4];
    if constexpr (sizeof(V) == 16) asm("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]) : "l"(address));
    else if constexpr (sizeof(V) == 8) asm("ld.global.v2.b32 {%0, %1}, [%2];" : "=r"(w[0]), "=r"(w[1]) : "l"(address));
    else return *reinterpret_cast<const V*>(address);
    return bitcast<V>(w);
}

// Field `Number` of the function's inputs: operand `Anchor`, moved `Down` rows and `Right` columns.
// The anchor is read `Whole` elements at a time, and starts `Lead` elements into such a vector.
template <int Anchor, int Number, class T, int Down, int Right, int Whole, int Lead> struct Shifted {
    template <int N, class Elements, class Offset, int Count>
    static void load(Elements* elements, const Slot* slots, const Place<Offset, Count>& corner, int row, const i64* pitches) {
        const char* start = slots[Anchor].pointer + (corner.offsets[Anchor] + Offset(row + Down) * Offset(pitches[Anchor]));
#pragma unroll
        for (int i = 0; i < N; ++i) {
            const int lane = (Lead + Right + i) & (Whole - 1);
            get<Number>(elements[i]) = load_whole<Vector<T, Whole>>(start + (Right + i - lane) * int(sizeof(T))).lanes[lane];
        }
    }
};

template <class... Each> struct Stencil {
    template <int N, class Elements, class... Where> static void load(Elements* elements, const Where&... where) {
        (Each::template load<N>(elements, where...), ...);
    }
};

template <class K> struct Patches {
    using Function = typename K::Function;
    using Offset = typename K::Offset;
    // After the operands' offsets come the patch's first row and first column.
    using Where = Place<Offset, K::count + 2>;

    Slot slots[K::count];
    i64 origins[K::count + 2];
    i64 pitches[K::count + 2];  // between rows
    i64 steps[K::count + 2];    // between columns
    u64 rows;
    u64 columns;
    Axes<K::rank, K::count + 2, typename K::Same> tiles;

    Where below(const Where& place, Offset count) const { return place.template moved<typename K::Same>(count, pitches); }

    void run_slowly(Where place) const {
#pragma unroll 1
        for (int i = 0; i < K::lanes; ++i, place = place.moved(1, steps)) {
            typename Function::In in;
            typename Function::Out out;
            K::Stencil::template load<1>(&in, slots, place, 0, pitches);
            K::Others::template load<1>(&in, slots, place, steps);
            Function::template apply<true>(in, out);
            K::Outputs::template store<1>(&out, slots, place, steps);
        }
    }

    template <int... Lane> static bool run_quickly(const typename Function::In* in, typename Function::Out* out, Indices<Lane...>) {
        return (Function::template apply<false>(in[Lane], out[Lane]) | ...);
    }

    // Not loops over the rows: the compiler declines to unroll one whose body is long.
    template <int... Row> void run(Indices<Row...>) const {
        using Same = typename K::Same;
        Where corner = tiles.locate(Where{}.template moved<Same>(1, origins), typename K::Index(blockIdx.x));
        corner = below(corner, threadIdx.x / K::width * K::rows).template moved<Same>(threadIdx.x % K::width * K::lanes, steps);
        const Offset rows_left = Offset(rows) - corner.offsets[K::count];
        if (rows_left <= 0 || corner.offsets[K::count + 1] >= Offset(columns)) return;
        // The last patch moves up to fit, and leaves alone the rows that it then shares.
        const int shared = max(K::rows - rows_left, Offset(0));
        corner = below(corner, -shared);

        typename Function::In in[K::rows][K::lanes];
        (K::WholeStencil::template load<K::lanes>(in[Row], slots, corner, Row, pitches), ...);
        (K::Others::template load<K::lanes>(in[Row], slots, below(corner, Row), steps), ...);
        typename Function::Out out[K::rows][K::lanes];
        const bool unusual[] = {run_quickly(in[Row], out[Row], Range<K::lanes>{})...};
        ((Row >= shared && !unusual[Row] ? K::Outputs::template store<K::lanes>(out[Row], slots, below(corner, Row), steps) : void()), ...);
        u32 unfinished = ((u32(Row >= shared && unusual[Row]) << Row) | ...);
        if constexpr (Function::branches) {
#pragma unroll 1
            for (; unfinished; unfinished &= unfinished - 1) run_slowly(below(corner, __ffs(unfinished) - 1));
        }
    }
};
