package dev.paddock.task.vision;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Runner;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.tensor.Tensor;

/**
 * A picture on its way to a model, and where it lies in the source: the source's point (x, y) is at {@code (x * scaleX
 * - left, y * scaleY - top)}.
 */
record Frame(Picture picture, double scaleX, double scaleY, double left, double top) {
    static Frame of(Picture source) {
        return new Frame(source, 1, 1, 0, 0);
    }

    int width() {
        return picture.width();
    }

    int height() {
        return picture.height();
    }

    int shortSide() {
        return Math.min(width(), height());
    }

    int longSide() {
        return Math.max(width(), height());
    }

    /** The factor that fits the short side in the smaller bound, and the long side in the larger. */
    double factorToFit(int one, int other) {
        return Math.min((double) Math.max(one, other) / longSide(), (double) Math.min(one, other) / shortSide());
    }

    /** Each side is scaled, rounded, and then rounded up to a multiple of {@code divisor}. */
    Frame scaled(double factor, int divisor, Interpolation kind, Runner memory) {
        return resized(
                roundUp(side(width() * factor), divisor), roundUp(side(height() * factor), divisor), kind, memory);
    }

    Frame resized(int width, int height, Interpolation kind, Runner memory) {
        return sampled((double) width / width(), (double) height / height(), kind, memory);
    }

    /** Samples by the factors themselves, and not by the rounded sizes that they give. */
    Frame sampled(double fx, double fy, Interpolation kind, Runner memory) {
        int width = side(width() * fx);
        int height = side(height() * fy);
        // A sliver of a picture can grow without bound when its short side is scaled up.
        memory.reserve(Tensor.sizeOf(height, width, 3) + 200L * ((long) width + height));
        Picture resized = Resize.by(picture, width, height, fx, fy, kind);
        return new Frame(resized, scaleX * fx, scaleY * fy, left * fx, top * fy);
    }

    Frame centre(int width, int height) {
        if (width > width() || height > height()) {
            throw new PaddockException(
                    ErrorCode.BAD_INPUT,
                    "The model's steps crop %s by %s pixels from a picture of %s by %s."
                            .formatted(width, height, width(), height()),
                    "Send a larger picture, or correct the model's configuration.");
        }
        int x = (width() - width) / 2;
        int y = (height() - height) / 2;
        return new Frame(picture.crop(x, y, width, height), scaleX, scaleY, left + x, top + y);
    }

    static int roundUp(int size, int divisor) {
        return (int) Math.min(Integer.MAX_VALUE, ((long) size + divisor - 1) / divisor * divisor);
    }

    private static int side(double exact) {
        return Math.max(1, (int) Math.rint(exact));
    }
}
