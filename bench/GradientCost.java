import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.tensor.Tensor;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Times the gradient of an image classifier's input against its forward pass. Takes a model, threads and rounds. */
final class GradientCost {
    private static final int SIDE = 224;

    private GradientCost() {}

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[2]);
        try (Engine engine = Engine.builder().threads(Integer.parseInt(args[1])).build();
                Model model = engine.load(Path.of(args[0]), Settings.defaults().withDevice("cpu"))) {
            engine.warmUp();
            TensorSpec input = model.inputs().get(0);
            Tensor image = Tensor.zeros(input.dtype(), 1, 3, SIDE, SIDE);
            Random random = new Random(1);
            for (int i = 0; i < image.size(); i++) {
                image.setDouble(i, random.nextGaussian());
            }
            Map<String, Tensor> inputs = Map.of(input.name(), image);
            RunOptions gradient = RunOptions.defaults().withOutputs(List.of(input.name() + "@GRAD"));
            double first = millis(model, inputs, gradient);
            double[] forwards = new double[rounds];
            double[] gradients = new double[rounds];
            // The two take turns, so that a busy machine slows both. The first half of the turns is a warm-up.
            for (int turn = 0; turn < 2 * rounds; turn++) {
                forwards[turn % rounds] = millis(model, inputs, RunOptions.defaults());
                gradients[turn % rounds] = millis(model, inputs, gradient);
            }
            System.out.printf(
                    "forward %.1f ms, gradient %.1f ms (the first took %.0f ms), ratio %.2f%n",
                    median(forwards), median(gradients), first, median(gradients) / median(forwards));
        }
    }

    private static double millis(Model model, Map<String, Tensor> inputs, RunOptions options) {
        long start = System.nanoTime();
        model.run(inputs, options);
        return (System.nanoTime() - start) / 1e6;
    }

    private static double median(double[] times) {
        return Arrays.stream(times).sorted().toArray()[times.length / 2];
    }
}
