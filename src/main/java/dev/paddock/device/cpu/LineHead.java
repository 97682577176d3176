package dev.paddock.device.cpu;

import dev.paddock.kernel.Call;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/** A two-dimensional kernel that can compute its output a row at a time. */
interface LineHead extends Head {
    /** Whether {@link #lines} suits this one. */
    default boolean streams() {
        return true;
    }

    /** Whether its images may themselves be computed a row at a time. If not, {@link #lines} gets stored ones. */
    default boolean takesLines() {
        return true;
    }

    /** Whether a row of such an output is enough work to be done alone. */
    default boolean streams(int[] outShape) {
        return true;
    }

    /** How many of its inputs, from the first on, are images. */
    default int images() {
        return 1;
    }

    /** The kernel for one run, if it reads more of its inputs than the images. */
    default LineHead given(List<?> inputs) {
        return this;
    }

    Lines lines(List<Lines> images, int[] outShape, Epilogue epilogue);

    @Override
    default void run(Call call, Tensor out, Epilogue epilogue) {
        Lines[] images = new Lines[images()];
        Arrays.setAll(images, i -> Lines.of(call.input(i)));
        given(call.inputs()).lines(Arrays.asList(images), out.shape(), epilogue).store(call.host(), out.floats());
    }
}
