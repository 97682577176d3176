// cuBLAS and cuDNN, as plain loops. Where a call allows TF32, its operands lose the bits that they would.
#include <algorithm>
#include <cstring>

#include "standin.h"

namespace {

constexpr int FLOAT = 0, HALF = 2;  // In both libraries.
constexpr int BLAS_INVALID = 7, BLAS_FAILED = 13, BAD_PARAM = 2000, NOT_SUPPORTED = 3000, DNN_FAILED = 5000;
constexpr int NHWC = 1, IMPLICIT_GEMM = 0, PRECOMP_GEMM = 1, RELU = 1, IDENTITY = 5, FMA_MATH = 3, SUMS_IN_FULL = 16;

struct Handle { Device* device; Stream* stream = nullptr; void* workspace = nullptr; int math = 0; };
// A tensor, or a filter with its output channels as n.
struct Shape {
    int type = -1, n, c, h, w;
    size_t count() const { return (size_t) n * c * h * w; }
    bool operator==(const Shape& o) const { return type == o.type && n == o.n && c == o.c && h == o.h && w == o.w; }
};
struct Convolution { int padH, padW, strideH = 0, strideW, dilationH, dilationW, groups = 1, math = 0; };
struct Activation { int mode = -1, propagatesNan; };

size_t widthOf(int type) { return type == HALF ? 2 : 4; }
bool isAligned(const void* address, size_t bytes) { return address && (uintptr_t) address % bytes == 0; }

std::vector<float> load(const void* from, int type, size_t count, bool tf32 = false) {
    std::vector<float> values(count);
    for (size_t i = reaches(from, count * widthOf(type)) ? 0 : count; i < count; i++) {
        values[i] = type == HALF ? (float) ((const _Float16*) from)[i] : ((const float*) from)[i];
        if (tf32) values[i] = __builtin_bit_cast(float, (__builtin_bit_cast(uint32_t, values[i]) + 0xfff) & ~0x1fffu);
    }
    return values;
}

void store(void* to, int type, const std::vector<float>& values) {
    for (size_t i = reaches(to, values.size() * widthOf(type)) ? 0 : values.size(); i < values.size(); i++) {
        if (type == HALF) ((_Float16*) to)[i] = values[i];
        else ((float*) to)[i] = values[i];
    }
}

float dot(const float* a, const float* b, int count) {
    float parts[8] = {}, sum = 0;
    int i = 0;
    for (; i + 8 <= count; i += 8) for (int j = 0; j < 8; j++) parts[j] += a[i + j] * b[i + j];
    for (; i < count; i++) sum += a[i] * b[i];
    for (float part : parts) sum += part;
    return sum;
}

// `count` vectors of length `depth`, from a column-major matrix that has them as its columns or as its rows.
std::vector<float> vectors(const char* matrix, int type, int lead, int count, int depth, bool columns, bool tf32) {
    std::vector<float> all = load(matrix, type, columns ? (size_t) lead * (count - 1) + depth : (size_t) lead * (depth - 1) + count, tf32);
    std::vector<float> packed((size_t) count * depth);
    for (size_t v = 0; v < (size_t) count; v++) {
        for (size_t i = 0; i < (size_t) depth; i++) packed[v * depth + i] = all[columns ? v * lead + i : i * lead + v];
    }
    return packed;
}

int outputs(int in, int pad, int taps, int dilation, int stride) { return 1 + (in + 2 * pad - (taps - 1) * dilation - 1) / stride; }

int workspaceOf(Handle* handle, Shape* x, Shape* w, Convolution* c, Shape* y, int algorithm, size_t* bytes) {
    REQUIRE(handles.count(handle) && handle->device == current, BAD_PARAM);
    REQUIRE(x->type >= 0 && x->type == w->type && x->type == y->type && c->strideH > 0, BAD_PARAM);
    REQUIRE(x->n == y->n && x->c == w->c * c->groups && y->c == w->n && w->n % c->groups == 0, BAD_PARAM);
    REQUIRE(x->h + 2 * c->padH > (w->h - 1) * c->dilationH && x->w + 2 * c->padW > (w->w - 1) * c->dilationW, BAD_PARAM);
    REQUIRE(y->h == outputs(x->h, c->padH, w->h, c->dilationH, c->strideH), BAD_PARAM);
    REQUIRE(y->w == outputs(x->w, c->padW, w->w, c->dilationW, c->strideW), BAD_PARAM);
    // As the narrowest of cuDNN's releases.
    if (algorithm != IMPLICIT_GEMM && (algorithm != PRECOMP_GEMM || c->dilationH > 1 || c->dilationW > 1)) return NOT_SUPPORTED;
    return *bytes = algorithm == PRECOMP_GEMM ? 4 * y->h * y->w : 0, 0;
}

// Visits each group of input channels with the filter's part that joins it to an output element.
template <class F> void eachTap(Shape x, Shape w, Convolution c, Shape y, F visit) {
    for (size_t pixel = 0; pixel < y.count() / y.c; pixel++) {
        for (int tap = 0; tap < w.h * w.w; tap++) {
            int row = (int) (pixel / y.w % y.h) * c.strideH - c.padH + tap / w.w * c.dilationH;
            int column = (int) (pixel % y.w) * c.strideW - c.padW + tap % w.w * c.dilationW;
            if (row < 0 || row >= x.h || column < 0 || column >= x.w) continue;
            size_t source = ((pixel / y.w / y.h * x.h + row) * x.w + column) * x.c;
            for (int k = 0; k < y.c; k++) visit(source + k / (y.c / c.groups) * w.c, ((size_t) k * w.h * w.w + tap) * w.c, pixel * y.c + k);
        }
    }
}

// `finish` may change the sums before they are stored.
int convolve(bool backward, Handle* handle, Shape* xShape, const void* in, Shape* wShape, const void* weights, Convolution* how,
             int algorithm, void* workspace, size_t bytes, Shape* yShape, void* out, std::function<void(std::vector<float>&)> finish) {
    if (needContext(__func__)) return DNN_FAILED;
    size_t needed;
    TRY(workspaceOf(handle, xShape, wShape, how, yShape, algorithm, &needed));
    REQUIRE(bytes >= needed && (needed == 0 || isAligned(workspace, 16)), BAD_PARAM);
    REQUIRE(isAligned(in, 16) && isAligned(weights, 16) && isAligned(out, 16) && in != out, BAD_PARAM);
    return enqueue(__func__, handle->stream, [=, x = *xShape, w = *wShape, c = *how, y = *yShape] {
        if (needed > 0 && reaches(workspace, needed)) memset(workspace, 0xff, needed);
        bool tf32 = x.type == FLOAT && c.math != FMA_MATH;
        std::vector<float> data = load(in, x.type, (backward ? y : x).count(), tf32), filter = load(weights, x.type, w.count(), tf32);
        std::vector<float> sums((backward ? x : y).count());
        eachTap(x, w, c, y, [&](size_t atX, size_t atW, size_t atY) {
            if (backward) for (int i = 0; i < w.c; i++) sums[atX + i] += data[atY] * filter[atW + i];
            else sums[atY] += dot(&data[atX], &filter[atW], w.c);
        });
        finish(sums);
        store(out, x.type, sums);
    });
}

int describe(Shape* shape, int format, int type, int n, int c, int h, int w) {
    REQUIRE(handles.count(shape) && format == NHWC && (type == FLOAT || type == HALF) && n > 0 && c > 0 && h > 0 && w > 0, BAD_PARAM);
    return *shape = {type, n, c, h, w}, 0;
}

}  // namespace

extern "C" const char* cublasGetStatusName(int) { return "CUBLAS_STATUS_ERROR"; }
API cublasCreate_v2(Handle** handle) { OUTSIDE_CAPTURE; return *handle = track(new Handle{current}), 0; }
API cublasDestroy_v2(Handle* handle) { CALL; TRY(needNoCapture(__func__)); return destroy(handle); }
API cublasSetStream_v2(Handle* handle, Stream* stream) { CALL; return handle->stream = stream, handle->workspace = nullptr, 0; }
API cublasSetMathMode(Handle* handle, int math) { CALL; return handle->math = math, 0; }

API cublasSetWorkspace_v2(Handle* handle, void* workspace, size_t bytes) {
    CALL;
    REQUIRE(isAligned(workspace, 256) && reaches(workspace, bytes), BLAS_INVALID);
    return handle->workspace = workspace, 0;
}

API cublasGemmStridedBatchedEx(Handle* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, const char* a,
                               int typeA, int leadA, long long strideA, const char* b, int typeB, int leadB, long long strideB,
                               const float* beta, char* c, int type, int leadC, long long strideC, int batches, int compute, int algorithm) {
    CALL;
    if (needContext(__func__)) return BLAS_FAILED;
    REQUIRE(handles.count(handle) && handle->device == current && handle->workspace, BLAS_INVALID);
    REQUIRE(m > 0 && n > 0 && k > 0 && batches > 0 && batches <= 65535 && *alpha == 1 && *beta == 0 && algorithm == -1, BLAS_INVALID);
    REQUIRE(leadA >= (transposeA ? k : m) && leadB >= (transposeB ? n : k) && leadC == m, BLAS_INVALID);
    REQUIRE(typeA == type && typeB == type && (compute == 68 || (compute == 77 && type == FLOAT)), BLAS_INVALID);
    REQUIRE(type == FLOAT || handle->math == SUMS_IN_FULL, BLAS_INVALID);  // Or cuBLAS may add partial sums as halves.
    REQUIRE(batches == 1 || strideC >= (long long) m * n, BLAS_INVALID);
    return enqueue(__func__, handle->stream, [=] {
        for (size_t batch = 0, width = widthOf(type); batch < (size_t) batches && reaches(handle->workspace, 1); batch++) {
            std::vector<float> rows = vectors(a + batch * strideA * width, type, leadA, m, k, transposeA, compute == 77);
            std::vector<float> columns = vectors(b + batch * strideB * width, type, leadB, n, k, !transposeB, compute == 77);
            std::vector<float> product((size_t) m * n);
            for (size_t i = 0; i < (size_t) m; i++) {
                for (size_t j = 0; j < (size_t) n; j++) product[j * m + i] = dot(&rows[i * k], &columns[j * k], k);
            }
            store(c + batch * strideC * width, type, product);
        }
    });
}

API cublasGemmEx(Handle* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha, const char* a, int typeA, int leadA,
                 const char* b, int typeB, int leadB, const float* beta, char* c, int type, int leadC, int compute, int algorithm) {
    CALL;
    return cublasGemmStridedBatchedEx(
        handle, transposeA, transposeB, m, n, k, alpha, a, typeA, leadA, 0, b, typeB, leadB, 0, beta, c, type, leadC, 0, 1, compute, algorithm);
}

extern "C" size_t cudnnGetCudartVersion() { return std::max(13000, planted(__func__)); }
extern "C" const char* cudnnGetErrorString(int) { return "CUDNN_STATUS_ERROR"; }
API cudnnCreate(Handle** handle) { OUTSIDE_CAPTURE; return *handle = track(new Handle{current}), 0; }
API cudnnDestroy(Handle* handle) { CALL; TRY(needNoCapture(__func__)); return destroy(handle); }
API cudnnSetStream(Handle* handle, Stream* stream) { CALL; return handle->stream = stream, 0; }

#define DESCRIPTOR(kind, Type)                                                              \
    API cudnnCreate##kind##Descriptor(Type** made) { CALL; return *made = track(new Type), 0; } \
    API cudnnDestroy##kind##Descriptor(Type* made) { CALL; return destroy(made); }
DESCRIPTOR(Tensor, Shape) DESCRIPTOR(Filter, Shape) DESCRIPTOR(Convolution, Convolution) DESCRIPTOR(Activation, Activation)

API cudnnSetTensor4dDescriptor(Shape* shape, int format, int type, int n, int c, int h, int w) { CALL; return describe(shape, format, type, n, c, h, w); }
API cudnnSetFilter4dDescriptor(Shape* shape, int type, int format, int k, int c, int h, int w) { CALL; return describe(shape, format, type, k, c, h, w); }
API cudnnSetConvolutionGroupCount(Convolution* c, int groups) { return c->groups = groups, 0; }
API cudnnSetConvolutionMathType(Convolution* c, int math) { return c->math = math, 0; }
API cudnnSetActivationDescriptor(Activation* a, int mode, int propagatesNan, double) { return *a = {mode, propagatesNan}, 0; }

API cudnnSetConvolution2dDescriptor(Convolution* c, int padH, int padW, int strideH, int strideW, int dilationH, int dilationW, int mode, int compute) {
    CALL;
    REQUIRE(padH >= 0 && padW >= 0 && strideH > 0 && strideW > 0 && dilationH > 0 && dilationW > 0 && mode == 1 && compute == FLOAT, BAD_PARAM);
    return *c = {padH, padW, strideH, strideW, dilationH, dilationW}, 0;
}

API cudnnGetConvolutionForwardWorkspaceSize(Handle* handle, Shape* x, Shape* w, Convolution* c, Shape* y, int algorithm, size_t* bytes) {
    CALL;
    return workspaceOf(handle, x, w, c, y, algorithm, bytes);
}

API cudnnGetConvolutionBackwardDataWorkspaceSize(Handle* handle, Shape* w, Shape* dy, Convolution* c, Shape* dx, int algorithm, size_t* bytes) {
    CALL;
    return workspaceOf(handle, dx, w, c, dy, algorithm, bytes);
}

API cudnnConvolutionForward(Handle* handle, const float* alpha, Shape* xShape, const void* x, Shape* wShape, const void* w, Convolution* c,
                            int algorithm, void* workspace, size_t bytes, const float* beta, Shape* yShape, void* y) {
    CALL;
    REQUIRE(*alpha == 1 && *beta == 0, BAD_PARAM);
    return convolve(false, handle, xShape, x, wShape, w, c, algorithm, workspace, bytes, yShape, y, [](auto&) {});
}

API cudnnConvolutionBackwardData(Handle* handle, const float* alpha, Shape* wShape, const void* w, Shape* dyShape, const void* dy, Convolution* c,
                                 int algorithm, void* workspace, size_t bytes, const float* beta, Shape* dxShape, void* dx) {
    CALL;
    REQUIRE(*alpha == 1 && *beta == 0, BAD_PARAM);
    return convolve(true, handle, dxShape, dy, wShape, w, c, algorithm, workspace, bytes, dyShape, dx, [](auto&) {});
}

API cudnnConvolutionBiasActivationForward(Handle* handle, const float* alpha1, Shape* xShape, const void* x, Shape* wShape, const void* w,
                                          Convolution* c, int algorithm, void* workspace, size_t bytes, const float* alpha2, Shape* zShape,
                                          const void* z, Shape* biasShape, const void* bias, Activation* activation, Shape* yShape, void* y) {
    CALL;
    REQUIRE(*alpha1 == 1 && *zShape == *yShape && *biasShape == (Shape{yShape->type, 1, yShape->c, 1, 1}), BAD_PARAM);
    REQUIRE(isAligned(z, 16) && isAligned(bias, 16) && z != x, BAD_PARAM);
    bool relu = activation->mode == RELU;
    if (activation->propagatesNan || c->groups > 1 || !(relu || (activation->mode == IDENTITY && algorithm == PRECOMP_GEMM))) return NOT_SUPPORTED;
    return convolve(false, handle, xShape, x, wShape, w, c, algorithm, workspace, bytes, yShape, y, [=, factor = *alpha2, out = *yShape](auto& sums) {
        std::vector<float> terms = load(bias, out.type, out.c), residual = load(z, out.type, out.count());
        for (size_t i = 0; i < sums.size(); i++) {
            sums[i] += terms[i % out.c] + (factor == 0 ? 0 : factor * residual[i]);
            if (relu && !(sums[i] > 0)) sums[i] = 0;
        }
    });
}
