// Lets g++ compile a CUDA kernel. kernels.cpp runs each of its threads as a coroutine.
#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(threads)
#define __shared__ static

struct Index { unsigned x; };
static Index threadIdx, blockIdx, gridDim;

extern "C" {
void __syncthreads();
float fabsf(float), rintf(float), roundf(float), floorf(float), ceilf(float), truncf(float), sqrtf(float), expf(float),
    expm1f(float), logf(float), log1pf(float), log2f(float), log10f(float), erff(float), erfcf(float), sinf(float),
    cosf(float), tanf(float), asinf(float), acosf(float), atanf(float), sinhf(float), coshf(float), tanhf(float),
    asinhf(float), acoshf(float), atanhf(float), powf(float, float), atan2f(float, float), copysignf(float, float),
    fminf(float, float), fmaxf(float, float);
}

static inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
static inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
static inline float __fmul_rn(float a, float b) {
    float product = a * b;
    __asm__("" : "+x"(product));
    return product;
}
static inline unsigned long long atomicCAS(unsigned long long* at, unsigned long long old, unsigned long long next) {
    return __sync_val_compare_and_swap(at, old, next);
}

// The only PTX in the kernels converts between halves and floats.
template <class H> static void convert(float& to, H from) { to = __builtin_bit_cast(_Float16, from); }
template <class H> static void convert(H& to, float from) { to = __builtin_bit_cast(H, (_Float16) from); }
#define asm(...) convert(to, from)

// Follows the kernel.
#define ENTRY                                                                                \
    extern "C" const unsigned long argumentBytes = sizeof(Arguments), blockThreads = BLOCK;  \
    extern "C" Index* const indices[] = {&threadIdx, &blockIdx, &gridDim};                   \
    extern "C" void enter(const void* arguments) { run(*(const Arguments*) arguments); }
