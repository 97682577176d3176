package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.device.Deadline;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Type;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A random graph with inputs, to be run on several back ends that must agree. */
final class Trial {
    static final CpuBackend REFERENCE = new CpuBackend(1, 1L << 30, CpuBackend.Mode.REFERENCE);
    static final CpuBackend PLAIN = new CpuBackend(2, 1L << 30, CpuBackend.Mode.PLAIN);
    static final CpuBackend ONE_THREAD = new CpuBackend(1, 1L << 30, CpuBackend.Mode.FASTEST);
    static final CpuBackend THREE_THREADS = new CpuBackend(3, 1L << 30, CpuBackend.Mode.FASTEST);

    private static final double TOLERANCE = 1e-4;

    final Builder builder = new Builder(Kernels::evaluate);
    final SplittableRandom random;
    private final List<Tensor> inputs = new ArrayList<>();
    private final Map<Value, Type> inputTypes = new HashMap<>();

    Trial(long seed) {
        random = new SplittableRandom(seed);
    }

    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    int oneOf(int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    List<Integer> several(int count, int low, int high) {
        return IntStream.range(0, count).mapToObj(i -> between(low, high)).toList();
    }

    Tensor tensor(int... shape) {
        Tensor tensor = Tensor.zeros(DType.FLOAT32, shape);
        for (int i = 0; i < tensor.size(); i++) {
            tensor.floats()[i] = (float) random.nextDouble(-1, 1);
        }
        return tensor;
    }

    Value constant(int... shape) {
        return builder.constant(tensor(shape));
    }

    /** Half the time its sizes are unknown until the run. */
    Value input(int... shape) {
        return input(tensor(shape));
    }

    Value input(Tensor tensor) {
        inputs.add(tensor);
        Value value =
                builder.input(random.nextBoolean() ? Type.of(tensor) : Type.ofRank(tensor.dtype(), tensor.rank()));
        inputTypes.put(value, Type.of(tensor));
        return value;
    }

    /** The shape that a value has for this trial's inputs, found from the rules alone. */
    int[] shapeOf(Value value) {
        return actualType(value, new HashMap<>()).shape();
    }

    private Type actualType(Value value, Map<Value, Type> known) {
        Node node = value.node();
        if (node == null) {
            return inputTypes.get(value);
        }
        if (!known.containsKey(value)) {
            known.put(
                    value,
                    node.op()
                            .infer(node.inputs().stream()
                                    .map(input -> actualType(input, known))
                                    .toList())
                            .get(0));
        }
        return known.get(value);
    }

    /** A shape that broadcasts to {@code shape}. */
    int[] narrowed(int[] shape) {
        int[] narrow = Arrays.copyOfRange(shape, between(0, shape.length), shape.length);
        Arrays.setAll(narrow, axis -> random.nextInt(3) == 0 ? 1 : narrow[axis]);
        return narrow;
    }

    /** Up to {@code most} smooth element-wise steps, with operands of every kind of broadcasting. */
    Value steps(Value start, int most) {
        int[] shape = shapeOf(start);
        Value x = start;
        for (int i = between(0, most); i > 0; i--) {
            Value other = switch (random.nextInt(5)) {
                case 0 -> constant();
                case 1 -> constant(narrowed(shape));
                case 2 -> input(narrowed(shape));
                case 3 -> input(shape);
                default -> start;
            };
            x = switch (random.nextInt(13)) {
                case 0, 1 -> x.add(other);
                case 2, 3 -> x.mul(other);
                case 4 -> other.sub(x);
                case 5 -> x.sub(other);
                case 6 -> x.max(other);
                case 7 -> x.min(other);
                case 8 -> x.div(other.abs().add(1));
                case 9 -> x.map(UnaryFn.HARDSWISH).mul(constant()).add(constant());
                case 10 -> x.add(other).map(UnaryFn.RELU).add(0.25);
                case 11 -> x.map(UnaryFn.GELU).add(0.5);
                default -> x.tanh();
            };
        }
        return x;
    }

    /** The optimised graph equals the unoptimised, vector kernels equal plain ones, and threads change no bit. */
    Graph check(Value... outputs) {
        Graph graph = builder.finish(List.of(outputs));
        List<Tensor> before = inputs.stream().map(Tensor::copy).toList();
        List<Tensor> expected = run(REFERENCE, graph, inputs);
        List<Tensor> plain = run(PLAIN, graph, inputs);
        List<Tensor> alone = run(ONE_THREAD, graph, inputs);
        List<Tensor> shared = run(THREE_THREADS, graph, inputs);
        for (int i = 0; i < outputs.length; i++) {
            assertClose(plain.get(i), expected.get(i), graph);
            assertClose(alone.get(i), expected.get(i), graph);
            assertThat(shared.get(i).toDoubleArray()).isEqualTo(alone.get(i).toDoubleArray());
        }
        for (int i = 0; i < inputs.size(); i++) {
            assertThat(inputs.get(i).toDoubleArray()).isEqualTo(before.get(i).toDoubleArray());
        }
        return graph;
    }

    static List<Tensor> run(CpuBackend backend, Graph graph, List<Tensor> inputs) {
        backend.warmUp();
        return backend.compile(graph).run(inputs, Deadline.NONE);
    }

    private static void assertClose(Tensor got, Tensor expected, Graph graph) {
        assertThat(got.shape()).isEqualTo(expected.shape());
        double[] wanted = expected.toDoubleArray();
        double rms = Math.sqrt(Arrays.stream(wanted)
                .filter(Double::isFinite)
                .map(x -> x * x)
                .average()
                .orElse(0));
        for (int i = 0; i < wanted.length; i++) {
            double value = got.getDouble(i);
            if (Double.compare(value, wanted[i]) != 0
                    && !(Math.abs(value - wanted[i]) <= TOLERANCE * (Math.abs(wanted[i]) + rms))) {
                throw new AssertionError(
                        "Element %s is %s, not %s, in %s".formatted(i, value, wanted[i], graph.nodes()));
            }
        }
    }
}
