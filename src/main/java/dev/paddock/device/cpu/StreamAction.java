package dev.paddock.device.cpu;

import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The step that runs a {@link LineHead}. If its output is large, and only the next such step reads it, it computes nothing
 * and hands on the recipe for its rows. Each sum has the same order either way.
 */
final class StreamAction implements Action {
    /** A smaller image stays in the second cache as it is. */
    private static final int SMALLEST_STREAMED = 96 * 1024;
    /** The floats that a stream may need in the cache, unless that is still little beside the image it spares. */
    private static final int MOST_CACHED = 160 * 1024;

    private static final int SMALLEST_SAVING = 12;
    /** Each thread's share should be this many times the rows that it computes twice. */
    private static final int LEAST_SHARE = 8;

    /** A kernel that can be streamed: its operator, the types of the weights that it holds, and its element-wise steps. */
    record Stage(
            LineHead head,
            Op op,
            List<Type> weights,
            @Nullable Chain chain) {}

    /** An image that is not computed yet, and the tensors that it will read, which it holds. */
    private record Pending(Lines lines, List<Tensor> held) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record Shapes(int[] in, int[] out) {}

    private final Action whole;
    private final Stage stage;
    private final boolean feedsStream;
    private volatile Shapes last = new Shapes(new int[0], new int[0]);

    StreamAction(Action whole, Stage stage, boolean feedsStream) {
        this.whole = whole;
        this.stage = stage;
        this.feedsStream = feedsStream;
    }

    @Override
    public Object[] run(Workspace workspace, Object[] inputs) {
        Pending input = inputs[0] instanceof Pending pending ? pending : null;
        // A profile needs each step to do its own work.
        if (input == null && (!feedsStream || Plan.isTimed())) {
            return whole.run(workspace, inputs);
        }
        int[] shape =
                outputShape(input == null ? ControlActions.tensor(inputs[0]).shape() : input.lines().shape);
        boolean handsOn = feedsStream && Tensor.sizeOf(shape) >= SMALLEST_STREAMED;
        Pending output = input != null || handsOn ? extend(workspace, input, inputs, shape) : null;
        if (output != null) {
            return new Object[] {handsOn ? output : workspace.retain(store(workspace, output))};
        }
        if (input == null) {
            return whole.run(workspace, inputs);
        }
        inputs[0] = store(workspace, input);
        return run(workspace, inputs);
    }

    /** The recipe for this step's output, or null if streaming cannot make it or would not pay. */
    private @Nullable Pending extend(Workspace workspace, @Nullable Pending input, Object[] inputs, int[] shape) {
        // A chain that is self-contained reads none of its operands.
        Chain chain = stage.chain();
        List<Tensor> operands = new ArrayList<>();
        for (int i = 1; i < inputs.length && chain != null && chain.unchanging == null; i++) {
            operands.add(ControlActions.tensor(inputs[i]));
            if (!spreadsOver(operands.get(i - 1), shape)) {
                return null;
            }
        }
        Lines source = input == null ? Lines.of((Tensor) inputs[0]) : input.lines();
        if (Tensor.sizeOf(shape) == 0 || Tensor.sizeOf(source.shape) == 0) {
            return null;
        }
        Lines lines =
                stage.head().lines(source, shape, chain == null ? Epilogue.NONE : Epilogue.of(chain, operands, shape));
        if (!pays(lines, Tensor.sizeOf(input == null ? shape : source.shape), workspace.threads())) {
            return null;
        }
        List<Tensor> held = input == null ? new ArrayList<>() : input.held();
        if (input == null) {
            operands.add((Tensor) inputs[0]);
        }
        for (Tensor operand : operands) {
            held.add(workspace.retain(operand));
        }
        return new Pending(lines, held);
    }

    private static boolean pays(Lines lines, int spared, int threads) {
        return lines.needs.cached() <= Math.max(MOST_CACHED, spared / SMALLEST_SAVING)
                && (long) lines.needs.overlap() * LEAST_SHARE * (threads - 1) <= lines.count();
    }

    private static boolean spreadsOver(Tensor operand, int[] shape) {
        boolean fits = operand.rank() <= shape.length;
        for (int back = 1; fits && back <= operand.rank(); back++) {
            fits = operand.dim(-back) == 1 || operand.dim(-back) == shape[shape.length - back];
        }
        return fits;
    }

    private static Tensor store(Workspace workspace, Pending image) {
        int[] shape = image.lines().shape;
        Tensor out = Tensor.wrap(DType.FLOAT32, workspace.take(float.class, Tensor.sizeOf(shape)), shape);
        image.lines().store(workspace, out.floats());
        image.held().forEach(workspace::release);
        return out;
    }

    private int[] outputShape(int[] inputShape) {
        Shapes shapes = last;
        if (!Arrays.equals(shapes.in(), inputShape)) {
            List<Type> types = new ArrayList<>(stage.weights());
            types.add(
                    0,
                    Type.ofSizes(
                            DType.FLOAT32,
                            Arrays.stream(inputShape).asLongStream().boxed().toList()));
            shapes = new Shapes(inputShape, stage.op().infer(types).get(0).shape());
            last = shapes;
        }
        return shapes.out();
    }
}
