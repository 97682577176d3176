package dev.paddock.kernel;

import dev.paddock.graph.NetworkOps;
import dev.paddock.tensor.Tensor;

/**
 * The input positions and weights from which each output of a resize is made, along one axis. Positions are computed in
 * float32, as Paddle's are, since a nearest neighbour can hang on the last bit.
 */
public final class Taps {
    private static final float CUBIC_A = -0.75f;

    private final int count;
    private final int[] positions;
    private final float[] weights;

    public Taps(NetworkOps.Resize op, int in, int out, float scale) {
        this(op, in, out, scale, false);
    }

    /** {@code wide}: for float64 images, Paddle keeps cubic positions in float64, though not the ratio. */
    Taps(NetworkOps.Resize op, int in, int out, float scale, boolean wide) {
        count = switch (op.interpolation()) {
            case NEAREST -> 1;
            case LINEAR -> 2;
            case CUBIC -> 4;
        };
        positions = new int[Tensor.sizeOf(out, count)];
        weights = new float[count == 1 ? 0 : positions.length];
        float ratio = op.alignCorners()
                ? (out == 1 ? 0 : (in - 1f) / (out - 1))
                : scale > 0 ? (float) (1.0 / scale) : (float) in / out;
        for (int i = 0; i < out; i++) {
            float source = !op.halfPixel()
                    ? ratio * i
                    : count == 2 ? ratio * (i + 0.5f) - 0.5f : (float) (ratio * (i + 0.5) - 0.5);
            if (count == 1) {
                set(i, (int) (op.alignCorners() ? source + 0.5 : source), 1, in);
            } else if (count == 2) {
                source = Math.max(source, 0);
                float fraction = source - (int) source;
                set(2 * i, (int) source, 1 - fraction, in);
                set(2 * i + 1, (int) source + 1, fraction, in);
            } else {
                double centre = wide && op.halfPixel() ? ratio * (i + 0.5) - 0.5 : source;
                int floor = (int) Math.floor(centre);
                for (int tap = 0; tap < 4; tap++) {
                    set(4 * i + tap, floor + tap - 1, (float) cubic(Math.abs(centre - floor + 1 - tap)), in);
                }
            }
        }
    }

    private void set(int index, int position, float weight, int in) {
        positions[index] = Math.max(0, Math.min(position, in - 1));
        if (count > 1) {
            weights[index] = weight;
        }
    }

    private static double cubic(double distance) {
        return distance <= 1
                ? ((CUBIC_A + 2) * distance - (CUBIC_A + 3)) * distance * distance + 1
                : ((CUBIC_A * distance - 5 * CUBIC_A) * distance + 8 * CUBIC_A) * distance - 4 * CUBIC_A;
    }

    /** Taps for each output. */
    public int count() {
        return count;
    }

    public int position(int output, int tap) {
        return positions[output * count + tap];
    }

    public float weight(int output, int tap) {
        return count == 1 ? 1 : weights[output * count + tap];
    }
}
