// Hopper's barrier in shared memory. A phase ends when enough threads, and all of the bytes that they
// said to expect, have arrived. A thread may arrive without waiting, and wait without arriving.

#include "operands.cuh"

inline u32 shared_address(const void* x) { return u32(__cvta_generic_to_shared(x)); }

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
    void send(u32 block, void* place, u64 word) {
        asm volatile(
            "{ .reg .u32 to, at; mapa.shared::cluster.u32 to, %0, %2; mapa.shared::cluster.u32 at, %1, %2;"
            "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [to], %3, [at]; }"
            ::"r"(shared_address(place)), "r"(shared_address(this)), "r"(block), "l"(word) : "memory");
    }

    // For the end of a phase whose number has this parity. At the start, phase -1 has ended.
    void wait(u32 parity) {
        asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
                     ::"r"(shared_address(this)), "r"(parity) : "memory");
    }
};
