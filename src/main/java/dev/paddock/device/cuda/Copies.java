package dev.paddock.device.cuda;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.tensor.Tensor;
import java.util.List;

/** The operators that are a chain and nothing else: element-wise ones, and those that rearrange. */
final class Copies {
    private Copies() {}

    /** The operands broadcast to {@code out}, which may be one of them. */
    static Datum map(Run run, Formula formula, List<Datum> operands, Datum out) {
        launch(
                run,
                out.shape,
                Layout.of(out),
                operands.stream().map(operand -> Layout.of(operand, out.shape)).toList(),
                formula);
        return out;
    }

    private static void launch(Run run, int[] shape, Layout out, List<Layout> operands, Formula formula) {
        Chain chain = new Chain(run, shape, out, operands, formula, null);
        int count = Tensor.sizeOf(shape);
        new Launch(run, "map").pass(count).chain(chain).start(Run.blocksFor(count / chain.width()));
    }

    private static void copy(Run run, int[] shape, Layout from, Layout to) {
        launch(run, shape, to, List.of(from), Formula.COPY);
    }

    static Datum convert(Run run, Datum x, Storage storage) {
        return x.storage() == storage ? x : broadcast(run, x, storage, x.shape);
    }

    static Datum broadcast(Run run, Datum x, Storage storage, int[] shape) {
        return map(run, Formula.COPY, List.of(x), run.allocate(storage, shape));
    }

    static Datum elementwise(Formula formula, Job job) {
        Storage storage = Storage.ofResult(job.output().dtype(), job.inputs());
        return map(job.run(), formula, job.inputs(), job.allocate(storage));
    }

    static Datum broadcast(Job job) {
        return broadcast(
                job.run(), job.input(0), job.input(0).storage(), job.output().shape());
    }

    static Datum iota(Job job) {
        Datum out = job.allocate(Storage.INT64);
        new Launch(job.run(), "iota")
                .pass(out.size)
                .chain(job.tail().into(job.run(), out))
                .start(Run.blocksFor(out.size));
        return out;
    }

    static Datum transpose(Run run, Datum x, List<Integer> order, Storage storage) {
        int[] shape = order.stream().mapToInt(x::dim).toArray();
        List<Integer> wide = order.stream().filter(axis -> x.dim(axis) > 1).toList();
        if (storage == x.storage() && wide.equals(wide.stream().sorted().toList())) {
            return run.view(x, shape);
        }
        long[] strides = Layout.of(x).strides();
        Datum out = run.allocate(storage, shape);
        copy(
                run,
                shape,
                new Layout(x, 0, order.stream().mapToLong(axis -> strides[axis]).toArray()),
                Layout.of(out));
        return out;
    }

    static Datum slice(ShapeOps.Slice op, Job job) {
        Datum out = job.allocate(job.input(0).storage());
        copy(job.run(), out.shape, window(op, job.input(0), job.numbers(1), out.shape), Layout.of(out));
        return out;
    }

    static Datum sliceUpdate(ShapeOps.SliceUpdate op, Job job) {
        Datum x = job.input(0);
        Datum update = job.input(3);
        Datum out = broadcast(job.run(), x, Storage.ofResult(x.dtype, List.of(x, update)), x.shape);
        int[] shape = op.slice()
                .inferOne(List.of(x.type(), Type.of(job.numbers(1)), Type.of(job.numbers(2))))
                .shape();
        if (Tensor.sizeOf(shape) > 0) {
            copy(job.run(), shape, Layout.of(update, shape), window(op.slice(), out, job.numbers(1), shape));
        }
        return out;
    }

    private static Layout window(ShapeOps.Slice slice, Datum whole, Tensor starts, int[] shape) {
        Layout layout = Layout.of(whole);
        for (int i = 0; i < slice.axes().size(); i++) {
            int axis = slice.axes().get(i);
            long step = slice.steps().get(i);
            layout = layout.along(
                    axis, ShapeOps.Slice.clamp(starts.getLong(i), step, whole.dim(axis)), shape[axis] > 1 ? step : 0);
        }
        return layout;
    }

    static Datum concat(ShapeOps.Concat op, Job job) {
        List<Datum> parts = job.inputs().stream().filter(part -> part.size > 0).toList();
        Datum out = job.allocate(Storage.ofResult(job.output().dtype(), parts));
        long start = 0;
        for (Datum part : parts) {
            copy(job.run(), part.shape, Layout.of(part), Layout.of(out).along(op.axis(), start, 1));
            start += part.dim(op.axis());
        }
        return out;
    }

    /** Sets {@code x} in a larger {@code shape}, {@code before} from its start on each axis. */
    static Datum pad(Run run, Datum x, long[] before, int[] shape, Datum filler) {
        Datum out = broadcast(run, run.view(filler, new int[0]), x.storage(), shape);
        Layout inside = Layout.of(out);
        for (int axis = 0; axis < shape.length; axis++) {
            inside = inside.along(axis, before[axis], 1);
        }
        copy(run, x.shape, Layout.of(x), inside);
        return out;
    }

    static Datum gather(IndexOps.Gather op, Job job) {
        Datum x = job.input(0);
        Datum out = job.allocate(x.storage());
        int size = x.dim(op.axis());
        new Launch(job.run(), "gather")
                .operand("X", x)
                .operand("INDEX", job.input(1))
                .pass(out.size, size, job.input(1).size, x.size(op.axis() + 1, x.shape.length))
                .pass(job.run()
                        .check(
                                job.origin(),
                                index -> new OperandException(
                                        "the index %s is out of range for a size of %s", index, size)))
                .chain(job.tail().into(job.run(), out))
                .start(Run.blocksFor(out.size));
        return out;
    }
}
