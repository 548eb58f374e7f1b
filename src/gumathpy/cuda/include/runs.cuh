// Gives each thread of a team a run of neighbouring elements, through shared memory.
//
// The team reads and writes global memory in aligned chunks of 16 bytes, side by side, wherever its
// elements start. Registers then shift the bytes into place.

#include "barriers.cuh"
#include "joining.cuh"

struct alignas(16) Chunk { u32 words[4]; };

// Start to copy a chunk. To bypass the first cache costs 10% on rows that are not aligned.
inline void start_copy(Chunk* to, const char* from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
}

inline void finish_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncwarp();
}

// Drop the first `bytes`: fewer than 16, and a multiple of `Unit`.
template <int Unit, int N> void drop_bytes(Chunk (&chunks)[N], u32 bytes) {
    u32 words[4 * N];
    memcpy(words, chunks, sizeof words);
#pragma unroll
    for (int i = 0; i < 4 * N - 2; ++i) words[i] = Unit <= 8 && bytes & 8 ? +words[i + 2] : +words[i];
#pragma unroll
    for (int i = 0; i < 4 * N - 1; ++i) words[i] = Unit <= 4 && bytes & 4 ? +words[i + 1] : +words[i];
#pragma unroll
    for (int i = 0; i < 4 * N - 1; ++i) words[i] = Unit <= 2 ? __funnelshift_r(words[i], words[i + 1], 8 * bytes) : words[i];
    memcpy(chunks, words, sizeof words);
}

// `Team` threads, 8 at least, with `Lanes` elements each. In global memory, these start at a
// multiple of `Start` bytes and take a multiple of `Length`.
template <class T, int Lanes, int Team, int Start, int Length> struct Runs {
    static constexpr int each = sizeof(T) * Lanes / sizeof(Chunk), all = each * Team * sizeof(Chunk);
    static constexpr bool shifts = Start < sizeof(Chunk), cuts = shifts || Length < sizeof(Chunk);

    // A gap after every eighth chunk keeps the runs in different banks.
    static_assert(each <= 8);
    static constexpr u32 spaced(u32 chunk) { return chunk + chunk / 8; }
    static constexpr int room = spaced(each * Team) + 1;
    static u32 member() { return threadIdx.x % Team; }

    Chunk* chunks;

    T& element(u32 i) const {
        constexpr u32 together = sizeof(Chunk) / sizeof(T);
        return reinterpret_cast<T*>(chunks + spaced(i / together))[i % together];
    }

    // Start to copy `count` elements, or as many as fit. The first chunk stands in for those past the end.
    // The operand's memory ends `readable` bytes on.
    template <class Offset> void fetch(const char* from, int count, Offset readable) const {
        const int skipped = shifts ? u64(from) % sizeof(Chunk) : 0, end = skipped + count * int(sizeof(T));
        const int limit = skipped + least<Offset>(readable, all + sizeof(Chunk));
        const auto copy = [&](Chunk* to, int wanted) {
            const int offset = wanted < end ? wanted : 0;
            if (!cuts || offset + 16 <= limit) start_copy(to, from + u32(offset));
        };
        Chunk* own = chunks + spaced(member());
        from -= skipped;
        if (Team == warp_size && end >= all) {
#pragma unroll
            for (int i = 0; i < each; ++i) start_copy(own + spaced(i * Team), from + member() * sizeof(Chunk) + i * Team * sizeof(Chunk));
        } else {
#pragma unroll
            for (int i = 0; i < each; ++i) copy(own + spaced(i * Team), (i * Team + member()) * sizeof(Chunk));
        }
        if (skipped && member() == 0) copy(chunks + room - 1, all);
        // The chunk that the operand's end cuts comes element by element.
        if (const int tail = limit & -16; cuts && tail < least(end, all + 1)) {
#pragma unroll 1
            for (int i = tail / sizeof(T) + member(); i < limit / int(sizeof(T)); i += Team) element(i) = reinterpret_cast<const T*>(from)[i];
        }
    }

    // Bring the whole chunks that `fetch` would copy into the second cache. One thread does so for its team.
    static void prefetch(const char* from, int count) {
        const int bytes = least(count * int(sizeof(T)), all) & -16;
        if (bytes > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(u64(from) & -16), "r"(bytes) : "memory");
    }

    // This thread's run of what was fetched from `from`.
    Vector<T, Lanes> read(const char* from) const {
        Chunk own[each + shifts];
#pragma unroll
        for (int i = 0; i < each; ++i) own[i] = chunks[spaced(member() * each) + i];
        if constexpr (shifts) {
            own[each] = chunks[spaced((member() + 1) * each)];
            drop_bytes<Start>(own, u64(from) % sizeof(Chunk));
        }
        auto run = bitcast<Vector<T, Lanes>>(own);
        if constexpr (sizeof(T) == 2) {  // in this form, widening a half takes one instruction
#pragma unroll
            for (int i = 0; i < Lanes; i += 2) asm("mov.b32 {%0, %1}, %2;" : "=h"(run.lanes[i]), "=h"(run.lanes[i + 1]) : "r"(own[i / 8].words[i / 2 % 4]));
        }
        return run;
    }

    void write(const Vector<T, Lanes>& run) const {
        Chunk own[each];
        memcpy(own, &run, sizeof own);
#pragma unroll
        for (int i = 0; i < each; ++i) chunks[spaced(member() * each) + i] = own[i];
    }

    // Store the first `count` elements that were written, or all if there are fewer.
    void store(char* to, int count) const {
        const int end = least(count * int(sizeof(T)), all), head = shifts ? -u64(to) % sizeof(Chunk) : 0;
        const int first = head + member() * sizeof(Chunk);
#pragma unroll
        for (int i = 0; i < each; ++i) {
            Chunk found[1 + shifts];
#pragma unroll
            for (int j = 0; j <= shifts; ++j) found[j] = chunks[spaced(member() + j) + spaced(i * Team)];
            drop_bytes<Start>(found, head);
            if (int((i * Team + 1) * sizeof(Chunk)) <= end - first) reinterpret_cast<Chunk*>(to + first)[i * Team] = found[0];
        }
        if constexpr (cuts) {
            const int tail = head + (end - head & -16);
#pragma unroll
            for (int i = 0; i < sizeof(Chunk) / sizeof(T); i += Team) {
                const int offset = (i + member()) * sizeof(T);
                if (offset < least(head, end)) *reinterpret_cast<T*>(to + offset) = element(i + member());
                if (tail >= 0 && tail + offset < end) *reinterpret_cast<T*>(to + tail + offset) = element(u32(tail + offset) / sizeof(T));
            }
        }
    }
};
