package dev.paddock.device.cuda;

import com.sun.jna.Library;

/** The part of {@code cudnn.h} that is used. */
interface Cudnn extends Library {
    int CUDNN_STATUS_SUCCESS = 0;
    int CUDNN_STATUS_BAD_PARAM = 2000;
    int CUDNN_STATUS_INTERNAL_ERROR = 4000;
    int CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED = 4004;
    int CUDNN_DATA_FLOAT = 0;
    int CUDNN_DATA_HALF = 2;
    int CUDNN_TENSOR_NHWC = 1;
    int CUDNN_CROSS_CORRELATION = 1;
    int CUDNN_DEFAULT_MATH = 0;
    int CUDNN_TENSOR_OP_MATH = 1;
    int CUDNN_FMA_MATH = 3;
    int CUDNN_ACTIVATION_RELU = 1;
    int CUDNN_ACTIVATION_IDENTITY = 5;
    int CUDNN_NOT_PROPAGATE_NAN = 0;
    int CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM = 0;
    int CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM = 1;
    int CUDNN_CONVOLUTION_BWD_DATA_ALGO_1 = 1;

    long cudnnGetCudartVersion();

    String cudnnGetErrorString(int status);

    int cudnnCreate(long[] handle);

    int cudnnDestroy(long handle);

    int cudnnSetStream(long handle, long stream);

    int cudnnCreateTensorDescriptor(long[] descriptor);

    int cudnnDestroyTensorDescriptor(long descriptor);

    int cudnnSetTensor4dDescriptor(long descriptor, int format, int type, int n, int c, int h, int w);

    int cudnnCreateFilterDescriptor(long[] descriptor);

    int cudnnDestroyFilterDescriptor(long descriptor);

    int cudnnSetFilter4dDescriptor(long descriptor, int type, int format, int k, int c, int h, int w);

    int cudnnCreateConvolutionDescriptor(long[] descriptor);

    int cudnnDestroyConvolutionDescriptor(long descriptor);

    int cudnnSetConvolution2dDescriptor(
            long descriptor,
            int padH,
            int padW,
            int strideH,
            int strideW,
            int dilationH,
            int dilationW,
            int mode,
            int computeType);

    int cudnnSetConvolutionGroupCount(long descriptor, int groups);

    int cudnnSetConvolutionMathType(long descriptor, int mathType);

    int cudnnCreateActivationDescriptor(long[] descriptor);

    int cudnnDestroyActivationDescriptor(long descriptor);

    int cudnnSetActivationDescriptor(long descriptor, int mode, int nanPropagation, double coefficient);

    int cudnnGetConvolutionForwardWorkspaceSize(
            long handle,
            long xDescriptor,
            long wDescriptor,
            long convolution,
            long yDescriptor,
            int algorithm,
            long[] bytes);

    int cudnnConvolutionForward(
            long handle,
            float[] alpha,
            long xDescriptor,
            long x,
            long wDescriptor,
            long w,
            long convolution,
            int algorithm,
            long workspace,
            long workspaceBytes,
            float[] beta,
            long yDescriptor,
            long y);

    int cudnnConvolutionBiasActivationForward(
            long handle,
            float[] alpha1,
            long xDescriptor,
            long x,
            long wDescriptor,
            long w,
            long convolution,
            int algorithm,
            long workspace,
            long workspaceBytes,
            float[] alpha2,
            long zDescriptor,
            long z,
            long biasDescriptor,
            long bias,
            long activation,
            long yDescriptor,
            long y);

    int cudnnGetConvolutionBackwardDataWorkspaceSize(
            long handle,
            long wDescriptor,
            long dyDescriptor,
            long convolution,
            long dxDescriptor,
            int algorithm,
            long[] bytes);

    int cudnnConvolutionBackwardData(
            long handle,
            float[] alpha,
            long wDescriptor,
            long w,
            long dyDescriptor,
            long dy,
            long convolution,
            int algorithm,
            long workspace,
            long workspaceBytes,
            float[] beta,
            long dxDescriptor,
            long dx);

    static void check(Cudnn cudnn, int status, String call) {
        if (status != CUDNN_STATUS_SUCCESS) {
            throw new CudaException(
                    call + " gave " + cudnn.cudnnGetErrorString(status),
                    status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED);
        }
    }

    /** Whether cuDNN turned a call down before doing anything: with BAD_PARAM, NOT_SUPPORTED, or a kind of either. */
    static boolean declines(int status) {
        return status >= CUDNN_STATUS_BAD_PARAM && status < CUDNN_STATUS_INTERNAL_ERROR;
    }
}
