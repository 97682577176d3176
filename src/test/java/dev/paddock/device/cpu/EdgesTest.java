package dev.paddock.device.cpu;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;

/** Vector kernels equal plain ones where networks seldom go. */
@PropertyDefaults(tries = 400, shrinking = ShrinkingMode.OFF)
class EdgesTest {
    @Property(seed = "1")
    void windowsThatCropOverhangOrLeap(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int kind = trial.between(0, 4);
        int channels = trial.oneOf(2, 5, 16, 20);
        int most = kind == 0 ? 1 : trial.oneOf(1, 3, 12);
        Window window = new Window(
                trial.several(2, 1, most),
                trial.several(2, 1, kind == 0 || kind == 4 ? 1 : trial.oneOf(1, 6)),
                trial.several(2, -4, 9),
                trial.several(2, -4, 9),
                trial.random.nextInt(8) == 0);
        int height = kind == 0 ? 3 : trial.between(1, 3);
        int width = kind == 0 ? 3 : trial.between(1, 5);
        Value x = trial.input(trial.oneOf(0, 1, 1, 2, 2), trial.between(1, 12), trial.between(1, 14), channels);
        Value y;
        try {
            y = switch (kind) {
                case 0, 1 ->
                    x.apply(
                            new NetworkOps.Conv(window, 1),
                            trial.constant(trial.oneOf(3, 18), channels, height, width));
                case 2 -> x.apply(new NetworkOps.Conv(window, channels), trial.constant(channels, 1, height, width));
                case 3 ->
                    x.apply(
                            new NetworkOps.ConvTranspose(window, 1, trial.several(2, 0, 1)),
                            trial.constant(channels, 3, height, width));
                default ->
                    x.apply(new NetworkOps.Pool(
                            Pooling.values()[trial.between(0, 3)],
                            List.of(height, width),
                            window,
                            trial.random.nextBoolean()));
            };
            trial.shapeOf(y);
        } catch (OperandException doesNotFit) {
            Assume.that(false);
            return;
        }
        trial.check(kind == 4 ? y : trial.steps(y, 2));
    }

    /** Narrow groups multiply their neighbours by zero, which must never be another image's values. */
    @Property(seed = "3", tries = 40)
    void anImageOfNaNsSpoilsNoOtherInItsBatch(@ForAll long seed) {
        Trial trial = new Trial(seed);
        int group = trial.oneOf(2, 4, 8);
        Tensor images = trial.tensor(2, trial.between(3, 5), trial.between(3, 12), 32);
        Arrays.fill(images.floats(), 0, images.size() / 2, Float.NaN);
        Window window = new Window(List.of(1, 1), List.of(1, 1), trial.several(2, 0, 1), trial.several(2, 0, 1), false);
        Value y = trial.input(images).apply(new NetworkOps.Conv(window, 32 / group), trial.constant(32, group, 3, 3));
        trial.check(y);
    }

    @Property(seed = "2")
    void emptyAndNonFiniteOperands(@ForAll long seed) {
        Trial trial = new Trial(seed);
        Tensor values = trial.tensor(trial.oneOf(0, 1, 3, 3), trial.oneOf(0, 1, 40, 40), trial.oneOf(0, 1, 5, 16, 37));
        float[] special = {Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY};
        for (int i = Math.min(values.size(), trial.between(0, 3)); i > 0; i--) {
            values.floats()[trial.between(0, values.size() - 1)] = special[trial.between(0, 2)];
        }
        Value x = trial.input(values);
        int axis = trial.between(0, 2);
        Op softmax = new ReduceOps.Softmax(axis);
        trial.check(
                switch (trial.between(0, 5)) {
                    case 0 -> x.apply(softmax).add(1);
                    case 1 -> x.apply(new ReduceOps.Standardize(axis, 1e-2)).mul(2);
                    case 2 -> x.add(2).reduce(trial.random.nextBoolean() ? Reduction.SUM : Reduction.MEAN, axis);
                    case 3 -> x.reduce(values.dim(axis) == 0 ? Reduction.SUM : Reduction.MAX, axis);
                    case 4 ->
                        x.matmul(trial.constant(values.dim(2), trial.oneOf(0, 3, 20)))
                                .add(2);
                    default -> x.apply(new NetworkOps.MatMul(true, false), x).add(trial.input());
                });
    }
}
