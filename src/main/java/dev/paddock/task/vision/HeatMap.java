package dev.paddock.task.vision;

import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.Tensor;

/** A gradient's magnitude at each pixel of a model's input, smoothed, since a raw one is mostly speckle. */
final class HeatMap {
    private static final int LEVELS = 256;

    private final int width;
    private final int height;
    private final float[] heat;

    /** @param gradient magnitudes, of shape [1, planes, height, width] */
    HeatMap(Tensor gradient) {
        this.width = gradient.dim(3);
        this.height = gradient.dim(2);
        float[] values = new float[width * height];
        for (int i = 0; i < gradient.size(); i++) {
            values[i % values.length] = Math.max(values[i % values.length], gradient.floats()[i]);
        }
        int radius = Math.max(1, Math.min(width, height) / 50);
        for (int pass = 0; pass < 2; pass++) {
            values = blurAndTranspose(blurAndTranspose(values, width, radius), height, radius);
        }
        this.heat = values;
    }

    /** From clear through red to yellow. What the model did not see is darkened. */
    Picture over(Picture source, Frame frame) {
        float hottest = Float.MIN_NORMAL;
        for (float value : heat) {
            hottest = Math.max(hottest, value);
        }
        Canvas canvas = new Canvas(source);
        for (int y = 0; y < source.height(); y++) {
            int row = (int) Math.floor((y + 0.5) * frame.scaleY() - frame.top());
            for (int x = 0; x < source.width(); x++) {
                int column = (int) Math.floor((x + 0.5) * frame.scaleX() - frame.left());
                if (row < 0 || row >= frame.height() || column < 0 || column >= frame.width()) {
                    canvas.tint(y * source.width() + x, 0, LEVELS / 2);
                } else {
                    int level = (int) (heat[row * width + column] / hottest * (LEVELS - 1));
                    int green = Math.max(0, 2 * level - LEVELS);
                    canvas.tint(y * source.width() + x, 0xff0000 | green << 8, Math.min(220, level * 5 / 4));
                }
            }
        }
        return canvas.finish();
    }

    private static float[] blurAndTranspose(float[] values, int length, int radius) {
        int rows = values.length / length;
        float[] out = new float[values.length];
        for (int row = 0; row < rows; row++) {
            for (int x = 0; x < length; x++) {
                int first = Math.max(0, x - radius);
                int end = Math.min(length, x + radius + 1);
                float sum = 0;
                for (int i = first; i < end; i++) {
                    sum += values[row * length + i];
                }
                out[x * rows + row] = sum / (end - first);
            }
        }
        return out;
    }
}
