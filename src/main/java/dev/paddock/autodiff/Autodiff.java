package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Makes the graph that gives a graph's gradients. */
public final class Autodiff {
    /**
     * An output that gradients flow back from.
     *
     * @param cotangent the name of the input that weighs its elements, for refusals; if empty, each has weight 1
     */
    public record Seed(int output, Optional<String> cotangent) {}

    private Autodiff() {}

    /**
     * A graph that takes the inputs of {@code forward}, then each cotangent. It gives the outputs of {@code forward}, then
     * the gradient for each of the float inputs at {@code wanted}.
     *
     * @throws PaddockException if an operator between those inputs and the seeds has no rule
     */
    public static Graph differentiate(Graph forward, List<Integer> wanted, List<Seed> seeds) {
        Builder builder = new Builder(Kernels::evaluate);
        Tape tape = Tape.of(builder, forward);
        tape.takeSizesFromInputs();
        List<Value> results = new ArrayList<>(tape.outputs());
        for (Seed seed : seeds) {
            Value output = results.get(seed.output());
            builder.origin(new Origin("fetch", 0, seed.output(), ""));
            tape.seedOutput(
                    seed.output(),
                    seed.cotangent()
                            .map(name -> cotangent(tape, output, name))
                            .orElseGet(() -> tape.filled(output, 1)));
        }
        tape.backward(wanted);
        wanted.forEach(input -> results.add(tape.gradient(input)));
        return builder.finish(results);
    }

    private static Value cotangent(Tape tape, Value output, String name) {
        Value given = tape.builder().input(Type.unranked(output.dtype()));
        String complaint = "the input '" + name + "' does not have the shape of its output";
        given.shape().count().eq(output.shape().count()).require(complaint);
        given.shape().eq(output.shape()).require(complaint);
        return output.type().hasRank() ? given.reshape(tape.shapeOf(output)) : given;
    }
}
