package dev.paddock.engine;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How to load a model. Immutable. A value of the program is given by its name, or as {@code %N} in a PIR file. */
public final class Settings {
    private static final Settings DEFAULTS = new Settings(Map.of(), Map.of(), Map.of(), "auto");

    private final Map<String, String> inputs;
    private final Map<String, String> outputs;
    private final Map<String, List<Long>> shapes;
    private final String device;

    private Settings(
            Map<String, String> inputs, Map<String, String> outputs, Map<String, List<Long>> shapes, String device) {
        this.inputs = Collections.unmodifiableMap(new LinkedHashMap<>(inputs));
        this.outputs = Collections.unmodifiableMap(new LinkedHashMap<>(outputs));
        this.shapes = Collections.unmodifiableMap(new LinkedHashMap<>(shapes));
        this.device = device;
    }

    /** The program's own feeds, fetches and shapes, on the best device. */
    public static Settings defaults() {
        return DEFAULTS;
    }

    /** Maps each name to serve to a value of the program, in the map's order. Empty means the program's feeds. */
    public Settings withInputs(Map<String, String> chosen) {
        return new Settings(chosen, outputs, shapes, device);
    }

    /** Maps each name to serve to a value of the program, in the map's order. Empty means the program's fetches. */
    public Settings withOutputs(Map<String, String> chosen) {
        return new Settings(inputs, chosen, shapes, device);
    }

    /** Replaces the declared shapes of inputs, by their served names. -1 lets a size vary. */
    public Settings withShapes(Map<String, List<Long>> chosen) {
        return new Settings(inputs, outputs, chosen, device);
    }

    /** One of {@code auto}, {@code cpu}, {@code cuda} and {@code cuda:N}. */
    public Settings withDevice(String chosen) {
        return new Settings(inputs, outputs, shapes, chosen);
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
}
