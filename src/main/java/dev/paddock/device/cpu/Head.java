package dev.paddock.device.cpu;

import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;

/** A vector kernel for a heavy operator, which hands each finished stretch of its output to an epilogue. */
interface Head {
    /** The operator's inputs come first in the call, but for those that the kernel holds. */
    void run(Call call, Tensor out, Epilogue epilogue);
}
