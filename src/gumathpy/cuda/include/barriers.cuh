// Hopper's barrier in shared memory. A phase ends when enough threads, and all of the bytes that they
// said to expect, have arrived. A thread may arrive without waiting, and wait without arriving.

#include "operands.cuh"

inline u32 shared_address(const void* x) { return u32(__cvta_generic_to_shared(x)); }

// The same place in the shared memory of another block of the cluster.
inline u32 in_block(u32 block, const void* x) {
    u32 address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(x)), "r"(block));
    return address;
}

struct Barrier {
    u64 state;

    void start(u32 threads) { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(threads) : "memory"); }
    void arrive() { asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(this)) : "memory"); }

    // Once the copies that this thread has started are done.
    void arrive_with_copies() { asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(this)) : "memory"); }

    void arrive_expecting(u32 bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes) : "memory");
    }

    // Write to `place` in another block of the cluster, and count the bytes at that block's barrier.
    template <class Word> void send(u32 block, void* place, Word word) {
        const u32 to = in_block(block, place), at = in_block(block, this);
        if constexpr (sizeof word == 8) asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(to), "l"(word), "r"(at) : "memory");
        else asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(to), "r"(word), "r"(at) : "memory");
    }

    // For the end of a phase whose number has this parity. At the start, phase -1 has ended.
    void wait(u32 parity) {
        asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
                     ::"r"(shared_address(this)), "r"(parity) : "memory");
    }
};
