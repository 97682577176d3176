package dev.paddock.device.cpu;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The step that runs a {@link LineHead}. If its output is large, and only one other such step reads it, it computes nothing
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

    /** Threads share a stream by its rows, so each helper needs a few. */
    private static final int FEWEST_ROWS = 4;

    /** A kernel that can be streamed, with the type of its own output, how many inputs it is passed, and its element-wise steps. */
    record Stage(
            LineHead head,
            TypeMemo type,
            int inputs,
            @Nullable Chain chain) {
        /** Whether the input at this place of the step may be an image that is not computed yet. */
        boolean takesPending(int place) {
            return place < inputs ? head.takesLines() && place < head.images() : chain != null;
        }
    }

    private final Action whole;
    private final Stage stage;
    private final boolean feedsStream;

    StreamAction(Action whole, Stage stage, boolean feedsStream) {
        this.whole = whole;
        this.stage = stage;
        this.feedsStream = feedsStream;
    }

    @Override
    public Object[] run(Workspace workspace, Object[] inputs) {
        int largest = largestPending(inputs);
        // A profile needs each step to do its own work.
        if (largest < 0 && (!feedsStream || Plan.isTimed())) {
            return whole.run(workspace, inputs);
        }
        int[] shape = outputShape(inputs);
        boolean handsOn = feedsStream && Tensor.sizeOf(shape) >= SMALLEST_STREAMED;
        if (largest >= 0 || handsOn) {
            int spared = largest < 0 ? Tensor.sizeOf(shape) : ((Pending) inputs[largest]).size();
            Lines lines = lines(inputs, shape);
            if (lines != null && pays(lines, spared, workspace.threads())) {
                Pending output = new Pending(lines, hold(workspace, inputs));
                return new Object[] {handsOn ? output : workspace.retain(output.store(workspace))};
            }
        }
        if (largest < 0) {
            return whole.run(workspace, inputs);
        }
        inputs[largest] = ((Pending) inputs[largest]).store(workspace);
        return run(workspace, inputs);
    }

    /** The place of the largest input that is not computed yet, or -1. */
    private static int largestPending(Object[] inputs) {
        int largest = -1;
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i] instanceof Pending image
                    && (largest < 0 || image.size() > ((Pending) inputs[largest]).size())) {
                largest = i;
            }
        }
        return largest;
    }

    private int[] outputShape(Object[] inputs) {
        for (Object input : inputs) {
            if (!(input instanceof Pending)) {
                ControlActions.tensor(input);
            }
        }
        return stage.type()
                .outputs(Arrays.asList(inputs).subList(0, stage.inputs()))
                .get(0)
                .shape();
    }

    /** The recipe for this step's output, or null if streaming cannot make it. */
    private @Nullable Lines lines(Object[] inputs, int[] shape) {
        if (Tensor.sizeOf(shape) == 0 || !stage.head().streams(shape)) {
            return null;
        }
        Lines[] images = new Lines[stage.head().images()];
        for (int i = 0; i < images.length; i++) {
            images[i] = inputs[i] instanceof Pending image ? image.lines() : Lines.of((Tensor) inputs[i]);
            if (images[i].count() == 0 || images[i].length == 0) {
                return null;
            }
        }
        Chain chain = stage.chain();
        Epilogue epilogue = chain == null ? Epilogue.NONE : chain.unchanging;
        if (chain != null && epilogue == null) {
            Epilogue.Operand[] operands = new Epilogue.Operand[inputs.length - stage.inputs()];
            for (int i = 0; i < operands.length; i++) {
                Object input = inputs[stage.inputs() + i];
                if (input instanceof Tensor tensor && spreadsOver(tensor, shape)) {
                    operands[i] = new Spread(tensor, shape);
                } else if (input instanceof Pending image && Arrays.equals(image.lines().shape, shape)) {
                    operands[i] = new Epilogue.Streamed(image.lines(), images.length + i);
                } else {
                    return null;
                }
            }
            epilogue = new Epilogue(chain, operands);
        }
        Lines lines = stage.head()
                .given(Arrays.asList(inputs))
                .lines(Arrays.asList(images), shape, Objects.requireNonNull(epilogue));
        for (int i = stage.inputs(); i < inputs.length; i++) {
            lines = inputs[i] instanceof Pending image ? lines.beside(image.lines()) : lines;
        }
        return lines;
    }

    /** Takes over the holds of the pending inputs, and adds one on each of the others. */
    private static List<Tensor> hold(Workspace workspace, Object[] inputs) {
        List<Tensor> held = inputs[0] instanceof Pending first ? first.held() : new ArrayList<>();
        for (int i = 0; i < inputs.length; i++) {
            if (inputs[i] instanceof Tensor tensor && workspace.reuses(tensor)) {
                held.add(workspace.retain(tensor));
            } else if (i > 0 && inputs[i] instanceof Pending image) {
                held.addAll(image.held());
            }
        }
        return held;
    }

    private static boolean pays(Lines lines, int spared, int threads) {
        return lines.needs.cached() <= Math.max(MOST_CACHED, spared / SMALLEST_SAVING)
                && Math.max((long) lines.needs.overlap() * LEAST_SHARE, FEWEST_ROWS) * (threads - 1) <= lines.count();
    }

    private static boolean spreadsOver(Tensor operand, int[] shape) {
        boolean fits = operand.rank() <= shape.length;
        for (int back = 1; fits && back <= operand.rank(); back++) {
            fits = operand.dim(-back) == 1 || operand.dim(-back) == shape[shape.length - back];
        }
        return fits;
    }
}
