// Sorts of lines that fit on chip, and the first few elements of a line's order.

#include "joining.cuh"

// A key, and perhaps a position after it, as one unsigned number. The highest word comes first.
template <int N> struct Item {
    u32 words[N];

    u64 leading() const { return N == 1 ? words[0] : u64(words[0]) << 32 | words[N > 1]; }
    bool operator<(const Item& other) const {
        if constexpr (N == 1) return words[0] < other.words[0];
        else if constexpr (N == 2) return leading() < other.leading();
        else return leading() < other.leading() | (leading() == other.leading() & words[2] < other.words[2]);
    }
};

template <class K> struct Sorting {
    using Index = typename K::Index;
    using Where = Place<typename K::Offset, K::count>;
    using Entry = Item<K::key_words + K::numbered>;
    static constexpr int words = K::key_words + K::numbered;
    static constexpr int held_bits = 4, held = 1 << held_bits, tile_size = K::threads * held;

    Slot slots[K::count];  // the array; perhaps its elements' positions; the values; the positions
    i64 steps[K::count];
    u64 line_count;
    u64 length;
    u64 kept;  // how many elements of each order are written
    u64 tiles;
    Axes<K::rank, K::count> lines;

    Where line_start(Index line) const { return lines.locate(Where{}, least(line, Index(line_count) - 1)); }

    // Past the end of the line there is the greatest key.
    Entry load(const Where& start, Index first, u32 position) const {
        typename K::Key::In in;
        typename K::Key::Out out;
        K::Input::template load<1>(&in, slots, start.moved(least(first + position, Index(length) - 1), steps), steps);
        K::Key::template apply<true>(in, out);
        const u64 key = first + position < Index(length) ? u64(get<0>(out)) : ~u64(0);
        Entry entry;
        entry.words[0] = u32(key >> 32);
        entry.words[K::key_words - 1] = u32(key);
        if constexpr (K::numbered) entry.words[words - 1] = position;
        return entry;
    }

    void store(const Where& start, Index first, const Entry& entry, Index place) const {
        const Where to = start.moved(place, steps);
        if constexpr (K::numbered) {
            const Index position = first + entry.words[words - 1];
            const Where from = start.moved(position, steps);
            typename K::Key::In value;
            Tuple<i64> number;
            get<0>(number) = position;
            K::Input::template load<1>(&value, slots, from, steps);
            K::Numbers::template load<1>(&number, slots, from, steps);
            K::Values::template store<1>(&value, slots, to, steps);
            K::Positions::template store<1>(&number, slots, to, steps);
        } else {
            typename K::Inverse::In key;
            typename K::Inverse::Out value;
            get<0>(key) = entry.leading();
            K::Inverse::template apply<true>(key, value);
            K::Values::template store<1>(&value, slots, to, steps);
        }
    }

    // A bitonic sort. A tile holds lines of 2**K::bits entries each. A thread holds the 16 entries
    // whose numbers differ only in the 4 bits from `Low`, and so does 4 stages in its registers.
    template <int Low> static u32 number(int r) {
        return (threadIdx.x >> Low << (Low + held_bits) | threadIdx.x & ((1 << Low) - 1)) + (r << Low);
    }

    // A gap after every 16 words spreads a warp's accesses over the banks.
    template <int Low> static u32& shared_word(int word, int r) {
        extern __shared__ u32 tile[];
        const u32 first = number<Low>(0), step = r << Low;
        return tile[word * (tile_size + K::threads) + first + (first >> held_bits) + step + (step >> held_bits)];
    }

    // A thread writes where it last read, so only the reads have to wait.
    template <int Low> static void write(const Entry (&entries)[held]) {
#pragma unroll
        for (int i = 0; i < held * words; ++i) shared_word<Low>(i / held, i % held) = entries[i % held].words[i / held];
    }

    template <int Low> static void read(Entry (&entries)[held], bool from_other_warps) {
        if (from_other_warps) __syncthreads();
        else __syncwarp();
#pragma unroll
        for (int i = 0; i < held * words; ++i) entries[i % held].words[i / held] = shared_word<Low>(i / held, i % held);
    }

    static constexpr int top = K::tile_bits - held_bits;

    static void stage(Entry (&entries)[held], int distance) {
#pragma unroll
        for (int r = 0; r < held; ++r) {
            if (r & distance) continue;
            const Entry a = entries[r], b = entries[r | distance];
            const bool swaps = b < a;
#pragma unroll
            for (int w = 0; w < words; ++w) {
                entries[r].words[w] = swaps ? b.words[w] : a.words[w];
                entries[r | distance].words[w] = swaps ? a.words[w] : b.words[w];
            }
        }
    }

    // Of the stages that merge each bitonic run of 2**level entries, those for the bits from `First`.
    template <int First> static void merge_from(Entry (&entries)[held], int level) {
        if constexpr (First < K::bits) {
            constexpr int low = First < top ? First : top;
            if (First && level <= First) return;
            if (level > held_bits) {
                if (!First) write<0>(entries);
                merge_from<First + held_bits>(entries, level);
                read<low>(entries, First && level > 2 * held_bits);
            }
#pragma unroll
            for (int bit = First + held_bits - 1; bit >= First; --bit) {
                if (bit < K::bits && bit < level) stage(entries, 1 << (bit - low));
            }
            if (First) write<low>(entries);
        }
    }

    // Every other run must descend. Its entries are complemented, so that all stages ascend.
    static void merge(Entry (&entries)[held], int level) {
        const u32 was = level > 1 ? 1 << (level - 1) : 0, is = level < K::bits ? 1 << level : 0;
#pragma unroll
        for (int r = 0; r < held; ++r) {
            const u32 own = threadIdx.x << held_bits | (level > held_bits ? 0 : r);
            const u32 mask = bool(own & was) != bool(own & is) ? ~0u : 0;
#pragma unroll
            for (u32& word : entries[r].words) word ^= mask;
        }
        merge_from<0>(entries, level);
    }

    void sort() const {
        constexpr u32 last = (1 << K::bits) - 1;
        const Index first_line = Index(blockIdx.x) * (tile_size >> K::bits);
        Entry entries[held];
#pragma unroll
        for (int r = 0; r < held; ++r) {
            const u32 own = number<top>(r);
            entries[r] = load(line_start(first_line + (K::bits < K::tile_bits ? own >> K::bits : 0)), 0, own & last);
        }
        // Where the tile is one line, any entry may start anywhere.
        if constexpr (K::bits < K::tile_bits) write<top>(entries), read<0>(entries, true);
#pragma unroll
        for (int level = 1; level <= held_bits; ++level) {
            if (level <= K::bits) merge(entries, level);
        }
        // Unrolling wider entries gains 5%, and takes four times as long to compile.
#pragma unroll(words == 1 ? K::tile_bits : 1)
        for (int level = held_bits + 1; level <= K::bits; ++level) merge(entries, level);
        write<0>(entries), read<top>(entries, true);
#pragma unroll
        for (int r = 0; r < held; ++r) {
            const u32 own = number<top>(r);
            const Index line = first_line + (K::bits < K::tile_bits ? own >> K::bits : 0);
            if (line < Index(line_count) && (own & last) < u32(kept)) store(line_start(line), 0, entries[r], own & last);
        }
    }

    static u32 count_below(const Entry& own, const Entry* others, u32 count) {
        u32 below = 0;
#pragma unroll 8
        for (u32 i = 0; i < count; ++i) below += others[i] < own;
        return below;
    }

    // The first `kept` entries of one tile of a line. They are no greater than the last of the
    // first `kept` among the threads' least entries, and few others are. Those few are ranked.
    void select() const {
        __shared__ __align__(16) Entry candidates[K::most_kept * held];
        __shared__ Entry bound;
        __shared__ u32 found;
        const u32 tile = blockIdx.x % u32(tiles);
        const Index first = Index(tile) * tile_size;
        const Where start = line_start(blockIdx.x / u32(tiles));
        Entry entries[held];
#pragma unroll
        for (int r = 0; r < held; ++r) entries[r] = load(start, first, number<top>(r));
        Entry own = entries[0];
#pragma unroll
        for (int r = 1; r < held; ++r) {
            if (entries[r] < own) own = entries[r];
        }
        candidates[threadIdx.x] = own;
        __syncthreads();
        if (count_below(own, candidates, K::threads) == u32(kept) - 1) bound = own, found = 0;
        __syncthreads();
#pragma unroll
        for (int r = 0; r < held; ++r) {
            if (!(bound < entries[r]) && first + number<top>(r) < Index(length)) candidates[atomicAdd(&found, 1)] = entries[r];
        }
        __syncthreads();
        for (u32 i = threadIdx.x; i < found; i += K::threads) {
            const u32 rank = count_below(candidates[i], candidates, found);
            if (rank < u32(kept)) store(start, first, candidates[i], Index(tile) * Index(kept) + rank);
        }
    }
};
