package dev.paddock.task.picture;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.Objects;

/** Turns pixels into a model's planes of floats: {@code (level * scale - mean) / std}, through a table. */
public final class Normalizer {
    private final float[][] tables;
    private final boolean bgr;

    /**
     * @param mean one number for each plane: three, or one for a model that takes grey
     * @param bgr whether the planes are blue, green and red; {@code mean} and {@code std} are in the planes' order
     */
    public Normalizer(double scale, double[] mean, double[] std, boolean bgr) {
        this.tables = new float[mean.length][256];
        this.bgr = bgr;
        for (int plane = 0; plane < mean.length; plane++) {
            for (int level = 0; level < 256; level++) {
                tables[plane][level] = (float) ((level * scale - mean[plane]) / std[plane]);
            }
        }
    }

    /** Levels from -1 to 1, as text recognisers take them. */
    public static Normalizer centred(int planes, boolean bgr) {
        double[] halves = new double[planes];
        Arrays.fill(halves, 0.5);
        return new Normalizer(1 / 255.0, halves, halves, bgr);
    }

    public int planes() {
        return tables.length;
    }

    /** Of shape [1, planes, height, width]. */
    public Tensor tensor(Picture picture) {
        return tensor(picture, picture.width(), picture.height());
    }

    /** With the picture at the top left, and zeros to its right and below. */
    public Tensor tensor(Picture picture, int width, int height) {
        Tensor tensor = Tensor.zeros(DType.FLOAT32, 1, planes(), height, width);
        write(picture, tensor.floats(), 0, width, height);
        return tensor;
    }

    /** Writes at the top left of planes of the given size that start at {@code offset}, and leaves the rest alone. */
    public void write(Picture picture, float[] out, int offset, int width, int height) {
        Objects.checkFromIndexSize(0, picture.width(), width);
        Objects.checkFromIndexSize(0, picture.height(), height);
        for (int y = 0; y < picture.height(); y++) {
            int from = y * picture.width() * 3;
            if (planes() == 1) {
                writeGrey(picture.rgb(), from, out, offset + y * width, picture.width());
                continue;
            }
            for (int plane = 0; plane < 3; plane++) {
                int to = offset + (plane * height + y) * width;
                writeRow(tables[plane], picture.rgb(), from + (bgr ? 2 - plane : plane), out, to, picture.width());
            }
        }
    }

    private static void writeRow(float[] table, byte[] in, int from, float[] out, int to, int count) {
        for (int x = 0; x < count; x++) {
            out[to + x] = table[in[from + 3 * x] & 255];
        }
    }

    /** With OpenCV's weights for red, green and blue. */
    private void writeGrey(byte[] in, int from, float[] out, int to, int count) {
        for (int x = 0, at = from; x < count; x++, at += 3) {
            int grey = (in[at] & 255) * 9798 + (in[at + 1] & 255) * 19235 + (in[at + 2] & 255) * 3735;
            out[to + x] = tables[0][(grey + (1 << 14)) >> 15];
        }
    }
}
