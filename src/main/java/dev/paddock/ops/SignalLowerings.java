package dev.paddock.ops;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.Arrays;

/** Fourier transforms, and the cutting of signals into frames. */
final class SignalLowerings {
    private SignalLowerings() {}

    static void register(Lowerings table) {
        table.addAnyType(
                        "fft_c2c x",
                        op -> finish(
                                op,
                                transform(op, signal(op), axes(op), false),
                                signal(op).re()))
                .legacy();
        table.addAnyType(
                        "fft_r2c x",
                        op -> finish(
                                op,
                                transform(op, signal(op), axes(op), op.flag("onesided", true)),
                                signal(op).re()))
                .legacy();
        table.addAnyType("fft_c2r x", SignalLowerings::toReal).legacy();
        table.addAnyType("stft x window", SignalLowerings::shortTime).legacy();
        table.add("frame x", SignalLowerings::frame).legacy();
        table.add("overlap_add x", SignalLowerings::overlapAdd).legacy();
    }

    private static Planes signal(OpContext op) {
        return Planes.of(op, "x").map(DTypes::widened);
    }

    private static int[] axes(OpContext op) {
        int[] axes = op.ints("axes");
        OperandException.require(axes.length > 0, "it has no axis to transform");
        return axes;
    }

    /** Only the last of the axes is halved. */
    private static Planes transform(OpContext op, Planes signal, int[] axes, boolean halved) {
        boolean forward = op.flag("forward", true);
        Planes result = forward ? signal : signal.conjugate();
        for (int i = axes.length - 1; i >= 0; i--) {
            result = along(result, axes[i], halved && i == axes.length - 1);
        }
        return forward ? result : result.conjugate();
    }

    private static Planes along(Planes signal, int axis, boolean halved) {
        return Planes.of(signal.map(plane -> plane.moveAxis(axis, -1)).apply(new AlgebraOps.Fourier(halved)))
                .map(plane -> plane.moveAxis(-1, axis));
    }

    /** Scales the result by the number of points, which {@code whole} has along the axes. */
    private static void finish(OpContext op, Planes result, Value whole) {
        Value points = Arrays.stream(axes(op))
                .mapToObj(whole::size)
                .reduce(Value::mul)
                .orElseThrow()
                .cast(whole.dtype());
        String norm = op.choice("normalization", "backward", "forward", "ortho");
        boolean scaled = norm.equals("ortho") || norm.equals("forward") == op.flag("forward", true);
        (scaled ? result.div(Planes.real(norm.equals("ortho") ? points.sqrt() : points)) : result)
                .setResult(op, "out", whole.dtype());
    }

    /** The last of the axes holds half of a spectrum whose other half is its mirrored conjugate. */
    private static void toReal(OpContext op) {
        int[] axes = axes(op);
        int last = axes[axes.length - 1];
        Planes half = transform(op, signal(op), Arrays.copyOf(axes, axes.length - 1), false);
        long asked = op.longValue("last_dim_size", 0);
        Value length =
                asked == 0 ? half.re().size(last).sub(1).mul(2) : op.builder().scalar(DType.INT64, asked);
        Value index = op.builder().iota(length);
        Value mirror = length.sub(index);
        Planes mirrored = half.map(plane -> plane.gather(last, index.min(mirror)));
        Value flipped = index.gt(mirror).alignAt(half.re().axis(last), half.re().rank());
        Value real = transform(
                        op,
                        new Planes(mirrored.re(), flipped.select(mirrored.im().neg(), mirrored.im())),
                        new int[] {last},
                        false)
                .re();
        finish(op, Planes.real(real), real);
    }

    private static void shortTime(OpContext op) {
        Value x = op.input("x");
        int length = op.integer("n_fft", 0);
        Value frames = x.gather(-1, positions(op, frameCount(op, x.size(-1), length), length));
        Planes spectra = along(Planes.real(frames.mul(op.input("window"))), -1, op.flag("onesided", true))
                .transposed();
        (op.flag("normalized", false) ? spectra.mul(1 / Math.sqrt(length)) : spectra).setResult(op, "out", x.dtype());
    }

    private static int hop(OpContext op) {
        int hop = op.integer("hop_length", 0);
        OperandException.require(hop > 0, "the hop length %s is not positive", hop);
        return hop;
    }

    private static Value frameCount(OpContext op, Value size, int length) {
        OperandException.require(length > 0, "the frame length %s is not positive", length);
        size.ge(length).require("the signal is shorter than a frame of " + length);
        return size.sub(length).div(hop(op)).add(1);
    }

    /** Where in the signal each element of each frame lies: [frames, length]. */
    private static Value positions(OpContext op, Value frames, Object length) {
        return op.builder()
                .iota(frames)
                .mul(hop(op))
                .unsqueeze(1)
                .add(op.builder().iota(length));
    }

    /** On axis 0 the frames come before their elements, and on axis -1 after them. */
    private static int signalAxis(OpContext op) {
        int axis = op.integer("axis", -1);
        OperandException.require(axis == 0 || axis == -1, "the axis is %s, not 0 or -1", axis);
        return axis;
    }

    private static Value frame(OpContext op) {
        Value x = op.input("x");
        int axis = signalAxis(op);
        int length = op.integer("frame_length", 0);
        Value positions = positions(op, frameCount(op, x.size(axis), length), length);
        return x.gather(axis, axis == 0 ? positions : positions.transpose(1, 0));
    }

    private static Value overlapAdd(OpContext op) {
        Value x = op.input("x");
        boolean front = signalAxis(op) == 0;
        Value frames = x.size(front ? 0 : -1);
        Value length = x.size(front ? 1 : -2);
        Value total = frames.sub(1).mul(hop(op)).add(length).max(0);
        Value positions = positions(op, frames, length);
        Value silence = front
                ? x.literal(0).broadcast(total, x.sizes(2, x.rank()))
                : x.literal(0).broadcast(x.sizes(0, x.rank() - 2), total);
        return silence.apply(
                new IndexOps.Scatter(front ? 0 : x.rank() - 2, IndexOps.Combine.ADD),
                front ? positions : positions.transpose(1, 0),
                x);
    }
}
