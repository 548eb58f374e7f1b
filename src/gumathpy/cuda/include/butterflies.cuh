// A pass of a Fourier transform; `plan/butterflies.py` specifies it.
//
// A block takes `K::tile` lines. The first stage reads them from memory and the last writes them.
// Between stages they pass through shared memory, which a stage reads whole before it writes.

#include "operands.cuh"

// With `Across`, neighbouring threads take neighbouring lines; else, neighbours in one line.
template <class Function, bool Mirror, bool Across> struct Stage {
    using Butterfly = Function;
    static constexpr bool mirror = Mirror, across = Across;
    static constexpr u32 inputs = field_count<typename Function::In>, outputs = field_count<typename Function::Out>;
};

template <class... Each> struct Stages {};

template <class K> struct Butterflies {
    using Part = typename K::Part;
    using Element = Complex<Part>;
    using Index = typename K::Index;
    using Offset = typename K::Offset;
    template <u32 N> struct Elements { Element at[N]; };
    enum { source, twiddles, target, roots };

    Slot slots[4];
    i64 origins[3];
    i64 steps[3];
    u64 lines;
    u64 inverse;
    f64 scale;
    Axes<K::rank, 3> loops;

    static Index line_number(u32 line) { return Index(blockIdx.x) * K::tile + line; }

    // Element `i` of one of the block's lines. Past the end, the last line is read again.
    Element& in_memory(int operand, u32 line, u32 i) const {
        const Index number = min(line_number(line), Index(lines - 1));
        const auto place = loops.locate(Place<Offset, 3>{}.moved(1, origins), number);
        return *reinterpret_cast<Element*>(slots[operand].pointer + place.moved(i, steps).offsets[operand]);
    }

    // Element `i + j`. The length is a power of two if lines are padded, and then i and j have no
    // bit in common, so that j's share of the address is a constant.
    static Element& on_chip(u32 line, u32 i, u32 j) {
        extern __shared__ Vector<u8, 16> shared[];
        return reinterpret_cast<Element*>(shared)[line * K::pitch + i + i / K::period + (j + j / K::period)];
    }

    Element oriented(Element z) const { return inverse ? Element{z.imag, z.real} : z; }

    template <bool First> Element read(u32 line, u32 i, u32 j) const {
        if constexpr (First) return oriented(in_memory(source, line, i + j));
        else return on_chip(line, i, j);
    }

    template <bool Last> void write(u32 line, u32 i, u32 j, Element z) const {
        if constexpr (Last) in_memory(target, line, i + j) = oriented({z.real * Part(scale), z.imag * Part(scale)});
        else on_chip(line, i, j) = z;
    }

    // `Before` is the product of the radices so far.
    template <bool First, u32 Before, class S, class... Rest> void run(Stages<S, Rest...>) const {
        constexpr bool last = sizeof...(Rest) == 0;
        constexpr u32 m = K::length, radix = S::mirror ? 1 : S::outputs;
        constexpr u32 each = S::mirror ? m / 2 + 1 : m / radix, count = K::tile * each;
        constexpr u32 turns = (count + K::threads - 1) / K::threads;
        u32 line[turns], t[turns];
        Elements<S::outputs> y[turns];
#pragma unroll
        for (u32 u = 0; u < turns; ++u) {
            const u32 butterfly = min(threadIdx.x % K::threads + u * K::threads, count - 1);
            line[u] = S::across ? butterfly % K::tile : butterfly / each;
            t[u] = S::across ? butterfly / K::tile : butterfly % each;
            Elements<S::inputs> x;
            if constexpr (S::mirror) {
                x.at[0] = read<First>(line[u], t[u], 0);
                x.at[1] = read<First>(line[u], First || t[u] ? m - t[u] : 0, 0);
                x.at[2] = reinterpret_cast<const Element*>(slots[roots].pointer)[t[u]];
            } else {
#pragma unroll
                for (u32 q = 0; q < radix; ++q) x.at[q] = read<First>(line[u], t[u], q * each);
#pragma unroll
                for (u32 q = 1; q <= S::inputs - radix; ++q) {
                    x.at[radix + q - 1] = in_memory(twiddles, line[u], q * Before + t[u] % Before);
                }
            }
            typename S::Butterfly::Out out;
            S::Butterfly::template apply<true>(bitcast<typename S::Butterfly::In>(x), out);
            y[u] = bitcast<Elements<S::outputs>>(out);
        }
        if constexpr (!First && !last) __syncthreads();
#pragma unroll
        for (u32 u = 0; u < turns; ++u) {
            if (threadIdx.x % K::threads + u * K::threads >= count || (last && line_number(line[u]) >= lines)) continue;
            if constexpr (S::mirror) {
                write<last>(line[u], t[u], 0, y[u].at[0]);
                if (last || t[u]) write<last>(line[u], m - t[u], 0, y[u].at[1]);
            } else {
                const u32 first = t[u] / Before * (Before * radix) + t[u] % Before;
#pragma unroll
                for (u32 p = 0; p < radix; ++p) write<last>(line[u], first, p * Before, y[u].at[p]);
            }
        }
        if constexpr (!last) {
            __syncthreads();
            run<false, Before * radix>(Stages<Rest...>{});
        }
    }

    void run() const { run<true, 1>(typename K::Stages{}); }
};
