package dev.paddock.task.vision;

import dev.paddock.engine.TensorSpec;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.stream.Collectors;

/** The input that takes a model's picture. A width or height that may vary is -1. */
record ImageInput(String name, int planes, int width, int height) {
    static ImageInput among(List<TensorSpec> inputs) {
        List<TensorSpec> images =
                inputs.stream().filter(input -> input.shape().size() == 4).toList();
        if (images.size() != 1
                || images.get(0).dtype() != DType.FLOAT32
                || Math.abs(images.get(0).shape().get(0)) != 1
                || !List.of(-1L, 1L, 3L).contains(images.get(0).shape().get(1))) {
            throw ModelConfig.misfit(
                    "A picture needs one float32 input of shape [1, 3, height, width], but the model takes %s."
                            .formatted(describe(inputs)));
        }
        List<Long> shape = images.get(0).shape();
        return new ImageInput(
                images.get(0).name(),
                shape.get(1) == 1 ? 1 : 3,
                shape.get(3).intValue(),
                shape.get(2).intValue());
    }

    /** For a model that takes nothing else. */
    static ImageInput alone(List<TensorSpec> inputs) {
        ImageInput image = among(inputs);
        if (inputs.size() > 1) {
            throw ModelConfig.misfit("The model takes more than a picture: %s.".formatted(describe(inputs)));
        }
        return image;
    }

    boolean isFixed() {
        return width > 0 && height > 0;
    }

    static String describe(List<TensorSpec> specs) {
        return specs.stream()
                .limit(8)
                .map(spec -> "'%s' %s %s".formatted(spec.name(), spec.dtype(), spec.shape()))
                .collect(Collectors.joining(", "));
    }
}
