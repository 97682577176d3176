package dev.paddock.task.vision;

import dev.paddock.task.Runner;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;

/**
 * A picture's way to a tensor. Resizing and cropping are done on bytes, then the levels are normalised, then the
 * tensor is padded, whichever order the configuration has them in.
 */
final class Preprocessor {
    interface Reshaping {
        Frame apply(Frame frame, Runner memory);
    }

    /**
     * Grows the tensor at its right and bottom, to at least a size and then to a multiple of {@code stride}.
     *
     * @param fill a normalised value for each plane
     */
    @SuppressWarnings("ArrayRecordComponent") // Paddings are never compared.
    record Padding(int width, int height, int stride, double[] fill) {}

    /** The tensor has the frame at its top left. */
    record Prepared(Tensor tensor, Frame frame) {}

    private final List<Reshaping> reshapings;
    private final Normalizer normalizer;
    private final List<Padding> paddings;

    Preprocessor(List<Reshaping> reshapings, Normalizer normalizer, List<Padding> paddings) {
        this.reshapings = List.copyOf(reshapings);
        this.normalizer = normalizer;
        this.paddings = List.copyOf(paddings);
    }

    /** With other steps in place of its resizing and cropping. */
    Preprocessor reshapedBy(List<Reshaping> others) {
        return new Preprocessor(others, normalizer, paddings);
    }

    Prepared prepare(Picture source, Runner memory) {
        Frame frame = Frame.of(source);
        for (Reshaping reshaping : reshapings) {
            frame = reshaping.apply(frame, memory);
        }
        int[] widths = new int[paddings.size() + 1];
        int[] heights = new int[widths.length];
        widths[0] = frame.width();
        heights[0] = frame.height();
        for (int i = 0; i < paddings.size(); i++) {
            Padding padding = paddings.get(i);
            widths[i + 1] = Frame.roundUp(Math.max(widths[i], padding.width()), padding.stride());
            heights[i + 1] = Frame.roundUp(Math.max(heights[i], padding.height()), padding.stride());
        }
        int width = widths[paddings.size()];
        int height = heights[paddings.size()];
        int planes = normalizer.planes();
        memory.reserve(frame.picture().rgb().length + (long) Float.BYTES * Tensor.sizeOf(planes, height, width));
        Tensor tensor = Tensor.zeros(DType.FLOAT32, 1, planes, height, width);
        for (int i = paddings.size(); i > 0; i--) {
            for (int plane = 0; plane < planes; plane++) {
                float fill = (float) paddings.get(i - 1).fill()[plane];
                for (int y = 0; y < heights[i]; y++) {
                    int row = (plane * height + y) * width;
                    Arrays.fill(tensor.floats(), row + (y < heights[i - 1] ? widths[i - 1] : 0), row + widths[i], fill);
                }
            }
        }
        normalizer.write(frame.picture(), tensor.floats(), 0, width, height);
        return new Prepared(tensor, frame);
    }
}
