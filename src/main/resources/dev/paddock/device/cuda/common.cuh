// Heads every kernel. It includes nothing, since a machine that runs models need not have CUDA's headers.
// A kernel is called `run`, and takes one struct of 8-byte fields. No tensor has 2^31 elements.

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned int u32;
typedef signed char i8;
typedef unsigned char u8;

#define INLINE static __device__ __forceinline__
#define KERNEL extern "C" __global__ void __launch_bounds__(BLOCK) run(const Arguments a)
#define FOR_EACH(i, count) for (u32 i = blockIdx.x * BLOCK + threadIdx.x; i < (u32) (count); i += gridDim.x * BLOCK)
#define INF __int_as_float(0x7f800000)
#define MOST_I64 0x7fffffffffffffffLL

struct Half { unsigned short bits; };
struct Flag { u8 value; };

// Whatever an element is stored as, it is worked on as a float or an i64.
INLINE float widen(float x) { return x; }
INLINE i64 widen(i64 x) { return x; }
INLINE i64 widen(int x) { return x; }
INLINE i64 widen(i8 x) { return x; }
INLINE i64 widen(u8 x) { return x; }
INLINE i64 widen(Flag x) { return x.value != 0; }
INLINE float widen(Half from) {
    float to;
    asm("cvt.f32.f16 %0, %1;" : "=f"(to) : "h"(from.bits));
    return to;
}

INLINE i64 whole(i64 x) { return x; }
INLINE i64 whole(float x) {
    return x != x ? 0 : x >= 9223372036854775808.0f ? MOST_I64 : x < -9223372036854775808.0f ? -MOST_I64 - 1 : (i64) x;
}

template <class To, class From> INLINE void put(To& to, From from) { to = (To) whole(from); }
template <class From> INLINE void put(float& to, From from) { to = (float) from; }
template <class From> INLINE void put(Flag& to, From from) { to.value = from != 0; }
template <class From> INLINE void put(Half& to, From value) {
    const float from = (float) value;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(from));
}

// NaN wins, and 0 is above -0.
INLINE float larger(float a, float b) { return a != a || a > b || (a == b && __float_as_int(b) < 0) ? a : b; }
INLINE float smaller(float a, float b) { return a != a || a < b || (a == b && __float_as_int(a) < 0) ? a : b; }
INLINE i64 larger(i64 a, i64 b) { return a > b ? a : b; }
INLINE i64 smaller(i64 a, i64 b) { return a < b ? a : b; }

// Integers wrap.
template <class T> INLINE T plus(T a, T b) { return a + b; }
template <class T> INLINE T times(T a, T b) { return a * b; }
// NVRTC would fuse a plain product with the sum after it, so that x * x - x * x could be negative.
INLINE float times(float a, float b) { return __fmul_rn(a, b); }
INLINE i64 plus(i64 a, i64 b) { return (i64) ((u64) a + (u64) b); }
INLINE i64 times(i64 a, i64 b) { return (i64) ((u64) a * (u64) b); }

// A check that the host looks at once the stream is idle. `report` keeps the first that failed, and a number about it.
struct Check { u64* report; u64 number; };

INLINE i64 fail(const Check& check, i64 detail) {
    if (atomicCAS(check.report, 0ULL, check.number) == 0) check.report[1] = (u64) detail;
    return 0;
}

INLINE i64 quotient(i64 a, i64 b, const Check& check) { return b == 0 ? fail(check, 0) : b == -1 ? times(a, b) : a / b; }
INLINE i64 floorQuotient(i64 a, i64 b, const Check& check) {
    const i64 cut = quotient(a, b, check);
    return b != 0 && times(cut, b) != a && (a < 0) != (b < 0) ? cut - 1 : cut;
}

// Neighbouring elements, moved by one instruction.
template <class T, int N> struct alignas(sizeof(T) * N) Pack { T at[N]; };

template <int RANK> INLINE void locate(u32 index, const i64 (&sizes)[RANK], int (&place)[RANK]) {
#pragma unroll
    for (int axis = RANK - 1; axis > 0; axis--) {
        place[axis] = (int) (index % (u32) sizes[axis]);
        index /= (u32) sizes[axis];
    }
    place[0] = (int) index;
}

template <int RANK> INLINE int offset(const int (&place)[RANK], const i64 (&strides)[RANK]) {
    int sum = 0;
#pragma unroll
    for (int axis = 0; axis < RANK; axis++) sum += place[axis] * (int) strides[axis];
    return sum;
}

// A tensor seen as [outer, length, inner], where `lanes` threads of a block share each line along the middle axis.
struct Lines { i64 count, length, inner, lanes; };

// One thread's share of a line. Threads past the last line have no elements, but still meet the others in `fold`.
struct Share {
    u32 line, first, step, from, to, lanes, gap;
    bool leads;

    __device__ __forceinline__ Share(const Lines& lines) {
        lanes = (u32) lines.lanes;
        step = (u32) lines.inner;
        const u32 perBlock = BLOCK / lanes;
        // Neighbouring threads read neighbouring elements.
        gap = step == 1 ? 1 : perBlock;
        from = step == 1 ? threadIdx.x % lanes : threadIdx.x / perBlock;
        line = blockIdx.x * perBlock + (step == 1 ? threadIdx.x / lanes : threadIdx.x % perBlock);
        to = line < (u32) lines.count ? (u32) lines.length : 0;
        first = line / step * to * step + line % step;
        leads = from == 0 && to > 0;
    }

    __device__ __forceinline__ u32 at(u32 i) const { return first + i * step; }

    // Gives each thread of a line what `combine` makes of all their values, always in the same order.
    template <class T, class F> __device__ __forceinline__ T fold(T value, F combine) const {
        __shared__ T values[BLOCK];
        values[threadIdx.x] = value;
        __syncthreads();
        for (u32 half = lanes / 2; half > 0; half /= 2) {
            if (from < half) values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half * gap]);
            __syncthreads();
        }
        value = values[threadIdx.x - from * gap];
        __syncthreads();
        return value;
    }
};

#define FOR_SHARE(i, share) for (u32 i = share.from; i < share.to; i += share.lanes)

// Takes the last coordinate off a flat index.
INLINE int peel(u32& index, i64 size) {
    const u32 coordinate = index % (u32) size;
    index /= (u32) size;
    return (int) coordinate;
}
