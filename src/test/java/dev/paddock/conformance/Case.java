package dev.paddock.conformance;

import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.hipparchus.random.MersenneTwister;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A folder with a saved model, inputs, and Paddle's answers. {@code casefile.py} defines its form. */
final class Case {
    private static final String FACTS = "case.json";
    private static final String TENSORS = "tensors.bin";
    private static final Set<String> OWN_FILES = Set.of(FACTS, TENSORS);

    private final Path folder;
    private final JsonNode facts;
    private final byte[] stored;

    Case(Path folder) throws IOException {
        this.folder = folder;
        this.facts = JsonMapper.shared().readTree(Files.readAllBytes(folder.resolve(FACTS)));
        this.stored = Files.exists(folder.resolve(TENSORS)) ? Files.readAllBytes(folder.resolve(TENSORS)) : new byte[0];
    }

    /** The folders of the cases at or under {@code root}, in order of name. */
    static List<Path> foldersUnder(Path root) throws IOException {
        try (Stream<Path> files = Files.walk(root.toAbsolutePath().normalize(), FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> file.endsWith(FACTS))
                    .map(file -> file.resolve("..").normalize())
                    .sorted()
                    .toList();
        }
    }

    static String suiteOf(Path folder) {
        return folder.getName(Math.max(0, folder.getNameCount() - 2)).toString();
    }

    /** Such as {@code nn/relu.pir-3.3}. */
    static String nameOf(Path folder) {
        return suiteOf(folder) + "/" + folder.getFileName();
    }

    static List<String> strings(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }

    JsonNode facts() {
        return facts;
    }

    /** What a user would upload. Seeded weights are written into {@code scratch}. */
    List<ModelFile> modelFiles(Path scratch) throws IOException {
        List<ModelFile> files = new ArrayList<>();
        try (Stream<Path> listed = Files.list(folder)) {
            listed.sorted()
                    .map(file -> new ModelFile(file.getFileName().toString(), file))
                    .filter(file -> !OWN_FILES.contains(file.name()))
                    .forEach(files::add);
        }
        if (facts.has("weights")) {
            Path weights = scratch.resolve("weights");
            try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(weights))) {
                for (JsonNode entry : facts.get("weights").get("tensors")) {
                    ParameterRecords.write(tensor(entry), out);
                }
            }
            files.add(new ModelFile(facts.get("weights").get("file").asString(), weights));
        }
        return files;
    }

    Settings settings() {
        JsonNode given = facts.path("settings");
        Map<String, List<Long>> shapes = new LinkedHashMap<>();
        given.path("shapes")
                .forEachEntry((name, sizes) -> shapes.put(
                        name, sizes.valueStream().map(JsonNode::asLong).toList()));
        return Settings.defaults()
                .withInputs(servedNames(given.path("inputs")))
                .withOutputs(servedNames(given.path("outputs")))
                .withShapes(shapes);
    }

    private static Map<String, String> servedNames(JsonNode chosen) {
        Map<String, String> names = new LinkedHashMap<>();
        if (chosen.isArray()) {
            strings(chosen).forEach(name -> names.put(name, name));
        } else {
            chosen.forEachEntry((name, value) -> names.put(name, value.asString()));
        }
        return names;
    }

    /** An entry's values. A large output keeps only every {@code stride}-th element, and comes back flat. */
    Tensor tensor(JsonNode entry) throws IOException {
        if (entry.has("seed")) {
            return seeded(entry);
        }
        int[] shape = shape(entry);
        if (entry.has("stride")) {
            shape = new int[] {-Math.floorDiv(-Tensor.sizeOf(shape), stride(entry))};
        }
        int offset = entry.get("offset").asInt();
        return TensorBytes.read(new ByteArrayInputStream(stored, offset, stored.length - offset), dtype(entry), shape);
    }

    /** Draws what NumPy's {@code RandomState(seed).uniform(low, high, shape)} draws. */
    static Tensor seeded(JsonNode entry) {
        Tensor tensor = Tensor.zeros(dtype(entry), shape(entry));
        MersenneTwister random = new MersenneTwister((int) entry.get("seed").asLong());
        double low = entry.get("low").asDouble();
        double range = entry.get("high").asDouble() - low;
        boolean whole = !tensor.dtype().isFloat();
        for (int i = 0; i < tensor.size(); i++) {
            long bits = ((long) (random.nextInt() >>> 5) << 26) | (random.nextInt() >>> 6);
            double value = low + range * ((double) bits * 0x1p-53);
            tensor.setDouble(i, whole ? Math.floor(value) : value);
        }
        return tensor;
    }

    static DType dtype(JsonNode entry) {
        return DType.valueOf(
                entry.get("datatype").asString().replace("FP", "FLOAT").replace("BF16", "BFLOAT16"));
    }

    static int[] shape(JsonNode entry) {
        return entry.get("shape").valueStream().mapToInt(JsonNode::asInt).toArray();
    }

    static int stride(JsonNode entry) {
        return entry.path("stride").asInt(1);
    }
}
