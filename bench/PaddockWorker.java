import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs one model in Paddock, for as long as {@code compare.py} asks. {@code worker.py} describes the exchange. */
final class PaddockWorker {
    private PaddockWorker() {}

    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        JsonNode job = JsonMapper.shared().readTree(requests.readLine());
        try (Engine engine =
                Engine.builder().threads(job.get("threads").asInt()).build()) {
            engine.warmUp();
            for (String line = serve(engine, job, requests); line != null; ) {
                line = serve(engine, JsonMapper.shared().readTree(line), requests);
            }
        }
    }

    /** Returns the next job's line, or null at the end. */
    private static String serve(Engine engine, JsonNode job, BufferedReader requests) throws IOException {
        Map<String, Tensor> inputs = inputs(job);
        Map<String, List<Long>> shapes = JsonMapper.shared().convertValue(job.get("options"), new TypeReference<>() {});
        LongSupplier clock = job.get("cpu_time").asBoolean()
                ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime
                : System::nanoTime;
        Settings settings = Settings.defaults().withDevice("cpu").withShapes(shapes);
        try (Model model = engine.load(Path.of(job.get("model").asString()), settings)) {
            String line = requests.readLine();
            for (; line != null && !line.startsWith("{"); line = requests.readLine()) {
                time(
                        model,
                        inputs,
                        clock,
                        Double.parseDouble(line),
                        Path.of(job.get("answer").asString()));
            }
            return line;
        }
    }

    private static Map<String, Tensor> inputs(JsonNode job) throws IOException {
        Map<String, Tensor> inputs = new LinkedHashMap<>();
        for (JsonNode input : job.get("inputs")) {
            DType dtype = DType.named(input.get("dtype").asString()).orElseThrow();
            int[] shape =
                    input.get("shape").valueStream().mapToInt(JsonNode::asInt).toArray();
            try (InputStream in = Files.newInputStream(Path.of(input.get("file").asString()))) {
                inputs.put(input.get("name").asString(), TensorBytes.read(in, dtype, shape));
            }
        }
        return inputs;
    }

    private static void time(
            Model model, Map<String, Tensor> inputs, LongSupplier clock, double millis, Path answerFile)
            throws IOException {
        model.run(inputs);
        List<Double> times = new ArrayList<>();
        double spent = 0;
        Tensor answer;
        do {
            long start = clock.getAsLong();
            answer = model.run(inputs).get(0).tensor();
            double time = (clock.getAsLong() - start) / 1e6;
            times.add(time);
            spent += time;
        } while (spent < millis);
        try (OutputStream out = Files.newOutputStream(answerFile)) {
            Tensor floats = Tensor.zeros(DType.FLOAT32, answer.shape());
            for (int i = 0; i < answer.size(); i++) {
                floats.setDouble(i, answer.getDouble(i));
            }
            TensorBytes.write(floats, out);
        }
        System.out.println(JsonMapper.shared().writeValueAsString(Map.of("shape", answer.shape(), "times", times)));
    }
}
