package dev.paddock.task.ocr;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.task.Ranking;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.Section;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The one input of a model that takes pictures as [batch, planes, height, width].
 *
 * @param height -1 if the model takes any, as for {@code width}
 */
record PictureInput(String name, int planes, int height, int width) {
    /** @param role what the model is to be, such as "a text detector" */
    static PictureInput of(String role, List<TensorSpec> inputs) {
        if (inputs.size() == 1 && inputs.get(0).dtype() == DType.FLOAT32) {
            List<Long> shape = inputs.get(0).shape();
            if (shape.size() == 4 && shape.get(0) <= 1 && List.of(-1L, 1L, 3L).contains(shape.get(1))) {
                int planes = shape.get(1) == 1 ? 1 : 3;
                return new PictureInput(
                        inputs.get(0).name(),
                        planes,
                        shape.get(2).intValue(),
                        shape.get(3).intValue());
            }
        }
        throw misfit(role, "one float32 input of shape [-1, 3, height, width]", describe(inputs));
    }

    /** Checks the first output as far as it is declared; -1 in {@code pattern} stands for any size. */
    static void requireOutput(String role, List<TensorSpec> outputs, long... pattern) {
        if (outputs.isEmpty()
                || !(outputs.get(0).shape().size() <= 1 || fits(outputs.get(0).shape(), pattern))) {
            throw misfit(role, "a first output of shape " + Arrays.toString(pattern), describe(outputs));
        }
    }

    /** The first output of a run on one picture, as float32, once it is known to fit {@code pattern}. */
    static Tensor output(String role, List<Tensor> outputs, long... pattern) {
        Tensor output = outputs.get(0);
        if (!fits(IntStream.of(output.shape()).asLongStream().boxed().toList(), pattern) || output.size() == 0) {
            throw misfit(role, "a first output of shape " + Arrays.toString(pattern), output.toString());
        }
        if (output.array() instanceof float[]) {
            return output;
        }
        float[] values = new float[output.size()];
        for (int index = 0; index < values.length; index++) {
            values[index] = (float) output.getDouble(index);
        }
        return Tensor.of(values, output.shape());
    }

    /** The first {@code count} values. NaN fails every comparison, so it would read as a page with no text. */
    static float[] finite(float[] values, int count) {
        for (int index = 0; index < count; index++) {
            if (!Float.isFinite(values[index])) {
                throw Ranking.notFinite();
            }
        }
        return count == values.length ? values : Arrays.copyOf(values, count);
    }

    /** PaddleOCR's models take blue first, unless their configuration says otherwise. */
    static boolean takesBgr(ModelConfig config) {
        Section decoding = config.step("DecodeImage").orElse(Section.empty("DecodeImage"));
        return switch (decoding.text("img_mode", "BGR")) {
            case "BGR", "GRAY" -> true;
            case "RGB" -> false;
            default -> throw decoding.unsupported("img_mode");
        };
    }

    private static boolean fits(List<Long> shape, long[] pattern) {
        return shape.size() == pattern.length
                && IntStream.range(0, pattern.length)
                        .allMatch(axis -> pattern[axis] < 0 || shape.get(axis) < 0 || shape.get(axis) == pattern[axis]);
    }

    private static String describe(List<TensorSpec> specs) {
        return Names.list(
                specs.stream().map(spec -> spec.dtype() + " " + spec.shape()).toList());
    }

    private static PaddockException misfit(String role, String needed, String found) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_TASK,
                "The model cannot be %s, which has %s: it has %s.".formatted(role, needed, found),
                "Use another model, or choose its inputs and outputs in its settings.");
    }
}
