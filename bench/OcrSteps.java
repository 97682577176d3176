import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import dev.paddock.task.ModelTask;
import dev.paddock.task.Runner;
import dev.paddock.task.document.Document;
import dev.paddock.task.ocr.OcrParameters;
import dev.paddock.task.ocr.OcrPipeline;
import dev.paddock.task.ocr.Role;
import dev.paddock.task.ocr.Stage;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Prints, for each page, the median seconds that decoding, pre- and post-processing take on one thread. The server
 * overlaps most of that with the models' runs. Arguments: DETECTOR RECOGNIZER CLASSIFIER DICTIONARY PAGE...
 */
public final class OcrSteps {
    private static final int WARM_UPS = 4;
    private static final int ROUNDS = 5;

    private static long nanosInModels;

    public static void main(String[] arguments) throws IOException {
        List<Path> paths = Stream.of(arguments).map(Path::of).toList();
        try (Engine engine = Engine.builder().build()) {
            engine.warmUp();
            OcrPipeline pipeline = new OcrPipeline(Map.of(
                    Role.DETECTOR, stage(engine, paths.get(0)),
                    Role.RECOGNIZER, stage(engine, paths.get(1), paths.get(3)),
                    Role.ORIENTATION, stage(engine, paths.get(2))));
            for (Path page : paths.subList(4, paths.size())) {
                byte[] file = Files.readAllBytes(page);
                long[] nanos = new long[WARM_UPS + ROUNDS];
                Arrays.setAll(nanos, round -> nanosOutsideModels(pipeline, file));
                Arrays.sort(nanos, WARM_UPS, nanos.length);
                System.out.println(nanos[WARM_UPS + ROUNDS / 2] / 1e9);
            }
        }
    }

    private static long nanosOutsideModels(OcrPipeline pipeline, byte[] file) {
        nanosInModels = 0;
        long start = System.nanoTime();
        try (Document document = Document.open("page", file, new Document.Limits(Long.MAX_VALUE, 1))) {
            pipeline.read(document.page(0, bytes -> {}), OcrParameters.DEFAULTS, false, bytes -> {})
                    .fields();
        }
        return System.nanoTime() - start - nanosInModels;
    }

    private static Stage stage(Engine engine, Path folder, Path... more) {
        List<Path> paths = new ArrayList<>(List.of(more));
        paths.addAll(List.of(folder.resolve("inference.pdmodel"), folder.resolve("inference.pdiparams")));
        Model model = engine.load(
                paths.stream()
                        .map(path -> new ModelFile(path.getFileName().toString(), path))
                        .toList(),
                Settings.defaults());
        return new Timed(model, ModelTask.of(model, Settings.defaults()));
    }

    private record Timed(Model model, ModelTask task) implements Stage {
        @Override
        public List<Tensor> run(Map<String, Tensor> inputs) {
            long start = System.nanoTime();
            List<Tensor> outputs = Runner.of(model).run(inputs);
            nanosInModels += System.nanoTime() - start;
            return outputs;
        }

        @Override
        public <T> CompletableFuture<T> submit(Map<String, Tensor> inputs, Function<List<Tensor>, T> reader) {
            return CompletableFuture.completedFuture(reader.apply(run(inputs)));
        }

        @Override
        public <T> T await(CompletableFuture<T> run) {
            return run.join();
        }
    }
}
