package dev.paddock.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random programs in both formats, cut at every value and run by the engine. */
class CuttingTest {
    private static final int WIDTH = 3;
    /** Values 0 and 1 are the input and a parameter. */
    private static final int FIRST_RESULT = 2;

    private static final List<Kind> KINDS = List.of(
            new Kind("add", "elementwise_add", 2, Double::sum),
            new Kind("subtract", "elementwise_sub", 2, (a, b) -> a - b),
            new Kind("multiply", "elementwise_mul", 2, (a, b) -> a * b),
            new Kind("maximum", "elementwise_max", 2, Math::max),
            new Kind("relu", "relu", 1, (a, b) -> Math.max(a, 0)),
            new Kind("tanh", "tanh", 1, (a, b) -> Math.tanh(a)));

    private record Kind(String pir, String legacy, int arity, DoubleBinaryOperator meaning) {}

    private record Step(Kind kind, int left, int right) {}

    @Property(seed = "1", tries = 40)
    void chainingTheHalvesOfAnyCutEqualsTheWhole(@ForAll long seed, @ForAll boolean pir) {
        Random random = new Random(seed);
        List<Step> steps = new ArrayList<>();
        for (int value = FIRST_RESULT, end = value + 2 + random.nextInt(7); value < end; value++) {
            steps.add(new Step(
                    KINDS.get(random.nextInt(KINDS.size())),
                    Math.max(0, value - 1 - random.nextInt(2)),
                    random.nextInt(value)));
        }
        Tensor x = draw(random);
        Tensor weight = draw(random);
        int last = FIRST_RESULT + steps.size() - 1;
        try (Uploads uploads = new Uploads();
                Engine engine = Engine.builder().threads(1).build()) {
            List<ModelFile> files =
                    uploads.modelFiles(pir ? pir(steps) : legacy(steps), Uploads.tensor(weight.floats()));
            Halves halves = new Halves(engine, files, pir);
            float[] whole = halves.run(Map.of(0, x), last).floats();
            assertThat(whole).containsExactly(evaluate(steps, Map.of(0, x, 1, weight)), within(1e-4f));
            for (int cut = FIRST_RESULT; cut <= last; cut++) {
                Tensor middle = halves.run(Map.of(0, x), cut);
                assertThat(halves.run(Map.of(0, x, cut, middle), last).floats()).containsExactly(whole, within(1e-4f));
                // The second half must read what it is fed, and not compute it again.
                Tensor other = draw(random);
                assertThat(halves.run(Map.of(0, x, cut, other), last).floats())
                        .containsExactly(evaluate(steps, Map.of(0, x, 1, weight, cut, other)), within(1e-4f));
            }
        }
    }

    private record Halves(Engine engine, List<ModelFile> files, boolean pir) {
        Tensor run(Map<Integer, Tensor> fed, int wanted) {
            Map<String, String> inputs = new HashMap<>();
            Map<String, List<Long>> shapes = new HashMap<>();
            Map<String, Tensor> tensors = new HashMap<>();
            fed.forEach((value, tensor) -> {
                inputs.put("in" + value, name(value));
                shapes.put("in" + value, List.of(-1L));
                tensors.put("in" + value, tensor);
            });
            try (Model model = engine.load(
                    files,
                    Settings.defaults()
                            .withInputs(inputs)
                            .withShapes(shapes)
                            .withOutputs(Map.of("out", name(wanted))))) {
                return model.run(tensors).get(0).tensor();
            }
        }

        String name(int value) {
            return pir ? "%" + (value + 1) : "v" + value;
        }
    }

    private static Tensor draw(Random random) {
        Tensor tensor = Tensor.zeros(DType.FLOAT32, WIDTH);
        IntStream.range(0, WIDTH).forEach(i -> tensor.setDouble(i, random.nextDouble(-1, 1)));
        return tensor;
    }

    private static float[] evaluate(List<Step> steps, Map<Integer, Tensor> given) {
        float[] result = new float[WIDTH];
        double[] values = new double[FIRST_RESULT + steps.size()];
        for (int element = 0; element < WIDTH; element++) {
            for (int value = 0; value < values.length; value++) {
                Tensor tensor = given.get(value);
                if (tensor == null) {
                    Step step = steps.get(value - FIRST_RESULT);
                    values[value] = step.kind().meaning().applyAsDouble(values[step.left()], values[step.right()]);
                } else {
                    values[value] = tensor.getDouble(element);
                }
            }
            result[element] = (float) values[values.length - 1];
        }
        return result;
    }

    private static byte[] pir(List<Step> steps) {
        List<String> ops = new ArrayList<>(List.of(Pir.data(1, "v0"), Pir.parameter(2, "v1", Pir.dense("f32", WIDTH))));
        for (Step step : steps) {
            ops.add(Pir.op(
                    ops.size() + 1,
                    step.kind().pir(),
                    Stream.of(step.left() + 1, step.right() + 1)
                            .limit(step.kind().arity())
                            .toArray(Integer[]::new)));
        }
        return Uploads.bytes(Pir.program(ops.toArray(String[]::new)));
    }

    private static byte[] legacy(List<Step> steps) {
        List<Message> variables = new ArrayList<>(List.of(Desc.variable("v0", 0, WIDTH), Desc.parameter("v1", WIDTH)));
        List<Message> ops = new ArrayList<>(List.of(Desc.feed("v0", 0)));
        for (Step step : steps) {
            String name = "v" + variables.size();
            variables.add(Desc.variable(name, 0, WIDTH));
            ops.add(Desc.op(
                    step.kind().legacy(),
                    "X=v" + step.left() + (step.kind().arity() == 2 ? " Y=v" + step.right() : ""),
                    "Out=" + name));
        }
        return Desc.program(Desc.block(variables, ops));
    }
}
