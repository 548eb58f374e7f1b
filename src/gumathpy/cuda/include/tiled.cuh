// The elementwise loop for inputs that are transposed against the output.
//
// A block takes a tile of K::rows by K::columns. The crossed inputs are read down its columns,
// along their own memory, and change hands in shared memory; the rest go along its rows.
// Either way a thread takes items of K::lanes neighbours.

#include "operands.cuh"

template <class K> struct Tiled {
    using Function = typename K::Function;
    using Offset = typename K::Offset;
    // After the operands' offsets come the tile's first row and first column.
    using Where = Place<Offset, K::count + 2>;
    static constexpr int each = K::rows * K::columns / (K::threads * K::lanes);

    Slot slots[K::count];
    i64 origins[K::count + 2];
    i64 row_strides[K::count + 2];
    i64 column_strides[K::count + 2];
    u64 rows;
    u64 columns;
    Axes<K::rank, K::count + 2> tiles;

    // A thread's item number `e`, counted along lines of `length`: which line, and how far along.
    static u32 line(u32 e, u32 length) {
        const u32 items = length / K::lanes;
        return items <= K::threads ? e * (K::threads / items) + threadIdx.x / items : e * K::threads / items;
    }
    static u32 along(u32 e, u32 length) {
        const u32 items = length / K::lanes;
        return K::lanes * (items <= K::threads ? threadIdx.x % items : e * K::threads % items + threadIdx.x);
    }

    // Outside the array, a tile at the edge reads its own corner again, and writes nothing.
    void run_tile(const Where& corner, u32 rows_left, u32 columns_left) const {
        __shared__ typename K::Crossed::Elements tile[K::rows][K::columns + 1];
        const auto inside = [&](u32 row, u32 column) { return !K::ragged || (row < rows_left && column < columns_left); };
        const auto at = [&](u32 row, u32 column) {
            return inside(row, column) ? corner.moved(row, row_strides).moved(column, column_strides) : corner;
        };

        typename K::Crossed::Elements crossed[each][K::lanes];
        typename Function::In in[each][K::lanes];
#pragma unroll
        for (int e = 0; e < each; ++e) {
            K::Crossed::template load<K::lanes>(crossed[e], slots, at(along(e, K::rows), line(e, K::rows)), row_strides);
            K::Straight::template load<K::lanes>(in[e], slots, at(line(e, K::columns), along(e, K::columns)), column_strides);
        }
#pragma unroll
        for (int e = 0; e < each; ++e) {
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) tile[along(e, K::rows) + i][line(e, K::rows)] = crossed[e][i];
        }
        __syncthreads();
#pragma unroll
        for (int e = 0; e < each; ++e) {
            const u32 row = line(e, K::columns), column = along(e, K::columns);
            typename Function::Out out[K::lanes];
#pragma unroll
            for (int i = 0; i < K::lanes; ++i) copy_fields<0>(in[e][i], tile[row][column + i]);
            apply_each<Function, K::lanes>(in[e], out);
            if (inside(row, column)) K::Outputs::template store<K::lanes>(out, slots, at(row, column), column_strides);
        }
    }

    void run() const {
        const Where corner = tiles.locate(Where{}.moved(1, origins), typename K::Index(blockIdx.x));
        const Offset rows_left = Offset(rows) - corner.offsets[K::count];
        const Offset columns_left = Offset(columns) - corner.offsets[K::count + 1];
        run_tile(corner, min(rows_left, Offset(K::rows)), min(columns_left, Offset(K::columns)));
    }
};
