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

    template <int From, int To> static void exchange(Entry (&entries)[held]) {
        if constexpr (From != To) {
            // A thread writes where it last read, so only the reads have to wait.
#pragma unroll
            for (int i = 0; i < held * words; ++i) shared_word<From>(i / held, i % held) = entries[i % held].words[i / held];
            if (From <= 5 && To <= 5) __syncwarp();
            else __syncthreads();
#pragma unroll
            for (int i = 0; i < held * words; ++i) entries[i % held].words[i / held] = shared_word<To>(i / held, i % held);
        }
    }

    static constexpr int top = K::tile_bits - held_bits;
    static constexpr int low_for(int bit) { return bit / held_bits * held_bits < top ? bit / held_bits * held_bits : top; }

    // The stages from `Bit` down, which merge each bitonic run of 2**(Bit + 1) entries.
    template <int Bit, int From> static void merge(Entry (&entries)[held]) {
        constexpr int low = low_for(Bit), distance = 1 << (Bit - low);
        exchange<From, low>(entries);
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
        if constexpr (Bit > 0) merge<Bit - 1, low>(entries);
    }

    // Every other run must descend. Its entries are complemented, so that all stages ascend.
    template <int Level> static void sort_from(Entry (&entries)[held]) {
        constexpr u32 was = Level > 1 ? 1 << (Level - 1) : 0, is = Level < K::bits ? 1 << Level : 0;
#pragma unroll
        for (int r = 0; r < held; ++r) {
            const u32 own = threadIdx.x << held_bits | r, mask = bool(own & was) != bool(own & is) ? ~0u : 0;
#pragma unroll
            for (u32& word : entries[r].words) word ^= mask;
        }
        merge<Level - 1, 0>(entries);
        if constexpr (Level < K::bits) sort_from<Level + 1>(entries);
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
        if constexpr (K::bits < K::tile_bits) exchange<top, 0>(entries);
        sort_from<1>(entries);
        exchange<0, top>(entries);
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
