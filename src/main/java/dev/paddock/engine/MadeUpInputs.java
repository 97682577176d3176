package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Inputs for a model of which only the signature is known. */
final class MadeUpInputs {
    /** Sizes to try for dynamic axes other than the batch. Networks that shrink an image need room. */
    static final List<Integer> SIZES = List.of(64, 224, 1);

    private static final int COLOURS = 3;
    private static final int MOST_ELEMENTS = 1 << 23;

    private MadeUpInputs() {}

    /** Ones: a valid id, length, mask and scale alike. */
    static Map<String, Tensor> ones(List<TensorSpec> specs, int dynamicSize) {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        long elements = 0;
        for (TensorSpec spec : specs) {
            int[] shape = IntStream.range(0, spec.shape().size())
                    .map(axis -> spec.shape().get(axis) >= 0
                            ? (int) Math.min(spec.shape().get(axis), Integer.MAX_VALUE)
                            : axis == 0 ? 1 : axis == 1 && spec.shape().size() == 4 ? COLOURS : dynamicSize)
                    .toArray();
            elements += Tensor.sizeOf(shape);
            if (elements > MOST_ELEMENTS) {
                throw new PaddockException(
                        ErrorCode.TOO_LARGE, "Made-up inputs would be too large.", "Send a first request instead.");
            }
            Tensor ones = Tensor.zeros(spec.dtype(), shape);
            IntStream.range(0, ones.size()).forEach(i -> ones.setLong(i, 1));
            inputs.put(spec.name(), ones);
        }
        return inputs;
    }
}
