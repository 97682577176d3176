package dev.paddock.device.cuda;

import dev.paddock.device.cuda.CudnnHandle.Geometry;
import dev.paddock.device.cuda.CudnnHandle.Method;
import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Fused;
import dev.paddock.graph.Op;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Window;
import dev.paddock.kernel.Sliding;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One convolution in one run. It tries cuDNN's fused call, then its plain ones, and then a kernel that takes any. */
final class Convolution {
    private record Attempt(Geometry geometry, Method method) {}

    /** The tail as cuDNN's fused call would do it. */
    private record Fusion(@Nullable Datum residual, boolean relu) {}

    private static final long LARGEST_WORKSPACE = 1L << 30;
    private static final Op ADD = new ElementOps.Binary(BinaryFn.ADD);
    private static final Op RELU = new ElementOps.Unary(UnaryFn.RELU);

    private final Job job;
    private final Run run;
    private final int groups;
    private final boolean transposed;
    private final int[] filterShape;
    private final int[] shape;
    private final Datum weights;
    private final Sliding[] axes;

    Convolution(Job job, Window window, int groups, boolean transposed) {
        this.job = job;
        this.run = job.run();
        this.groups = groups;
        this.transposed = transposed;
        this.shape = job.output().shape();
        Datum filter = job.input(1);
        this.filterShape = filter.shape;
        this.axes = Sliding.of(window, job.input(0).shape, shape, axis -> filter.dim(axis + 2));
        Packing packing = packing(filterShape, groups, run.precision);
        this.weights = filter.isPacked ? filter : Copies.transpose(run, filter, packing.order(), packing.storage());
    }

    private static boolean isDepthwise(int[] filterShape, int groups) {
        return groups > 1 && filterShape[1] == 1;
    }

    /** cuDNN takes the second axis last. A depthwise filter has its first axis last, so that neighbours read neighbours. */
    static Packing packing(int[] filterShape, int groups, Precision precision) {
        boolean depthwise = isDepthwise(filterShape, groups);
        List<Integer> order =
                new ArrayList<>(IntStream.range(2, filterShape.length).boxed().toList());
        order.add(1);
        order.add(depthwise ? order.size() : 0, 0);
        return new Packing(order, depthwise ? Storage.FLOAT : precision.storage());
    }

    Datum run() {
        Datum result =
                isDepthwise(filterShape, groups) || shape.length > 4 ? null : transposed ? backward() : forward();
        return result != null ? result : direct();
    }

    private @Nullable Datum forward() {
        Sliding down = padded(axes[1]);
        Sliding across = padded(axes[2]);
        if (!isSymmetric(down) || !isSymmetric(across)) {
            return null;
        }
        Datum x = Copies.convert(run, job.input(0), run.precision.storage());
        if (!down.equals(axes[1]) || !across.equals(axes[2])) {
            x = Copies.pad(
                    run,
                    run.view(x, new int[] {shape[0], axes[1].in(), axes[2].in(), x.dim(-1)}),
                    new long[] {0, axes[1].pad() - down.pad(), axes[2].pad() - across.pad(), 0},
                    new int[] {shape[0], down.in(), across.in(), x.dim(-1)},
                    run.table(Tensor.zeros(DType.FLOAT32)));
        }
        Datum out = run.allocate(x.storage(), shape);
        Geometry geometry = new Geometry(run.precision, shape[0], x.dim(-1), out.dim(-1), groups, down, across);
        Datum bias = job.bias();
        Fusion fusion = fusion(x, out);
        if (bias != null && fusion != null) {
            CudnnHandle.Operands operands = new CudnnHandle.Operands(
                    x.address(),
                    weights.address(),
                    Copies.convert(run, bias, out.storage()).address(),
                    fusion.residual() == null ? 0 : fusion.residual().address(),
                    out.address());
            if (attempt(geometry, fusion.relu() ? Method.FUSED_WITH_RELU : Method.FUSED, operands)) {
                return out;
            }
        }
        return unfused(geometry, x, out, Method.PRECOMPUTED, Method.IMPLICIT);
    }

    private @Nullable Datum backward() {
        Sliding down = reversed(axes[1]);
        Sliding across = reversed(axes[2]);
        if (!isSymmetric(down) || !isSymmetric(across)) {
            return null;
        }
        Datum x = Copies.convert(run, job.input(0), run.precision.storage());
        Datum out = run.allocate(x.storage(), shape);
        return unfused(
                new Geometry(run.precision, shape[0], out.dim(-1), x.dim(-1), groups, down, across),
                x,
                out,
                Method.TRANSPOSED);
    }

    private @Nullable Datum unfused(Geometry geometry, Datum x, Datum out, Method... methods) {
        for (Method method : methods) {
            if (attempt(
                    geometry, method, new CudnnHandle.Operands(x.address(), weights.address(), 0, 0, out.address()))) {
                return job.tail().afterBias(job.bias()).over(run, out);
            }
        }
        return null;
    }

    private static Sliding reversed(Sliding axis) {
        return new Sliding(axis.out(), axis.in(), axis.taps(), axis.stride(), axis.dilation(), axis.pad());
    }

    private static long span(Sliding axis) {
        return (axis.taps() - 1L) * axis.dilation() + 1;
    }

    /** Whether the same padding at both ends, which is all that cuDNN offers, gives the output's size. */
    private static boolean isSymmetric(Sliding axis) {
        long room = axis.in() + 2L * axis.pad() - span(axis);
        return axis.pad() >= 0 && room >= 0 && room / axis.stride() + 1 == axis.out();
    }

    /** The axis as it is, or else once the input has been padded beforehand. */
    private static Sliding padded(Sliding axis) {
        long size = Math.max((long) axis.pad() + axis.in(), (axis.out() - 1L) * axis.stride() + span(axis));
        return isSymmetric(axis) || axis.pad() < 0 || size > Tensor.MAX_SIZE
                ? axis
                : new Sliding((int) size, axis.out(), axis.taps(), axis.stride(), axis.dilation(), 0);
    }

    /** Null unless the tail is at most the sum with a tensor like the output, and then a ReLU. */
    private @Nullable Fusion fusion(Datum x, Datum out) {
        List<Fused.Step> steps = job.tail().steps();
        List<Op> ops = steps.stream().map(Fused.Step::op).toList();
        if (ops.isEmpty() || ops.equals(List.of(RELU))) {
            return new Fusion(null, !ops.isEmpty());
        }
        if ((!ops.equals(List.of(ADD)) && !ops.equals(List.of(ADD, RELU)))
                || job.tail().operands().size() != 1) {
            return null;
        }
        Datum residual = job.tail().operands().get(0);
        // cuDNN has given wrong sums where the residual was the input itself.
        boolean fits = Arrays.equals(residual.shape, shape)
                && residual.storage() == out.storage()
                && residual.address() != x.address();
        return fits ? new Fusion(residual, ops.size() == 2) : null;
    }

    private boolean attempt(Geometry geometry, Method method, CudnnHandle.Operands operands) {
        CudnnHandle dnn = run.lane.dnn;
        Attempt attempt = new Attempt(geometry, method);
        long bytes = run.gpu.workspaces().get(attempt, key -> dnn.workspace(geometry, method));
        if (bytes == CudnnHandle.DECLINED || bytes > LARGEST_WORKSPACE) {
            return false;
        }
        long workspace =
                bytes == 0 ? 0 : run.allocate(Storage.UINT8, (int) bytes).address();
        if (!dnn.convolve(geometry, method, operands, workspace, bytes)) {
            run.gpu.workspaces().put(attempt, CudnnHandle.DECLINED);
            return false;
        }
        run.recording.add(() -> {
            if (!dnn.convolve(geometry, method, operands, workspace, bytes)) {
                throw new CudaException("cuDNN declined in a capture what it had done before");
            }
        });
        return true;
    }

    private Datum direct() {
        Datum x = job.input(0);
        Tail tail = job.tail().afterBias(job.bias());
        Datum out = run.allocate(tail.storage(run.precision.storage()), shape);
        long taps = weights.size / filterShape[0] / filterShape[1];
        Launch launch = new Launch(run, "convolve")
                .define("TRANSPOSED", transposed)
                .operand("X", x)
                .operand("WEIGHT", weights)
                .pass(out.size, x.dim(-1), out.dim(-1), x.dim(-1) / groups, out.dim(-1) / groups)
                .pass(
                        isDepthwise(filterShape, groups)
                                ? new long[] {1, 0, filterShape[0]}
                                : new long[] {taps * filterShape[1], 1, filterShape[1]});
        for (Sliding axis : axes) {
            launch.pass(axis.in(), axis.out(), axis.taps(), axis.stride(), axis.dilation(), axis.pad());
        }
        launch.chain(tail.into(run, out)).start(Run.blocksFor(out.size));
        return out;
    }
}
