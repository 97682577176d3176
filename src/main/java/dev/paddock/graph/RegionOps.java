package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import java.util.List;

/** Operators that read channels-last images at places that another operand gives. */
public final class RegionOps {
    private RegionOps() {}

    /** Takes images, boxes [count, 4] and the number of each box's image, and gives [count, height, width, channels]. */
    public interface Crop extends Op.Single {
        int height();

        int width();

        /** From the boxes' units to pixels. */
        double scale();

        default Dim channels(Dim given) {
            return given;
        }

        @Override
        default Type inferOne(List<Type> in) {
            Type x = in.get(0);
            DetectionOps.checkBoxes(in.get(1));
            Domain.checkSame(x, in.get(1));
            require(height() > 0 && width() > 0, "it cannot pool to %s by %s", height(), width());
            return Type.of(x.dtype(), in.get(1).dim(0), Dim.of(height()), Dim.of(width()), channels(x.dim(3)));
        }
    }

    /**
     * Each cell is the mean of a grid of bilinear samples.
     *
     * @param samples how many to a side; if not positive, one for each pixel
     * @param aligned whether whole coordinates are the corners of pixels rather than their centres
     */
    public record AlignedCrop(int height, int width, double scale, int samples, boolean aligned) implements Crop {
        private static final int MOST_SAMPLES = 1024;

        public AlignedCrop {
            require(samples <= MOST_SAMPLES, "its sampling ratio %s is above %s", samples, MOST_SAMPLES);
        }
    }

    /** Each cell is the largest of the whole pixels that it touches. */
    public record MaxCrop(int height, int width, double scale) implements Crop {}

    /** Each cell is the mean of the whole pixels that it touches, in channels that are its own. */
    public record PositionSensitiveCrop(int height, int width, double scale, int outputs) implements Crop {
        @Override
        public Dim channels(Dim given) {
            Dim needed = Dim.of(outputs).times(Dim.of((long) height * width));
            require(
                    outputs > 0 && !given.contradicts(needed),
                    "the input has %s channels, but needs %s",
                    given,
                    needed);
            return Dim.of(outputs);
        }
    }

    /**
     * The patches of a convolution whose taps are moved. Takes images, moves [images, height, width, groups, taps, 2],
     * down then right, and optionally factors [images, height, width, groups, taps]. The channels are split evenly among
     * the groups. Gives [images, height, width, taps, channels].
     */
    public record MovedPatches(Window window, int kernelHeight, int kernelWidth) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type moves = in.get(1);
            Domain.FLOAT.check(x, "the input");
            Dim height = window.outputSize(0, x.dim(1), Dim.of(kernelHeight), false);
            Dim width = window.outputSize(1, x.dim(2), Dim.of(kernelWidth), false);
            for (Type given : in.subList(1, in.size())) {
                Domain.checkSame(x, given);
                require(
                        !given.dim(0).contradicts(x.dim(0))
                                && !given.dim(1).contradicts(height)
                                && !given.dim(2).contradicts(width),
                        "its offsets and mask must cover %s outputs of %s by %s, not %s of %s by %s",
                        x.dim(0),
                        height,
                        width,
                        given.dim(0),
                        given.dim(1),
                        given.dim(2));
            }
            long groups = moves.dim(3).value();
            require(
                    groups > 0 && (!x.dim(3).isKnown() || x.dim(3).value() % groups == 0),
                    "%s channels do not split into %s groups",
                    x.dim(3),
                    groups);
            return Type.of(x.dtype(), x.dim(0), height, width, moves.dim(4), x.dim(3));
        }
    }
}
