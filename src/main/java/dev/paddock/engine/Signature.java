package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.LoweredProgram.Endpoint;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Matches the named tensors of a request to the inputs and outputs of a graph. */
final class Signature {
    /** An output of the graph, under the name that it is served by. */
    record Output(String name, int position) {}

    private static final int NAMES_LISTED = 20;

    private final List<Endpoint> inputs;
    private final List<Endpoint> outputs;
    private final List<TensorSpec> inputSpecs;
    private final List<Output> allOutputs;
    private final Set<String> accepted = new HashSet<>();
    private final Map<String, Output> outputsByName = new LinkedHashMap<>();

    /** The program's own feeds and the chosen inputs are accepted even if pruning dropped them. */
    Signature(LoweredProgram program, Collection<String> feeds, Collection<String> chosen) {
        inputs = program.inputs();
        outputs = program.outputs();
        inputSpecs = specs(inputs);
        allOutputs = outputs.stream()
                .map(output -> new Output(output.name(), output.position()))
                .toList();
        for (String name : chosen.isEmpty() ? feeds : chosen) {
            accepted.addAll(List.of(name, lodName(name, 0)));
        }
        for (Endpoint input : inputs) {
            IntStream.range(0, input.lodLevels()).forEach(level -> accepted.add(lodName(input.name(), level)));
        }
        for (Endpoint output : outputs) {
            outputsByName.putIfAbsent(output.name(), new Output(output.name(), output.position()));
        }
        for (Endpoint output : outputs) {
            for (int level = 0; level < output.lodLevels(); level++) {
                String name = lodName(output.name(), level);
                outputsByName.putIfAbsent(name, new Output(name, output.position() + 1 + level));
            }
        }
    }

    static String lodName(String tensor, int level) {
        return level == 0 ? tensor + ".lod" : tensor + ".lod." + level;
    }

    List<TensorSpec> inputs() {
        return inputSpecs;
    }

    List<TensorSpec> outputs() {
        return specs(outputs);
    }

    private static List<TensorSpec> specs(List<Endpoint> endpoints) {
        return endpoints.stream()
                .map(end -> new TensorSpec(end.name(), end.dtype(), end.shape(), end.lodLevels()))
                .toList();
    }

    boolean accepts(String input) {
        return accepted.contains(input);
    }

    /** The graph's inputs, in order. */
    List<Tensor> bind(Map<String, Tensor> given) {
        for (String name : given.keySet()) {
            if (!accepted.contains(name)) {
                throw bad("The model has no input '" + name + "'.", "Send its inputs: " + listed(inputs) + ".");
            }
        }
        List<Tensor> bound = new ArrayList<>();
        for (Endpoint input : inputs) {
            Tensor tensor = given.get(input.name());
            if (tensor == null) {
                throw bad(
                        "The input '" + input.name() + "' is missing.",
                        "Send it as " + input.dtype() + " " + input.shape() + ".");
            }
            check(input, tensor);
            bound.add(tensor);
            if (input.lodLevels() > 0) {
                bound.addAll(sequences(input, tensor, given));
            }
        }
        return bound;
    }

    private static void check(Endpoint input, Tensor tensor) {
        if (tensor.dtype() != input.dtype()) {
            throw bad(
                    "The input '%s' is %s, but the model expects %s."
                            .formatted(input.name(), tensor.dtype(), input.dtype()),
                    "Convert it to " + input.dtype() + ".");
        }
        if (!fits(input.shape(), tensor)) {
            throw bad(
                    "The input '%s' has the shape %s, but the model expects %s, where -1 is any size."
                            .formatted(input.name(), Arrays.toString(tensor.shape()), input.shape()),
                    "Send that shape, or, if the model can take others, load it with the 'shapes' setting.");
        }
    }

    static boolean fits(List<Long> shape, Tensor tensor) {
        boolean fits = tensor.rank() == shape.size();
        for (int axis = 0; fits && axis < tensor.rank(); axis++) {
            long expected = shape.get(axis);
            fits = expected < 0 || expected == tensor.dim(axis);
        }
        return fits;
    }

    /** Each level's offsets divide the level below, and the last divides the rows. One not given is one sequence. */
    private static List<Tensor> sequences(Endpoint input, Tensor tensor, Map<String, Tensor> given) {
        Tensor[] levels = new Tensor[input.lodLevels()];
        long total = tensor.rank() == 0 ? 1 : tensor.dim(0);
        for (int level = levels.length - 1; level >= 0; level--) {
            String name = lodName(input.name(), level);
            Tensor offsets = given.getOrDefault(name, Tensor.of(new long[] {0, total}, 2));
            boolean fits = offsets.dtype() == DType.INT64
                    && offsets.rank() == 1
                    && offsets.size() > 0
                    && offsets.getLong(0) == 0
                    && offsets.getLong(offsets.size() - 1) == total;
            for (int i = 1; fits && i < offsets.size(); i++) {
                fits = offsets.getLong(i - 1) <= offsets.getLong(i);
            }
            if (!fits) {
                throw bad(
                        "The input '" + name + "' does not hold the offsets of sequences in '" + input.name() + "'.",
                        "Send an int64 vector that starts at 0, never falls, and ends at " + total + ".");
            }
            levels[level] = offsets;
            total = offsets.size() - 1L;
        }
        return List.of(levels);
    }

    List<Output> select(List<String> names) {
        if (names.isEmpty()) {
            return allOutputs;
        }
        List<Output> selected = new ArrayList<>();
        for (String name : names) {
            Output output = outputsByName.get(name);
            if (output == null) {
                throw bad("The model has no output '" + name + "'.", "Ask for any of: " + listed(outputs) + ".");
            }
            selected.add(output);
        }
        return selected;
    }

    private static String listed(List<Endpoint> endpoints) {
        String names = endpoints.stream()
                .limit(NAMES_LISTED)
                .map(end -> "'" + end.name() + "'")
                .collect(Collectors.joining(", "));
        return endpoints.isEmpty()
                ? "none"
                : endpoints.size() > NAMES_LISTED
                        ? names + " and " + (endpoints.size() - NAMES_LISTED) + " more"
                        : names;
    }

    private static PaddockException bad(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_INPUT, detail, remedy);
    }
}
