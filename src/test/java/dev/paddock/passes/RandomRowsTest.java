package dev.paddock.passes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Whatever the proof accepts of random graphs gives each request, when merged, just what it gets alone. */
class RandomRowsTest {
    private static final int GRAPHS = Integer.getInteger("graphs", 3000);

    private final Random random = new Random(Long.getLong("seed", 1));
    private final List<Value> values = new ArrayList<>();

    @Test
    void whatIsProvedHolds() {
        int compared = 0;
        for (int i = 0; i < GRAPHS; i++) {
            compared += holds(graph()) ? 1 : 0;
        }
        assertThat(compared).as("graphs that were proved, and ran").isGreaterThan(GRAPHS / 10);
    }

    /** Takes [batch, any, 2] and [batch, 6]. */
    private Graph graph() {
        Builder builder = new Builder(Kernels::evaluate);
        values.clear();
        values.add(builder.input(Type.ofSizes(DType.FLOAT32, List.of(-1L, -1L, 2L))));
        values.add(builder.input(Type.ofSizes(DType.FLOAT32, List.of(-1L, 6L))));
        for (int wanted = 3 + random.nextInt(6); values.size() < wanted; ) {
            try {
                values.add(step(values.get(values.size() - 1 - random.nextInt(2))));
            } catch (RuntimeException misfit) {
                // Operands are chosen blindly, so many do not fit.
            }
        }
        return builder.finish(List.of(values.get(values.size() - 1)));
    }

    private Value step(Value x) {
        int axis = random.nextInt(Math.max(x.rank(), 1));
        return switch (random.nextInt(18)) {
            case 0, 1 -> x.reshape(sizes(true));
            case 2 -> x.apply(new ShapeOps.Reshape(true), x.builder().vector(sizes(true)));
            case 3, 4 -> x.transpose(order(x.rank()));
            case 5, 6 -> x.sub(any());
            case 7 -> x.merge(axis, Math.min(axis + 2, x.rank()));
            case 8 -> x.unsqueeze(axis + random.nextInt(2));
            case 9 -> x.reduce(Reduction.MAX, axis);
            case 10 -> x.apply(new ReduceOps.Scan(ReduceOps.Running.SUM, axis, false, false));
            case 11 -> (random.nextBoolean() ? x : x.literal(1)).broadcast(sizes(false));
            case 12 -> x.slice(axis, random.nextInt(3) - 1, size(), random.nextInt(3) == 0 ? 2 : 1);
            case 13 -> x.builder().concat(List.of(x, any()), axis);
            case 14 -> x.matmul(any());
            case 15 -> x.gather(axis, random.nextBoolean() ? x.builder().iota(size()) : places());
            case 16 -> x.apply(new IndexOps.GatherElements(axis), places());
            default -> random.nextBoolean() ? x.add(size().cast(DType.FLOAT32)) : x.squeeze(axis);
        };
    }

    private Value any() {
        return random.nextInt(6) == 0
                ? values.get(0).builder().constant(numbers(1 + random.nextInt(4), 1 + random.nextInt(2)))
                : values.get(random.nextInt(values.size()));
    }

    private Value places() {
        return any().gt(0).cast(DType.INT64);
    }

    private Value size() {
        Value x = any();
        Value size = x.size(random.nextInt(x.rank()));
        return switch (random.nextInt(14)) {
            case 0 -> size.mul(2);
            case 1 -> size.mul(size());
            case 2 -> size.add(size());
            case 3 -> size.floorDiv(size().max(1));
            case 4 -> size.min(size());
            case 5 -> size.le(size()).select(size(), size());
            case 6 -> size.literal(random.nextInt(4));
            default -> size;
        };
    }

    private Object[] sizes(boolean oneIsFree) {
        Object[] sizes = IntStream.range(0, 1 + random.nextInt(3))
                .mapToObj(i -> random.nextBoolean() ? size() : (Object) random.nextInt(4))
                .toArray();
        if (oneIsFree) {
            sizes[random.nextInt(sizes.length)] = -1;
        }
        return sizes;
    }

    private int[] order(int rank) {
        List<Integer> order = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
        Collections.shuffle(order, random);
        return order.stream().mapToInt(Integer::intValue).toArray();
    }

    /** Small whole numbers, whose sums are exact in any order. */
    private Tensor numbers(int... shape) {
        Tensor tensor = Tensor.zeros(DType.FLOAT32, shape);
        IntStream.range(0, tensor.size()).forEach(i -> tensor.setLong(i, random.nextInt(19) - 9));
        return tensor;
    }

    /** False if there was nothing to compare. A merged run may fail, since its requests are then run alone. */
    private boolean holds(Graph graph) {
        Dim batch = Dim.unknown();
        List<RowFact> inputs = graph.inputs().stream()
                .<RowFact>map(input -> new RowFact.Rows(input.type().withDim(0, batch), 0, batch, Dim.ONE))
                .toList();
        List<RowFact> proved =
                new RowProof(List.of(batch), List.of()).prove(graph, inputs).outputs();
        if (proved.isEmpty()
                || (proved.get(0) instanceof RowFact.Rows rows && !rows.laps().is(1))) {
            return false;
        }
        int width = 1 + random.nextInt(4);
        List<List<Tensor>> requests = IntStream.range(0, 2)
                .map(i -> 1 + random.nextInt(3))
                .mapToObj(count -> List.of(numbers(count, width, 2), numbers(count, 6)))
                .toList();
        Optional<Tensor> merged = run(
                graph,
                IntStream.range(0, 2)
                        .mapToObj(i -> join(
                                0, requests.stream().map(each -> each.get(i)).toList()))
                        .toList());
        if (merged.isEmpty()) {
            return false;
        }
        List<Tensor> alone =
                requests.stream().flatMap(each -> run(graph, each).stream()).toList();
        assertThat(alone).as("answers alone, in %s", graph).hasSameSizeAs(requests);
        for (Tensor expected : proved.get(0) instanceof RowFact.Rows rows ? List.of(join(rows.axis(), alone)) : alone) {
            assertThat(merged.get().shape()).as("%s", graph).isEqualTo(expected.shape());
            assertThat(merged.get().toDoubleArray()).as("%s", graph).isEqualTo(expected.toDoubleArray());
        }
        return true;
    }

    private static Tensor join(int axis, List<Tensor> parts) {
        return Kernels.evaluate(new ShapeOps.Concat(axis), parts).get(0);
    }

    private static Optional<Tensor> run(Graph graph, List<Tensor> inputs) {
        Map<Value, Tensor> known = new HashMap<>();
        IntStream.range(0, inputs.size()).forEach(i -> known.put(graph.inputs().get(i), inputs.get(i)));
        try {
            for (Node node : graph.nodes()) {
                List<Tensor> results = Kernels.evaluate(
                        node.op(), node.inputs().stream().map(known::get).toList());
                IntStream.range(0, results.size())
                        .forEach(i -> known.put(node.outputs().get(i), results.get(i)));
            }
        } catch (RuntimeException refusal) {
            return Optional.empty();
        }
        return Optional.of(known.get(graph.outputs().get(0)));
    }
}
