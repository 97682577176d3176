package dev.paddock.device.cuda;

import dev.paddock.kernel.Sliding;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ToIntFunction;

/** A lane's cuDNN handle, with one set of descriptors that each call fills anew. */
final class CudnnHandle {
    /** A two-dimensional convolution, channels-last. For a transposed one, the one whose gradient it is. */
    record Geometry(
            Precision precision, int batch, int inputs, int outputs, int groups, Sliding down, Sliding across) {}

    /** The calls that may do a convolution, each with the algorithm that cuDNN documents for channels-last filters. */
    enum Method {
        FUSED_WITH_RELU(Cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM),
        FUSED(Cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM),
        PRECOMPUTED(Cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM),
        IMPLICIT(Cudnn.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM),
        TRANSPOSED(Cudnn.CUDNN_CONVOLUTION_BWD_DATA_ALGO_1);

        final int algorithm;

        Method(int algorithm) {
            this.algorithm = algorithm;
        }
    }

    /** Addresses. Only the fused methods read the bias, and the residual unless it is 0. */
    record Operands(long x, long weights, long bias, long residual, long out) {}

    static final long DECLINED = -1;

    private final Cudnn cudnn;
    private final Consumer<Runnable> onClose;
    private final long handle;
    private final long image;
    private final long features;
    private final long bias;
    private final long filter;
    private final long convolution;
    private final long activation;

    CudnnHandle(Cudnn cudnn, long stream, Consumer<Runnable> onClose) {
        this.cudnn = cudnn;
        this.onClose = onClose;
        handle = create(cudnn::cudnnCreate, cudnn::cudnnDestroy);
        Cudnn.check(cudnn, cudnn.cudnnSetStream(handle, stream), "cudnnSetStream");
        image = create(cudnn::cudnnCreateTensorDescriptor, cudnn::cudnnDestroyTensorDescriptor);
        features = create(cudnn::cudnnCreateTensorDescriptor, cudnn::cudnnDestroyTensorDescriptor);
        bias = create(cudnn::cudnnCreateTensorDescriptor, cudnn::cudnnDestroyTensorDescriptor);
        filter = create(cudnn::cudnnCreateFilterDescriptor, cudnn::cudnnDestroyFilterDescriptor);
        convolution = create(cudnn::cudnnCreateConvolutionDescriptor, cudnn::cudnnDestroyConvolutionDescriptor);
        activation = create(cudnn::cudnnCreateActivationDescriptor, cudnn::cudnnDestroyActivationDescriptor);
    }

    private long create(ToIntFunction<long[]> create, LongConsumer destroy) {
        long[] made = {0};
        Cudnn.check(cudnn, create.applyAsInt(made), "Starting cuDNN");
        onClose.accept(() -> destroy.accept(made[0]));
        return made[0];
    }

    /** The bytes of workspace that a call needs, or {@link #DECLINED}. */
    long workspace(Geometry geometry, Method method) {
        long[] bytes = {0};
        boolean taken = describe(geometry)
                && takes(
                        method == Method.TRANSPOSED
                                ? cudnn.cudnnGetConvolutionBackwardDataWorkspaceSize(
                                        handle, filter, features, convolution, image, method.algorithm, bytes)
                                : cudnn.cudnnGetConvolutionForwardWorkspaceSize(
                                        handle, image, filter, convolution, features, method.algorithm, bytes));
        return taken ? bytes[0] : DECLINED;
    }

    /** Queues a convolution, unless cuDNN declines it. */
    boolean convolve(Geometry geometry, Method method, Operands at, long workspace, long bytes) {
        float[] one = {1};
        float[] zero = {0};
        return describe(geometry)
                && switch (method) {
                    case PRECOMPUTED, IMPLICIT ->
                        takes(cudnn.cudnnConvolutionForward(
                                handle,
                                one,
                                image,
                                at.x(),
                                filter,
                                at.weights(),
                                convolution,
                                method.algorithm,
                                workspace,
                                bytes,
                                zero,
                                features,
                                at.out()));
                    case TRANSPOSED ->
                        takes(cudnn.cudnnConvolutionBackwardData(
                                handle,
                                one,
                                filter,
                                at.weights(),
                                features,
                                at.x(),
                                convolution,
                                method.algorithm,
                                workspace,
                                bytes,
                                zero,
                                image,
                                at.out()));
                    // With no residual, the output stands in for it, times zero.
                    case FUSED, FUSED_WITH_RELU ->
                        takes(cudnn.cudnnSetActivationDescriptor(
                                        activation,
                                        method == Method.FUSED
                                                ? Cudnn.CUDNN_ACTIVATION_IDENTITY
                                                : Cudnn.CUDNN_ACTIVATION_RELU,
                                        Cudnn.CUDNN_NOT_PROPAGATE_NAN,
                                        0))
                                && takes(cudnn.cudnnConvolutionBiasActivationForward(
                                        handle,
                                        one,
                                        image,
                                        at.x(),
                                        filter,
                                        at.weights(),
                                        convolution,
                                        method.algorithm,
                                        workspace,
                                        bytes,
                                        at.residual() == 0 ? zero : one,
                                        features,
                                        at.residual() == 0 ? at.out() : at.residual(),
                                        bias,
                                        at.bias(),
                                        activation,
                                        features,
                                        at.out()));
                };
    }

    private boolean describe(Geometry geometry) {
        int type = geometry.precision() == Precision.FP16 ? Cudnn.CUDNN_DATA_HALF : Cudnn.CUDNN_DATA_FLOAT;
        int math = switch (geometry.precision()) {
            case FP32 -> Cudnn.CUDNN_FMA_MATH;
            case TF32 -> Cudnn.CUDNN_DEFAULT_MATH;
            case FP16 -> Cudnn.CUDNN_TENSOR_OP_MATH;
        };
        int layout = Cudnn.CUDNN_TENSOR_NHWC;
        Sliding down = geometry.down();
        Sliding across = geometry.across();
        return takes(cudnn.cudnnSetTensor4dDescriptor(
                        image, layout, type, geometry.batch(), geometry.inputs(), down.in(), across.in()))
                && takes(cudnn.cudnnSetTensor4dDescriptor(
                        features, layout, type, geometry.batch(), geometry.outputs(), down.out(), across.out()))
                && takes(cudnn.cudnnSetTensor4dDescriptor(bias, layout, type, 1, geometry.outputs(), 1, 1))
                && takes(cudnn.cudnnSetFilter4dDescriptor(
                        filter,
                        type,
                        layout,
                        geometry.outputs(),
                        geometry.inputs() / geometry.groups(),
                        down.taps(),
                        across.taps()))
                && takes(cudnn.cudnnSetConvolution2dDescriptor(
                        convolution,
                        down.pad(),
                        across.pad(),
                        down.stride(),
                        across.stride(),
                        down.dilation(),
                        across.dilation(),
                        Cudnn.CUDNN_CROSS_CORRELATION,
                        Cudnn.CUDNN_DATA_FLOAT))
                && takes(cudnn.cudnnSetConvolutionGroupCount(convolution, geometry.groups()))
                && takes(cudnn.cudnnSetConvolutionMathType(convolution, math));
    }

    private boolean takes(int status) {
        if (Cudnn.declines(status)) {
            return false;
        }
        Cudnn.check(cudnn, status, "cuDNN's convolution");
        return true;
    }
}
