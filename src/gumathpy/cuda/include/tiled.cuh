// The elementwise loop for inputs that are transposed against the output.
//
// A block takes a tile of K::rows by K::columns. The crossed inputs are read down its columns,
// along their own memory, and change hands in shared memory; the rest go along its rows.

#include "operands.cuh"

template <class K> struct Tiled {
    using Function = typename K::Function;
    using Offset = typename K::Offset;
    // After the operands' offsets come the tile's first row and first column.
    using Where = Place<Offset, K::count + 2>;
    static constexpr int each = K::rows * K::columns / K::threads;

    Slot slots[K::count];
    i64 origins[K::count + 2];
    i64 row_strides[K::count + 2];
    i64 column_strides[K::count + 2];
    u64 rows;
    u64 columns;
    Axes<K::rank, K::count + 2> tiles;

    // A tile at the edge reads its last row and column again, and writes only what is there.
    template <bool Edge> void run_tile(const Where& corner, u32 last_row, u32 last_column) const {
        __shared__ typename K::Crossed::Elements tile[K::rows][K::columns + 1];
        const auto at = [&](u32 row, u32 column) {
            return corner.moved(Edge ? min(row, last_row) : row, row_strides).moved(Edge ? min(column, last_column) : column, column_strides);
        };
        // Element `e` of this thread, counted along lines of `length`: which line, and how far along.
        const auto line = [](u32 e, u32 length) { return length <= K::threads ? e * (K::threads / length) + threadIdx.x / length : e * K::threads / length; };
        const auto along = [](u32 e, u32 length) { return length <= K::threads ? threadIdx.x % length : e * K::threads % length + threadIdx.x; };

        typename K::Crossed::Elements crossed[each];
        typename Function::In in[each];
#pragma unroll
        for (int e = 0; e < each; ++e) {
            K::Crossed::template load<1>(crossed + e, slots, at(along(e, K::rows), line(e, K::rows)), row_strides);
            K::Straight::template load<1>(in + e, slots, at(line(e, K::columns), along(e, K::columns)), row_strides);
        }
#pragma unroll
        for (int e = 0; e < each; ++e) tile[along(e, K::rows)][line(e, K::rows)] = crossed[e];
        __syncthreads();
#pragma unroll
        for (int e = 0; e < each; ++e) {
            const u32 row = line(e, K::columns), column = along(e, K::columns);
            copy_fields<0>(in[e], tile[row][column]);
            typename Function::Out out;
            if (Function::template apply<false>(in[e], out)) out = exactly(in[e]);
            if (!Edge || (row <= last_row && column <= last_column)) K::Outputs::template store<1>(&out, slots, at(row, column), row_strides);
        }
    }

    __noinline__ static typename Function::Out exactly(typename Function::In in) {
        typename Function::Out out;
        Function::template apply<true>(in, out);
        return out;
    }

    void run() const {
        const Where corner = tiles.locate(Where{}.moved(1, origins), typename K::Index(blockIdx.x));
        const Offset rows_left = Offset(rows) - corner.offsets[K::count];
        const Offset columns_left = Offset(columns) - corner.offsets[K::count + 1];
        run_tile<K::ragged>(corner, min(rows_left, Offset(K::rows)) - 1, min(columns_left, Offset(K::columns)) - 1);
    }
};
