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
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs one model in Paddock, for as long as {@code compare.py} asks. {@code worker.py} describes the exchange. */
final class PaddockWorker {
    private PaddockWorker() {}

    public static void main(String[] args) throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        JsonNode job = JsonMapper.shared().readTree(requests.readLine());
        Map<String, Tensor> inputs = inputs(job);
        try (Engine engine =
                Engine.builder().threads(job.get("threads").asInt()).build()) {
            engine.warmUp();
            Path file = Path.of(job.get("model").asString());
            try (Model model = engine.load(file, Settings.defaults().withDevice("cpu"))) {
                for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                    time(
                            model,
                            inputs,
                            Double.parseDouble(line),
                            Path.of(job.get("answer").asString()));
                }
            }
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

    private static void time(Model model, Map<String, Tensor> inputs, double millis, Path answerFile)
            throws IOException {
        model.run(inputs);
        List<Double> times = new ArrayList<>();
        double spent = 0;
        Tensor answer;
        do {
            long start = System.nanoTime();
            answer = model.run(inputs).get(0).tensor();
            double time = (System.nanoTime() - start) / 1e6;
            times.add(time);
            spent += time;
        } while (spent < millis);
        try (OutputStream out = Files.newOutputStream(answerFile)) {
            TensorBytes.write(answer, out);
        }
        System.out.println(JsonMapper.shared().writeValueAsString(Map.of("shape", answer.shape(), "times", times)));
    }
}
