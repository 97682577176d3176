import com.sun.management.ThreadMXBean;
import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.format.SavedModel;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.ops.Lowerer;
import dev.paddock.program.Surgery;
import dev.paddock.tensor.Tensor;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** Measures the engine against itself on one thread: its rate, new shapes, batches and garbage. Takes the models' folder. */
final class EngineTraits {
    private static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int BATCH = 8;
    private static final int NEW_SHAPES = 12;
    private static final double SECONDS = 2.5;

    /** {@code other} gives shapes of about the usual size, which differ from it and from each other. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Subject(String name, int[] shape, IntFunction<int[]> other) {}

    private static final List<Subject> SUBJECTS = List.of(
            new Subject("resnet50.pir-3.3", new int[] {1, 3, 224, 224}, null),
            new Subject("ocrv4-det.legacy-2.6", new int[] {1, 3, 640, 640}, i ->
                    new int[] {1, 3, 544 + i / 3 * 64, 576 + i % 3 * 64}),
            new Subject("ocrv4-rec.legacy-2.6", new int[] {1, 3, 48, 320}, i -> new int[] {1, 3, 48, 232 + i * 16}),
            new Subject("ocrv2-cls.legacy-2.6", new int[] {1, 3, 48, 192}, i -> new int[] {1, 3, 48, 148 + i * 8}),
            new Subject("minilm.pir-3.3", new int[] {1, 64}, i -> new int[] {1, 41 + i * 4}));

    private EngineTraits() {}

    public static void main(String[] args) {
        try (Engine engine = Engine.builder().threads(1).build()) {
            engine.warmUp();
            double peak = peak();
            System.out.printf("The core's peak is %.0f GFLOP/s.%n%n", peak);
            System.out.println("| Model | GFLOP | GFLOP/s | Share of peak | New shape | Batch 8, per item | Garbage |");
            System.out.println("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
            for (Subject subject : SUBJECTS) {
                Path folder = Path.of(args[0], subject.name());
                try (Model model = engine.load(folder, Settings.defaults().withDevice("cpu"))) {
                    report(subject, model, operations(folder, model, subject.shape()) / 1e9, peak);
                }
            }
        }
    }

    private static void report(Subject subject, Model model, double gigaflops, double peak) {
        Map<String, Tensor> one = inputs(model, subject.shape());
        for (double spent = 0; spent < SECONDS; ) {
            spent += seconds(model, one);
        }
        String fresh = subject.other() == null ? "fixed" : "%.2f×".formatted(newShapeRatio(subject, model));
        int[] shape = subject.shape().clone();
        shape[0] = BATCH;
        Map<String, Tensor> several = inputs(model, shape);
        seconds(model, several);
        // The two take turns of as many items, so that a busy machine slows both alike.
        List<Double> alone = new ArrayList<>();
        List<Double> batched = new ArrayList<>();
        for (double spent = 0;
                spent < SECONDS || batched.size() < 15;
                spent += batched.get(batched.size() - 1) * BATCH) {
            batched.add(seconds(model, several) / BATCH);
            seconds(model, one);
            alone.add(IntStream.range(0, BATCH)
                            .mapToDouble(i -> seconds(model, one))
                            .sum()
                    / BATCH);
        }
        long before = THREADS.getCurrentThreadAllocatedBytes();
        long outputs = model.run(one).stream()
                .mapToLong(output -> output.tensor().size() * 4L)
                .sum();
        long garbage = THREADS.getCurrentThreadAllocatedBytes() - before - outputs;
        double rate = gigaflops / median(alone);
        System.out.printf(
                "| %s | %.2f | %.0f | %.0f%% | %s | %.2f× | %d KB |%n",
                subject.name().replaceAll("\\..*", ""),
                gigaflops,
                rate,
                100 * rate / peak,
                fresh,
                median(batched) / median(alone),
                garbage / 1000);
    }

    /** The first run of a shape over its next runs, as the median of several shapes in random order. */
    private static double newShapeRatio(Subject subject, Model model) {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, NEW_SHAPES).boxed().toList());
        Collections.shuffle(order, new Random(1));
        List<Double> ratios = new ArrayList<>();
        for (int i : order) {
            Map<String, Tensor> inputs = inputs(model, subject.other().apply(i));
            double first = seconds(model, inputs);
            ratios.add(first
                    / median(IntStream.range(0, 3)
                            .mapToObj(run -> seconds(model, inputs))
                            .toList()));
        }
        return median(ratios);
    }

    /** The multiplications and additions of the convolutions and matrix products, if each were computed directly. */
    private static double operations(Path folder, Model model, int[] shape) {
        Map<String, List<Long>> shapes = new HashMap<>();
        model.inputs()
                .forEach(input -> shapes.put(
                        input.name(),
                        Arrays.stream(shape).asLongStream().boxed().toList()));
        try (SavedModel saved = SavedModel.open(folder, folder)) {
            return Lowerer.lower(Surgery.prepare(saved.program(), Map.of(), Map.of(), shapes)).graph().nodes().stream()
                    .mapToDouble(EngineTraits::operations)
                    .sum();
        }
    }

    private static double operations(Node node) {
        if (!(node.op() instanceof NetworkOps.Linear)) {
            return 0;
        }
        double outputs = Tensor.sizeOf(node.output().type().shape());
        if (node.op() instanceof NetworkOps.MatMul product) {
            return 2 * outputs * node.input(0).dim(product.transposeA() ? -2 : -1);
        }
        double sums = node.op() instanceof NetworkOps.Conv
                ? outputs
                : Tensor.sizeOf(node.input(0).type().shape());
        return 2
                * sums
                * Tensor.sizeOf(node.input(1).type().shape())
                / node.input(1).dim(0);
    }

    /** The best rate of fused multiply-adds that touch no memory. */
    private static double peak() {
        float[] sink = new float[SPECIES.length()];
        int steps = 2_000;
        double best = 0;
        for (long end = System.nanoTime() + (long) (SECONDS * 1e9); System.nanoTime() < end; ) {
            long start = System.nanoTime();
            for (int call = 0; call < 20; call++) {
                multiplyAndAdd(sink, steps);
            }
            best = Math.max(best, 2.0 * 10 * SPECIES.length() * steps * 20 / (System.nanoTime() - start));
        }
        return best;
    }

    /** Ten independent sums, which is more than the latency of the units times their number. */
    private static void multiplyAndAdd(float[] sink, int steps) {
        FloatVector x = FloatVector.fromArray(SPECIES, sink, 0);
        FloatVector a = x.add(1), b = x.add(2), c = x.add(3), d = x.add(4), e = x.add(5);
        FloatVector f = x.add(6), g = x.add(7), h = x.add(8), i = x.add(9), j = x.add(10);
        for (int step = 0; step < steps; step++) {
            a = x.fma(x, a);
            b = x.fma(x, b);
            c = x.fma(x, c);
            d = x.fma(x, d);
            e = x.fma(x, e);
            f = x.fma(x, f);
            g = x.fma(x, g);
            h = x.fma(x, h);
            i = x.fma(x, i);
            j = x.fma(x, j);
        }
        a.add(b).add(c).add(d).add(e).add(f).add(g).add(h).add(i).add(j).mul(0).intoArray(sink, 0);
    }

    private static Map<String, Tensor> inputs(Model model, int[] shape) {
        Random random = new Random(1);
        Map<String, Tensor> inputs = new HashMap<>();
        for (TensorSpec spec : model.inputs()) {
            Tensor tensor = Tensor.zeros(spec.dtype(), shape);
            for (int i = 0; i < tensor.size(); i++) {
                tensor.setDouble(i, spec.dtype().isFloat() ? random.nextGaussian() : 1);
            }
            inputs.put(spec.name(), tensor);
        }
        return inputs;
    }

    private static double seconds(Model model, Map<String, Tensor> inputs) {
        long start = System.nanoTime();
        model.run(inputs);
        return (System.nanoTime() - start) / 1e9;
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
