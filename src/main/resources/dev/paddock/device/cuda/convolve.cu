// A thread to an output element. It serves depthwise convolutions, and any that cuDNN does not take.
struct Axis { i64 in, out, taps, stride, dilation, pad; };
struct Arguments {
    const X* x;
    const WEIGHT* weights;
    // The steps are those of the weights' first axis, their second, and their taps.
    i64 count, inputs, outputs, groupInputs, groupOutputs, firstStep, secondStep, tapStep;
    Axis axes[3];
    Chain chain;
};

// The input position that a tap joins to an output position; negative for none.
INLINE int source(const Axis& axis, int output, int tap) {
    const int stride = (int) axis.stride, shift = tap * (int) axis.dilation - (int) axis.pad;
    if (TRANSPOSED && (output < shift || (output - shift) % stride != 0)) return -1;
    const int position = TRANSPOSED ? (output - shift) / stride : output * stride + shift;
    return position < (int) axis.in ? position : -1;
}

KERNEL {
    FOR_EACH(i, a.count) {
        u32 image = i;
        const u32 channel = peel(image, a.outputs);
        const int column = peel(image, a.axes[2].out);
        const int row = peel(image, a.axes[1].out);
        const int layer = peel(image, a.axes[0].out);
        const u32 firstInput = channel / (u32) a.groupOutputs * (u32) a.groupInputs;
        const WEIGHT* filter = a.weights
            + (TRANSPOSED ? firstInput * a.firstStep + channel % (u32) a.groupOutputs * a.secondStep : channel * a.firstStep);
        const u32 inputStep = (u32) (TRANSPOSED ? a.firstStep : a.secondStep);
        float total = 0;
        for (int d = 0; d < (int) a.axes[0].taps; d++) {
            const int z = source(a.axes[0], layer, d);
            for (int h = 0; z >= 0 && h < (int) a.axes[1].taps; h++) {
                const int y = source(a.axes[1], row, h);
                for (int w = 0; y >= 0 && w < (int) a.axes[2].taps; w++) {
                    const int x = source(a.axes[2], column, w);
                    if (x < 0) continue;
                    const u32 pixel = ((image * (u32) a.axes[0].in + z) * (u32) a.axes[1].in + y) * (u32) a.axes[2].in + x;
                    const u32 tap = (d * (u32) a.axes[1].taps + h) * (u32) a.axes[2].taps + w;
                    for (u32 c = 0; c < (u32) a.groupInputs; c++) {
                        total += widen(a.x[pixel * (u32) a.inputs + firstInput + c])
                            * widen(filter[tap * (u32) a.tapStep + c * inputStep]);
                    }
                }
            }
        }
        emit(a.chain, i, total);
    }
}
