// A function from 16 bits to 16 bits, as a table of all its values in shared memory.
// It gives the function's own bits, at a cost that does not depend on the function.

#include "elementwise.cuh"

constexpr int table_size = 1 << 16;
__device__ __align__(16) u16 global_table[table_size];
extern __shared__ __align__(16) u16 shared_table[];

// Run once, when the kernel is loaded, with a thread for each entry.
template <class Function> void fill_table() {
    const u32 entry = blockIdx.x * blockDim.x + threadIdx.x;
    typename Function::In in;
    typename Function::Out out;
    get<0>(in) = entry;
    Function::template apply<true>(in, out);
    global_table[entry] = get<0>(out);
}

struct LookUp {
    template <bool Exact, class In, class Out> static bool apply(const In& in, Out& out) {
        get<0>(out) = shared_table[u16(get<0>(in))];
        return false;
    }
};

// One block stays on each multiprocessor, so that the table is copied there once.
template <class K> void run_tabulated(const Elementwise<K>& call) {
    using Chunk = Vector<u16, 8>;
#pragma unroll
    for (int i = 0; i < table_size / 8; i += K::threads) {
        reinterpret_cast<Chunk*>(shared_table)[i + threadIdx.x] = reinterpret_cast<const Chunk*>(global_table)[i + threadIdx.x];
    }
    __syncthreads();
    const typename K::Index last = call.items / (K::threads * K::unroll);
    for (typename K::Index block = blockIdx.x; block <= last; block += gridDim.x) call.template run<LookUp>(block);
}
