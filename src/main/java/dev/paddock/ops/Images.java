package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** What convolutions, pools and resizes share: Paddle's layouts and window attributes. */
final class Images {
    private Images() {}

    /** Applies a channels-last formula to an operand in the operator's own layout. A later pass cancels the transposes. */
    static Value inLayout(OpContext op, Value x, int spatialAxes, UnaryOperator<Value> formula) {
        Value image = x.withRank(spatialAxes + 2);
        return op.channelsLast()
                ? formula.apply(image)
                : formula.apply(image.moveAxis(1, -1)).moveAxis(-1, 1);
    }

    /** As {@link #inLayout}, for floats. The fast kernels are those of float32, so 16-bit floats are widened. */
    static Value widelyInLayout(OpContext op, Value x, int spatialAxes, UnaryOperator<Value> formula) {
        return Layers.widely(x, wide -> inLayout(op, wide, spatialAxes, formula));
    }

    static Window window(OpContext op, int rank) {
        String algorithm = op.choice("padding_algorithm", "EXPLICIT", "SAME", "VALID");
        int[] paddings = algorithm.equals("EXPLICIT") ? op.ints("paddings") : new int[0];
        List<Integer> before = perAxis(paddings, rank, 0);
        List<Integer> after = before;
        if (paddings.length == 2 * rank) {
            before = IntStream.range(0, rank)
                    .mapToObj(axis -> paddings[2 * axis])
                    .toList();
            after = IntStream.range(0, rank)
                    .mapToObj(axis -> paddings[2 * axis + 1])
                    .toList();
        }
        boolean same = algorithm.equals("SAME");
        // SAME padding resets the dilation.
        return new Window(
                perAxis(op.ints("strides"), rank, 1),
                perAxis(same ? new int[0] : op.ints("dilations"), rank, 1),
                before,
                after,
                same);
    }

    static List<Integer> perAxis(int[] values, int rank, int fallback) {
        return values.length == 0
                ? Collections.nCopies(rank, fallback)
                : Arrays.stream(values).boxed().toList();
    }
}
