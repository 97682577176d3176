package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.Fused;
import dev.paddock.graph.Node;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.passes.Passes;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class EpilogueTest {
    /** A helper thread does this when it joins another run between two jobs of one kernel. */
    @Test
    void aThreadMayFinishAnotherKernelsOutputInBetween() {
        Tensor ones = Tensor.of(new float[2 * 64], 64, 2);
        Arrays.fill(ones.floats(), 1);
        Tensor sums = ones.copy();
        Tensor others = ones.copy();
        Epilogue add = epilogue(in -> in.get(0).add(in.get(1)), sums, ones, Tensor.of(new float[] {10, 20}, 2));
        Epilogue other = epilogue(in -> in.get(0).tanh().abs(), others, ones);

        add.finish(Scratch.get(), Simd.NONE, 0, sums.floats(), 0, 64);
        other.finish(Scratch.get(), Simd.NONE, 0, others.floats(), 0, 128);
        add.finish(Scratch.get(), Simd.NONE, 0, sums.floats(), 64, 64);

        for (int i = 0; i < sums.size(); i++) {
            assertThat(sums.floats()[i]).isEqualTo(i % 2 == 0 ? 11 : 21);
        }
    }

    private static Epilogue epilogue(Function<List<Value>, Value> steps, Tensor out, Tensor... operands) {
        Trial trial = new Trial(0);
        List<Value> inputs =
                Arrays.stream(operands).map(Type::of).map(trial.builder::input).toList();
        Node node = Passes.optimize(trial.builder.finish(List.of(steps.apply(inputs))), Chain::supports, op -> false)
                .nodes()
                .get(0);
        return Epilogue.of(new Chain((Fused) node.op(), node.inputs()), List.of(operands), out.shape());
    }
}
