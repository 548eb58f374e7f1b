// A kernel's operands: where their elements are, and how they are read and written.

#include "primitives.cuh"

template <int... I> struct Indices {};
template <int... I, int... J> Indices<I..., int(sizeof...(I)) + J...> appended(Indices<I...>, Indices<J...>);
// By halves, as templates may nest only 200 deep.
template <int N> struct Counted {
    using type = decltype(appended(typename Counted<N / 2>::type{}, typename Counted<N - N / 2>::type{}));
};
template <> struct Counted<0> { using type = Indices<>; };
template <> struct Counted<1> { using type = Indices<0>; };
template <int N> using Range = typename Counted<N>::type;

// One element of each of several operands.
template <int I, class T> struct Field { T value; };
template <class Numbers, class... T> struct Fields;
template <int... I, class... T> struct Fields<Indices<I...>, T...> : Field<I, T>... {};
template <class... T> using Tuple = Fields<Range<sizeof...(T)>, T...>;
template <int I, class T> T& get(Field<I, T>& field) { return field.value; }
template <int I, class T> const T& get(const Field<I, T>& field) { return field.value; }

// Copy each field of `from` to the field of `to` whose number is `Shift` higher.
template <int Shift, class To, int... I, class... T> void copy_fields(To& to, const Fields<Indices<I...>, T...>& from) {
    ((get<Shift + I>(to) = get<I>(from)), ...);
}

// Fill `to` from the first fields of `from`.
template <class From, int... I, class... T> void take_fields(Fields<Indices<I...>, T...>& to, const From& from) {
    ((get<I>(to) = get<I>(from)), ...);
}

template <class Of> constexpr int field_count = 0;
template <class Numbers, class... T> constexpr int field_count<Fields<Numbers, T...>> = sizeof...(T);

// How the elements that one thread takes together are reached.
enum class Access {
    vector,     // side by side and aligned: one access of up to 16 bytes
    strided,    // one by one
    unaligned,  // one by one, byte by byte
    repeated,   // all one element
    immediate,  // one element, passed in place of the pointer
    counting,   // the address itself
};

struct alignas(16) Slot {
    char* pointer;
    u64 rest_of_immediate;

    i64 word(i64 index) const { return __ldg(reinterpret_cast<const i64*>(pointer) + index); }
};

template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector { T lanes[N]; };

// Operand number `Position` of the kernel, which is field `Number` of its function's tuple.
template <int Position, int Number, class T, Access How> struct Operand {
    static constexpr int position = Position, number = Number;
    using Element = T;

    template <int N, class Elements, class Offset>
    static void load(Elements* elements, const Slot& slot, Offset offset, Offset step) {
        const char* address = slot.pointer + offset;
        Vector<T, N> found;
        if constexpr (How == Access::vector) {
            found = *reinterpret_cast<const Vector<T, N>*>(address);
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                if constexpr (How == Access::immediate) found.lanes[i] = bitcast<T>(slot);
                else if constexpr (How == Access::counting) found.lanes[i] = bitcast<T>(slot) + T(offset + i * step);
                else if constexpr (How == Access::unaligned) memcpy(&found.lanes[i], address + i * step, sizeof(T));
                else found.lanes[i] = *reinterpret_cast<const T*>(address + (How == Access::repeated ? 0 : i * step));
            }
        }
#pragma unroll
        for (int i = 0; i < N; ++i) get<Number>(elements[i]) = found.lanes[i];
    }

    template <int N, class Elements, class Offset>
    static void store(const Elements* elements, const Slot& slot, Offset offset, Offset step) {
        char* address = slot.pointer + offset;
        Vector<T, N> made;
#pragma unroll
        for (int i = 0; i < N; ++i) made.lanes[i] = get<Number>(elements[i]);
        if constexpr (How == Access::vector) {
            *reinterpret_cast<Vector<T, N>*>(address) = made;
        } else {
#pragma unroll
            for (int i = 0; i < N; ++i) {
                if constexpr (How == Access::unaligned) memcpy(address + i * step, &made.lanes[i], sizeof(T));
                else *reinterpret_cast<T*>(address + i * step) = made.lanes[i];
            }
        }
    }
};

// For each operand, the first that has its strides; -1 if they are 0. Such operands then share
// their arithmetic and its registers. With no numbers, each has strides of its own.
template <int... Numbers> struct Alike {
    static constexpr int first(int k) {
        constexpr int numbers[] = {Numbers..., 0};
        return sizeof...(Numbers) ? numbers[k] : k;
    }
};

// A byte offset for each of a kernel's operands.
template <class Offset, int Count> struct Place {
    Offset offsets[Count];

    template <class Same = Alike<>, class Index> Place moved(Index steps, const i64 (&strides)[Count]) const {
        Place result;
#pragma unroll
        for (int k = 0; k < Count; ++k) {
            const int first = Same::first(k);
            result.offsets[k] = offsets[k] + (first < 0 ? 0 : Offset(steps) * Offset(strides[first]));
        }
        return result;
    }
};

// A function's inputs, or its outputs. `N` elements are taken, `steps` bytes apart.
template <class... Each> struct Operands {
    using Elements = Fields<Indices<Each::number...>, typename Each::Element...>;

    template <int N, class Elements, class Offset, int Count>
    static void load(Elements* elements, const Slot* slots, const Place<Offset, Count>& place, const i64* steps) {
        (Each::template load<N>(elements, slots[Each::position], place.offsets[Each::position], Offset(steps[Each::position])), ...);
    }

    template <int N, class Elements, class Offset, int Count>
    static void store(const Elements* elements, const Slot* slots, const Place<Offset, Count>& place, const i64* steps) {
        (Each::template store<N>(elements, slots[Each::position], place.offsets[Each::position], Offset(steps[Each::position])), ...);
    }
};

template <class Function> __noinline__ typename Function::Out apply_exactly(typename Function::In in) {
    typename Function::Out out;
    Function::template apply<true>(in, out);
    return out;
}

// A function of N elements held in registers: straight-line code, and calls if it was not enough.
template <class Function, int N> void apply_each(const typename Function::In* in, typename Function::Out* out) {
    bool unusual = false;
#pragma unroll
    for (int i = 0; i < N; ++i) unusual |= Function::template apply<false>(in[i], out[i]);
    if (unusual) {
#pragma unroll
        for (int i = 0; i < N; ++i) out[i] = apply_exactly<Function>(in[i]);
    }
}

// One loop. Below 2**31, dividing by its extent is a multiplication (Granlund and Montgomery).
template <int Count> struct Axis {
    u64 extent, multiplier, shift;
    i64 strides[Count];

    u32 quotient(u32 index) const { return (__umulhi(index, u32(multiplier)) + index) >> u32(shift); }
    u64 quotient(u64 index) const { return index / extent; }
};

// Nested loops, the innermost first.
template <int Rank, int Count, class Same = Alike<>> struct Axes {
    Axis<Count> axes[Rank];

    // `place`, moved to trip number `index` through the loops.
    template <class Offset, class Index> Place<Offset, Count> locate(Place<Offset, Count> place, Index index) const {
#pragma unroll
        for (int d = 0; d < Rank - 1; ++d) {
            const Index outer = axes[d].quotient(index);
            place = place.template moved<Same>(index - outer * Index(axes[d].extent), axes[d].strides);
            index = outer;
        }
        return place.template moved<Same>(index, axes[Rank - 1].strides);
    }
};
