package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How to load a model. Immutable. A value of the program is given by its name, or as {@code %N} in a PIR file. */
public final class Settings {
    private static final Settings DEFAULTS = new Settings(Map.of(), Map.of(), Map.of(), "auto", "fp32", null);

    private final Map<String, String> inputs;
    private final Map<String, String> outputs;
    private final Map<String, List<Long>> shapes;
    private final String device;
    private final String precision;
    private final @Nullable String task;

    private Settings(
            Map<String, String> inputs,
            Map<String, String> outputs,
            Map<String, List<Long>> shapes,
            String device,
            String precision,
            @Nullable String task) {
        this.inputs = Collections.unmodifiableMap(new LinkedHashMap<>(inputs));
        this.outputs = Collections.unmodifiableMap(new LinkedHashMap<>(outputs));
        this.shapes = Collections.unmodifiableMap(new LinkedHashMap<>(shapes));
        this.device = device;
        this.precision = precision;
        this.task = task;
    }

    /** The program's own feeds, fetches and shapes, on the best device. */
    public static Settings defaults() {
        return DEFAULTS;
    }

    /** Maps each name to serve to a value of the program, in the map's order. Empty means the program's feeds. */
    public Settings withInputs(Map<String, String> chosen) {
        return new Settings(chosen, outputs, shapes, device, precision, task);
    }

    /** Maps each name to serve to a value of the program, in the map's order. Empty means the program's fetches. */
    public Settings withOutputs(Map<String, String> chosen) {
        return new Settings(inputs, chosen, shapes, device, precision, task);
    }

    /** Replaces the declared shapes of inputs, by their served names. -1 lets a size vary. */
    public Settings withShapes(Map<String, List<Long>> chosen) {
        return new Settings(inputs, outputs, chosen, device, precision, task);
    }

    /** One of {@code auto}, {@code cpu}, {@code cuda} and {@code cuda:N}. */
    public Settings withDevice(String chosen) {
        return new Settings(inputs, outputs, shapes, chosen, precision, task);
    }

    /**
     * How a GPU multiplies float32 in convolutions and matrix products: {@code fp32}, {@code tf32} or {@code fp16}. The
     * CPU always uses {@code fp32}.
     */
    public Settings withPrecision(String chosen) {
        if (!List.of("fp32", "tf32", "fp16").contains(chosen)) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "There is no precision called '" + chosen + "'.",
                    "Set 'precision' to fp32, tf32 or fp16.");
        }
        return new Settings(inputs, outputs, shapes, device, chosen, task);
    }

    /** What a server's {@code predict} route is to do with the model. The engine itself pays it no heed. */
    public Settings withTask(String chosen) {
        return new Settings(inputs, outputs, shapes, device, precision, chosen);
    }

    public Map<String, String> inputs() {
        return inputs;
    }

    public Map<String, String> outputs() {
        return outputs;
    }

    public Map<String, List<Long>> shapes() {
        return shapes;
    }

    public String device() {
        return device;
    }

    public String precision() {
        return precision;
    }

    public Optional<String> task() {
        return Optional.ofNullable(task);
    }
}
