package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Dim;
import dev.paddock.graph.NetworkOps.Conv;
import dev.paddock.graph.NetworkOps.ConvTranspose;
import dev.paddock.graph.NetworkOps.MatMul;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Matrix products and convolutions. Their gradients are products and convolutions too, so they get the fast kernels. */
final class LinearRules {
    private LinearRules() {}

    static void register(Rules table) {
        table.add(MatMul.class, LinearRules::product);
        table.add(Conv.class, LinearRules::convolution);
        table.add(ConvTranspose.class, LinearRules::transposedConvolution);
    }

    private static void product(MatMul op, Step step) {
        Value a = step.operand(0);
        Value b = step.operand(1);
        Value g = step.g();
        step.give(
                0,
                () -> overBatches(
                        step,
                        a,
                        op.transposeA()
                                ? b.apply(new MatMul(op.transposeB(), true), g)
                                : g.apply(new MatMul(false, !op.transposeB()), b)));
        // A batch that shares one matrix is one tall product, with nothing to sum afterward.
        boolean shared = b.rank() == 2 && !op.transposeA();
        Value rows = shared ? a.merge(0, a.rank() - 1) : a;
        Value results = shared ? g.merge(0, g.rank() - 1) : g;
        step.give(1, () -> {
            Value gradient = op.transposeB()
                    ? results.apply(new MatMul(true, op.transposeA()), rows)
                    : rows.apply(new MatMul(!op.transposeA(), false), results);
            return shared ? gradient : overBatches(step, b, gradient);
        });
        step.giveBroadcast(2, step::g);
    }

    /** Sums the gradient of a batch of matrices over the batch axes of the result that it was repeated along. */
    static Value overBatches(Step step, Value operand, Value gradient) {
        return step.unbroadcast(
                gradient,
                step.y()
                        .type()
                        .withDim(-2, operand.type().dim(-2))
                        .withDim(-1, operand.type().dim(-1)),
                operand);
    }

    private static void convolution(Conv op, Step step) {
        Value filter = step.operand(1);
        Window window = explicit(op.window(), step.x(), filter);
        step.give(
                0,
                () -> cropped(
                        step,
                        spread(step.g(), filter, window, op.groups(), step.x().type())));
        step.give(1, () -> filterGradient(step.x(), step.g(), filter, window, op.groups()));
        step.giveBroadcast(2, step::g);
    }

    private static void transposedConvolution(ConvTranspose op, Step step) {
        Value filter = step.operand(1);
        Window window = explicit(op.window(), step.x(), filter);
        step.give(0, () -> cropped(step, step.g().apply(new Conv(window, op.groups()), filter)));
        step.give(1, () -> filterGradient(step.g(), step.x(), filter, window, op.groups()));
        step.giveBroadcast(2, step::g);
    }

    /** The window with its padding spelt out. Only with a stride does that depend on the image's size. */
    private static Window explicit(Window window, Value x, Value filter) {
        IntUnaryOperator size = axis -> window.same() && window.stride(axis) > 1 ? x.dim(axis + 1) : 1;
        return new Window(
                window.strides(),
                window.dilations(),
                perAxis(window, axis -> window.padBefore(axis, size.applyAsInt(axis), filter.dim(axis + 2))),
                perAxis(window, axis -> window.padAfter(axis, size.applyAsInt(axis), filter.dim(axis + 2))),
                false);
    }

    /** The gradient of a convolution's image, perhaps with more at the end of each axis. */
    private static Value spread(Value g, Value filter, Window window, int groups, Type image) {
        IntUnaryOperator reach = axis -> (int) window.span(axis, filter.dim(axis + 2)) - 1;
        List<Integer> before =
                perAxis(window, axis -> reach.applyAsInt(axis) - window.before().get(axis));
        List<Integer> after =
                perAxis(window, axis -> reach.applyAsInt(axis) - window.after().get(axis));
        boolean strided = window.strides().stream().anyMatch(stride -> stride > 1);
        boolean overPadded = Stream.concat(before.stream(), after.stream()).anyMatch(pad -> pad < 0);
        if (overPadded || (strided && groups == 1 && window.rank() == 2)) {
            List<Integer> unreached = perAxis(window, axis -> {
                Dim size = image.dim(axis + 1);
                long room = size.isKnown() ? size.value() + window.before().get(axis) - after.get(axis) - 1 : -1;
                return room < 0 ? window.stride(axis) - 1 : (int) (room % window.stride(axis));
            });
            return g.apply(new ConvTranspose(window, groups, unreached), filter);
        }
        Window full = new Window(perAxis(window, axis -> 1), window.dilations(), before, after, false);
        return spaced(g, window).apply(new Conv(full, groups), mirrored(filter, groups));
    }

    /** Follows each pixel with zeros, up to the stride. */
    private static Value spaced(Value image, Window window) {
        Value result = image;
        for (int axis = 1; axis <= window.rank(); axis++) {
            int[] none = new int[image.rank() + 1];
            int[] gaps = none.clone();
            gaps[axis + 1] = window.stride(axis - 1) - 1;
            if (gaps[axis + 1] > 0) {
                Builder builder = image.builder();
                result = result.unsqueeze(axis + 1)
                        .apply(new ShapeOps.Pad(), builder.vector(none), builder.vector(gaps), image.literal(0))
                        .merge(axis, axis + 2);
            }
        }
        return result;
    }

    /** The filter with its taps reversed, and with the inputs and outputs of each group exchanged. */
    private static Value mirrored(Value filter, int groups) {
        Value taps = filter.reshape(groups, filter.dim(0) / groups, filter.dim(1), -1);
        Value reversed = taps.dim(3) == 1 ? taps : taps.slice(3, -1, Long.MIN_VALUE / 2, -1);
        return reversed.transpose(0, 2, 1, 3)
                .reshape(groups * filter.dim(1), filter.dim(0) / groups, filter.sizes(2, filter.rank()));
    }

    /** Convolves the image with the cotangent as its filter. Batch and channels change places, as do stride and dilation. */
    private static Value filterGradient(Value image, Value g, Value filter, Window window, int groups) {
        int last = image.rank() - 1;
        Value byChannel = image.reshape(image.sizes(0, last), groups, filter.dim(1))
                .moveAxis(0, -1)
                .moveAxis(-2, 0)
                .merge(last, last + 2);
        // A window may overhang the padding by less than a stride.
        List<Integer> after = perAxis(window, axis -> window.after().get(axis) + window.stride(axis) - 1);
        Window exchanged = new Window(
                /* strides= */ window.dilations(), /* dilations= */ window.strides(), window.before(), after, false);
        Value taps =
                byChannel.apply(new Conv(exchanged, groups), g.moveAxis(-1, 0)).moveAxis(-1, 0);
        for (int axis = 2; axis <= last; axis++) {
            taps = taps.slice(axis, 0, filter.dim(axis));
        }
        return taps.reshape(filter.shape());
    }

    /** Cuts an image down to the size of the step's operand. */
    private static Value cropped(Step step, Value image) {
        Value result = image;
        for (int axis = 1; axis < image.rank() - 1; axis++) {
            if (!image.type().dim(axis).equals(step.x().type().dim(axis))) {
                result = result.slice(axis, 0, step.sizeOf(step.x(), axis));
            }
        }
        return result;
    }

    private static List<Integer> perAxis(Window window, IntUnaryOperator entry) {
        return IntStream.range(0, window.rank()).map(entry).boxed().toList();
    }
}
