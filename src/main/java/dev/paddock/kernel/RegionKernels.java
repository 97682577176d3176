package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.RegionOps;
import dev.paddock.graph.Window;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Kernels that read channels-last images at given places. */
final class RegionKernels {
    /** The pixels that one cell reads along an axis, and the weight of each. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Span(int[] pixels, double[] weights) {
        static Span mean(double from, double to, int size) {
            int[] pixels = IntStream.range((int) Math.max(0, from), (int) Math.min(to, size))
                    .toArray();
            double[] weights = new double[pixels.length];
            Arrays.fill(weights, 1.0 / pixels.length);
            return new Span(pixels, weights);
        }
    }

    /** Gives a cell's span, from the box's two ends, the number of cells and the image's size along that axis. */
    private interface Division {
        Span span(double low, double high, int cell, int cells, int size);
    }

    /** Fills {@code values} with a cell's channels; {@code image} is the number of the image's first row. */
    private interface CellReader {
        void read(int image, Span rows, Span columns, int cell, double[] values);
    }

    private RegionKernels() {}

    static void register(Kernels table) {
        table.add(RegionOps.AlignedCrop.class, RegionKernels::aligned);
        table.add(RegionOps.MaxCrop.class, RegionKernels::largest);
        table.add(RegionOps.PositionSensitiveCrop.class, RegionKernels::positionSensitive);
        table.add(RegionOps.MovedPatches.class, RegionKernels::movedPatches);
    }

    private static void crop(RegionOps.Crop op, Call call, Division division, CellReader reader) {
        Tensor x = call.input(0);
        Tensor boxes = call.input(1);
        Tensor owners = call.input(2);
        Tensor out = call.blankOutput();
        call.parallel(out.dim(0), 16L * out.size(1, 4), (from, to) -> {
            double[] values = new double[out.dim(3)];
            Span[] columns = new Span[op.width()];
            for (int box = from; box < to; box++) {
                for (int column = 0; column < op.width(); column++) {
                    columns[column] = division.span(
                            boxes.getDouble(4 * box), boxes.getDouble(4 * box + 2), column, op.width(), x.dim(2));
                }
                long image = owners.getLong(box);
                OperandException.require(
                        image < x.dim(0), "a box belongs to image %s, but there are %s", image, x.dim(0));
                for (int row = 0; row < op.height(); row++) {
                    Span rows = division.span(
                            boxes.getDouble(4 * box + 1), boxes.getDouble(4 * box + 3), row, op.height(), x.dim(1));
                    for (int column = 0; column < op.width(); column++) {
                        int cell = row * op.width() + column;
                        Arrays.fill(values, 0);
                        reader.read((int) image * x.dim(1), rows, columns[column], cell, values);
                        Elements.write(
                                values, out, (box * op.height() * op.width() + cell) * values.length, values.length);
                    }
                }
            }
        });
    }

    private static void aligned(RegionOps.AlignedCrop op, Call call) {
        Tensor x = call.input(0);
        Precision precision = Precision.of(x);
        crop(
                op,
                call,
                (low, high, cell, cells, size) -> samples(op, precision, low, high, cell, cells, size),
                (image, rows, columns, cell, values) -> {
                    for (int i = 0; i < rows.pixels().length; i++) {
                        for (int j = 0; j < columns.pixels().length; j++) {
                            int pixel = (image + rows.pixels()[i]) * x.dim(2) + columns.pixels()[j];
                            accumulate(
                                    x,
                                    pixel * values.length,
                                    rows.weights()[i] * columns.weights()[j],
                                    values,
                                    0,
                                    values.length);
                        }
                    }
                });
    }

    /** Bilinear samples on a grid weigh rows and columns independently, so each axis is summed up by itself. */
    private static Span samples(
            RegionOps.AlignedCrop op, Precision precision, double low, double high, int cell, int cells, int size) {
        double shift = op.aligned() ? 0.5 : 0;
        double start = precision.round(precision.round(low * op.scale()) - shift);
        double length = precision.round(precision.round(precision.round(high * op.scale()) - shift) - start);
        double side = precision.round((op.aligned() ? length : Math.max(length, 1)) / cells);
        double count = op.samples() > 0 ? op.samples() : Math.ceil(side);
        // Adaptive samples are at least half a pixel apart, so few fall inside the image, however large the box.
        double skipped =
                op.samples() > 0 || count <= 1 ? 0 : Math.max(0, Math.floor((-2 - start - side * cell) * count / side));
        double taken = op.samples() > 0 ? count : Math.min(count - skipped, 2.0 * size + 10);
        double[] weights = new double[size];
        for (int i = 0; i < taken && size > 0; i++) {
            double at = precision.round(start
                    + precision.round(side * precision.round(cell + precision.round((skipped + i + 0.5) / count))));
            if (at >= -1 && at <= size) {
                double inside = Math.max(0, Math.min(at, size - 1));
                int pixel = (int) inside;
                weights[pixel] += (pixel + 1 - inside) / count;
                weights[Math.min(pixel + 1, size - 1)] += (inside - pixel) / count;
            }
        }
        int[] pixels =
                IntStream.range(0, size).filter(pixel -> weights[pixel] != 0).toArray();
        return new Span(
                pixels,
                Arrays.stream(pixels).mapToDouble(pixel -> weights[pixel]).toArray());
    }

    private static void largest(RegionOps.MaxCrop op, Call call) {
        Tensor x = call.input(0);
        Precision precision = Precision.of(x);
        Division division = (low, high, cell, cells, size) -> {
            double start = nearest(precision.round(low * op.scale()));
            double side = precision.round(Math.max(nearest(precision.round(high * op.scale())) - start + 1, 1) / cells);
            return Span.mean(
                    start + Math.floor(precision.round(cell * side)),
                    start + Math.ceil(precision.round((cell + 1) * side)),
                    size);
        };
        crop(op, call, division, (image, rows, columns, cell, values) -> {
            Arrays.fill(values, rows.pixels().length == 0 || columns.pixels().length == 0 ? 0 : -Float.MAX_VALUE);
            double[] pixel = new double[values.length];
            for (int row : rows.pixels()) {
                for (int column : columns.pixels()) {
                    Elements.read(x, ((image + row) * x.dim(2) + column) * values.length, pixel, values.length);
                    for (int channel = 0; channel < values.length; channel++) {
                        values[channel] = pixel[channel] > values[channel] ? pixel[channel] : values[channel];
                    }
                }
            }
        });
    }

    private static void positionSensitive(RegionOps.PositionSensitiveCrop op, Call call) {
        Tensor x = call.input(0);
        Precision precision = Precision.of(x);
        Division division = (low, high, cell, cells, size) -> {
            double start = precision.round(nearest(low) * op.scale());
            double length = precision.round(precision.round((nearest(high) + 1) * op.scale()) - start);
            double side = precision.round(Math.max(length, precision.round(0.1)) / cells);
            return Span.mean(
                    Math.floor(precision.round(precision.round(cell * side) + start)),
                    Math.ceil(precision.round(precision.round((cell + 1) * side) + start)),
                    size);
        };
        crop(op, call, division, (image, rows, columns, cell, values) -> {
            for (int row : rows.pixels()) {
                for (int column : columns.pixels()) {
                    int first = ((image + row) * x.dim(2) + column) * x.dim(3) + cell;
                    for (int channel = 0; channel < values.length; channel++) {
                        values[channel] += x.getDouble(first + channel * op.height() * op.width())
                                * rows.weights()[0]
                                * columns.weights()[0];
                    }
                }
            }
        });
    }

    /** Halves go away from zero. */
    private static double nearest(double value) {
        return Math.copySign(Math.floor(Math.abs(value) + 0.5), value);
    }

    private static void movedPatches(RegionOps.MovedPatches op, Call call) {
        Tensor x = call.input(0);
        Tensor moves = call.input(1);
        Tensor out = call.blankOutput();
        Window window = op.window();
        int groups = moves.dim(3);
        int taps = out.dim(3);
        int channels = x.dim(3);
        boolean masked = call.inputs().size() > 2;
        call.parallel(out.size(0, 3), 4L * taps * channels, (from, to) -> {
            double[] values = new double[channels];
            for (int place = from; place < to; place++) {
                long top = (long) (place / out.dim(2) % out.dim(1)) * window.stride(0)
                        - window.before().get(0);
                long left = (long) (place % out.dim(2)) * window.stride(1)
                        - window.before().get(1);
                for (int tap = 0; tap < taps; tap++) {
                    Arrays.fill(values, 0);
                    long row = top + (long) (tap / op.kernelWidth()) * window.dilation(0);
                    long column = left + (long) (tap % op.kernelWidth()) * window.dilation(1);
                    for (int group = 0; group < groups; group++) {
                        int at = (place * groups + group) * taps + tap;
                        sample(
                                x,
                                place / out.size(1, 3),
                                row + moves.getDouble(2 * at),
                                column + moves.getDouble(2 * at + 1),
                                masked ? call.input(2).getDouble(at) : 1,
                                values,
                                group * (channels / groups),
                                channels / groups);
                    }
                    Elements.write(values, out, (place * taps + tap) * channels, channels);
                }
            }
        });
    }

    /** Adds a bilinear sample of some channels, with zeros all around the image. */
    private static void sample(
            Tensor x, int image, double y, double across, double factor, double[] values, int first, int count) {
        if (!(y > -1 && y < x.dim(1) && across > -1 && across < x.dim(2))) {
            return;
        }
        int top = (int) Math.floor(y);
        int left = (int) Math.floor(across);
        for (int row = Math.max(top, 0); row <= Math.min(top + 1, x.dim(1) - 1); row++) {
            for (int column = Math.max(left, 0); column <= Math.min(left + 1, x.dim(2) - 1); column++) {
                double weight = factor * (1 - Math.abs(y - row)) * (1 - Math.abs(across - column));
                accumulate(
                        x,
                        ((image * x.dim(1) + row) * x.dim(2) + column) * x.dim(3) + first,
                        weight,
                        values,
                        first,
                        count);
            }
        }
    }

    private static void accumulate(Tensor x, int from, double weight, double[] values, int first, int count) {
        if (x.array() instanceof float[] floats) {
            for (int i = 0; i < count; i++) {
                values[first + i] += weight * floats[from + i];
            }
        } else {
            for (int i = 0; i < count; i++) {
                values[first + i] += weight * x.getDouble(from + i);
            }
        }
    }
}
