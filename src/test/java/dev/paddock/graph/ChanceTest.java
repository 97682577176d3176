package dev.paddock.graph;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChanceTest {
    private final Builder builder = new Builder(Kernels::evaluate);
    private final Value x = builder.input(Type.ofRank(DType.FLOAT32, 1));

    private Value noise(long seed) {
        return x.shape().apply(new RandomOps.Noise(false, DType.FLOAT32, seed));
    }

    private int[] randomOf(Value... outputs) {
        return Chance.randomOutputs(builder.finish(List.of(outputs))).stream().toArray();
    }

    @Test
    void onlyWhatReadsAnUnseededDrawIsRandom() {
        assertThat(randomOf(x.exp(), noise(0).lt(x).not(), noise(7).add(x), x)).containsExactly(1);
    }

    @Test
    void aDrawInABranchOrInItsConditionCounts() {
        Value positive = x.reduceAll(Reduction.SUM).gt(0);
        Value drawn = builder.branch(positive, () -> List.of(x.neg()), () -> List.of(noise(0)))
                .get(0);
        Value steady = builder.branch(positive, () -> List.of(x.neg()), () -> List.of(noise(7)))
                .get(0);
        Value chosen = builder.branch(
                        noise(0).reduceAll(Reduction.SUM).gt(1), () -> List.of(x.neg()), () -> List.of(x.exp()))
                .get(0);
        assertThat(randomOf(drawn, steady, chosen)).containsExactly(0, 2);
    }

    @Test
    void sampledClassesAreRandomUnlessSeeded() {
        List<Value> labels = List.of(x.cast(DType.INT64));
        assertThat(randomOf(
                        builder.applyAll(new LossOps.SampleClasses(9, 4, 7), labels)
                                .get(1),
                        builder.applyAll(new LossOps.SampleClasses(9, 4, 0), labels)
                                .get(1)))
                .containsExactly(1);
    }
}
