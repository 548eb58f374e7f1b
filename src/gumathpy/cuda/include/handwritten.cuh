// Runs a user's function on core slices, one thread to a slice.

#include "operands.cuh"

// `N` dimensions of an array. `T` is const for an input.
template <class T, int N> struct View {
    T* data;
    i64 shape[N];
    i64 strides[N];  // in bytes

    template <class... Index> T& operator()(Index... indices) const {
        static_assert(sizeof...(Index) == N, "a View takes one index for each dimension");
        i64 offset = 0;
        int d = 0;
        ((offset += i64(indices) * strides[d++]), ...);
        return *moved(offset);
    }

    // An element, or with more dimensions a View of the rest.
    decltype(auto) operator[](i64 index) const {
        if constexpr (N == 1) {
            return (*this)(index);
        } else {
            View<T, N - 1> rest{moved(index * strides[0])};
            for (int d = 1; d < N; ++d) rest.shape[d - 1] = shape[d], rest.strides[d - 1] = strides[d];
            return rest;
        }
    }

    i64 size() const {
        i64 product = 1;
        for (int d = 0; d < N; ++d) product *= shape[d];
        return product;
    }

    T* moved(i64 bytes) const { return (T*)((const char*)data + bytes); }
};

// Operand number `Position`, as a View, or by value if it has no dimensions.
template <int Position, class T, int N, bool Immediate> struct Argument {
    template <class Call, class Where> static auto of(const Call& call, const Where& where) {
        const Slot& slot = call.slots[Position];
        if constexpr (Immediate) {
            return bitcast<T>(slot);
        } else if constexpr (N == 0) {
            return *reinterpret_cast<const T*>(slot.pointer + where.offsets[Position]);
        } else {
            View<T, N> view{reinterpret_cast<T*>(slot.pointer + where.offsets[Position])};
            const auto& core = call.cores[Position];
            for (int d = 0; d < N; ++d) view.shape[d] = core.shape[d], view.strides[d] = core.strides[d];
            return view;
        }
    }
};

struct Unmasked {
    template <class Call, class Where> static bool of(const Call&, const Where&) { return true; }
};

// Defined after the user's source, which comes last so that its macros change nothing here.
template <class... Slices> void gumathpy_call(Slices... slices);

template <class T> constexpr bool gumathpy_is_void = false;
template <> constexpr bool gumathpy_is_void<void> = true;

template <class... Each> struct Arguments {
    template <class Call, class Where> static void pass(const Call& call, const Where& where) {
        gumathpy_call(Each::of(call, where)...);
    }
};

template <class K> struct Handwritten {
    Slot slots[K::count];
    u64 tasks;
    struct { i64 shape[K::core_rank], strides[K::core_rank]; } cores[K::count];
    Axes<K::rank, K::count> axes;

    void run() const {
        const auto task = typename K::Index(blockIdx.x) * K::threads + threadIdx.x;
        if (task >= tasks) return;
        const auto where = axes.locate(Place<typename K::Offset, K::count>{}, task);
        if (K::Mask::of(*this, where)) K::Passed::pass(*this, where);
    }
};

// NVRTC has no <cstdint>.
namespace user {
using int8_t = i8;
using uint8_t = u8;
using int16_t = i16;
using uint16_t = u16;
using int32_t = i32;
using uint32_t = u32;
using int64_t = i64;
using uint64_t = u64;
}
