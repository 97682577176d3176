package dev.paddock.device.cpu;

import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;

/** A two-dimensional kernel that can compute its output a row at a time. */
interface LineHead extends Head {
    /** Whether {@link #lines} suits this one. */
    default boolean streams() {
        return true;
    }

    /** Whether its input may itself be computed a row at a time. If not, {@link #lines} gets a stored one. */
    default boolean takesLines() {
        return true;
    }

    Lines lines(Lines input, int[] outShape, Epilogue epilogue);

    @Override
    default void run(Call call, Tensor out, Epilogue epilogue) {
        lines(Lines.of(call.input(0)), out.shape(), epilogue).store(call.host(), out.floats());
    }
}
