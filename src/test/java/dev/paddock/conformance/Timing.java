package dev.paddock.conformance;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/**
 * Times a case's model, which has one input, on the first GPU. It takes the case's folder, a precision, seconds, and shapes
 * such as {@code 1x3x224x224}, and prints the median milliseconds of each.
 */
public final class Timing {
    private Timing() {}

    public static void main(String[] args) throws IOException {
        Case subject = new Case(Path.of(args[0]));
        double millis = 1000 * Double.parseDouble(args[2]);
        Path scratch = Files.createTempDirectory("paddock-timing");
        Settings settings = Settings.defaults().withDevice("cuda:0").withPrecision(args[1]);
        try (Engine engine = Engine.builder().build();
                Model model = engine.load(subject.modelFiles(scratch), settings)) {
            if (!model.placement().cpuOperators().isEmpty()) {
                throw new AssertionError("Part of the model runs on the CPU: " + model.placement());
            }
            TensorSpec input = model.inputs().get(0);
            for (String shape : Arrays.copyOfRange(args, 3, args.length)) {
                Tensor tensor = Tensor.zeros(
                        input.dtype(),
                        Stream.of(shape.split("x")).mapToInt(Integer::parseInt).toArray());
                SplittableRandom random = new SplittableRandom(0);
                IntStream.range(0, tensor.size())
                        .forEach(i -> tensor.setDouble(
                                i, random.nextDouble(input.dtype().isFloat() ? 1 : 30_000)));
                Runnable run = () -> model.run(Map.of(input.name(), tensor));
                run.run(); // It may compile kernels, which must not use up the warm-up.
                median(run, millis);
                System.out.println(median(run, millis));
            }
        } finally {
            PathUtils.deleteDirectory(scratch);
        }
    }

    private static double median(Runnable run, double millis) {
        List<Double> times = new ArrayList<>();
        for (double spent = 0; times.isEmpty() || spent < millis; spent += times.get(times.size() - 1)) {
            long start = System.nanoTime();
            run.run();
            times.add((System.nanoTime() - start) / 1e6);
        }
        Collections.sort(times);
        return times.get(times.size() / 2);
    }
}
