package dev.paddock.cli;

import dev.paddock.engine.TensorSpec;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Inputs for timing a model, the same every time. */
final class MadeUpInputs {
    private static final int COLOURS = 3;
    private static final int PICTURE_SIDE = 224;
    private static final int LENGTH = 64;

    private MadeUpInputs() {}

    /** The given inputs, and made-up ones for the rest. */
    static Map<String, Tensor> complete(List<TensorSpec> specs, Map<String, Tensor> given) {
        Map<String, Tensor> inputs = new LinkedHashMap<>(given);
        int batch = batch(specs, given);
        specs.forEach(spec -> inputs.computeIfAbsent(spec.name(), name -> make(spec, batch)));
        return inputs;
    }

    /** The first size of an input that is given or fixed, so that choosing one input's batch chooses the others'. */
    private static int batch(List<TensorSpec> specs, Map<String, Tensor> given) {
        for (TensorSpec spec : specs) {
            Tensor tensor = given.get(spec.name());
            if (spec.shape().size() > 1 && (tensor == null ? spec.shape().get(0) >= 0 : tensor.rank() > 0)) {
                return tensor == null ? size(spec.shape().get(0)) : tensor.dim(0);
            }
        }
        return 1;
    }

    /** Large float tensors get noise. The rest get ones, which are a valid id, length, mask and scale alike. */
    private static Tensor make(TensorSpec spec, int batch) {
        int[] shape = new int[spec.shape().size()];
        Arrays.setAll(shape, axis -> {
            long declared = spec.shape().get(axis);
            if (declared >= 0 || axis == 0) {
                return declared >= 0 ? size(declared) : batch;
            }
            return shape.length != 4 ? LENGTH : axis == 1 ? COLOURS : PICTURE_SIDE;
        });
        Tensor tensor = Tensor.zeros(spec.dtype(), shape);
        boolean noise = spec.dtype().isFloat() && shape.length > 0 && tensor.size(1, shape.length) > 4;
        SplittableRandom random = new SplittableRandom(0);
        for (int i = 0; i < tensor.size(); i++) {
            tensor.setDouble(i, noise ? random.nextDouble() : 1);
        }
        return tensor;
    }

    private static int size(long declared) {
        return (int) Math.min(declared, Integer.MAX_VALUE);
    }
}
