package dev.paddock.engine;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.autodiff.Autodiff;
import dev.paddock.device.Backend;
import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Graph;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.LoweredProgram.Endpoint;
import dev.paddock.ops.Lowerer;
import dev.paddock.program.Declared;
import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Serves the requests of one model that name gradients or cotangents. */
final class Gradients {
    static final String SUFFIX = "@GRAD";

    /** Each holds its own copy of the weights, laid out for both directions. */
    private static final int GRAPHS_KEPT = 4;

    /** What a graph is built for: the inputs and parameters whose gradients it gives, and the outputs whose cotangents it takes. */
    private record Wish(List<String> inputs, List<String> parameters, List<String> seeded) {}

    /** A graph takes the model's inputs, these weights, and the cotangents. Its gradients follow {@code ordinary} outputs. */
    private record Compiled(Executable executable, List<Tensor> weights, int ordinary) {}

    private record Request(Wish wish, List<Tensor> bound, List<String> names) {}

    private final Program program;
    private final Signature signature;
    private final Backend backend;
    private final Map<String, Endpoint> inputs = new LinkedHashMap<>();
    private final Map<String, Endpoint> outputs = new LinkedHashMap<>();
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    private final Cache<Wish, Compiled> graphs = Caffeine.newBuilder()
            .maximumSize(GRAPHS_KEPT)
            .softValues()
            .executor(Runnable::run)
            .build();

    Gradients(Program program, LoweredProgram lowered, Signature signature, Backend backend) {
        this.program = program;
        this.signature = signature;
        this.backend = backend;
        lowered.inputs().forEach(input -> inputs.putIfAbsent(input.name(), input));
        lowered.outputs().forEach(output -> outputs.putIfAbsent(output.name(), output));
        program.parameters().forEach(parameter -> parameters.putIfAbsent(parameter.name(), parameter));
    }

    boolean serves(Map<String, Tensor> given, RunOptions options) {
        for (String output : options.outputs()) {
            if (isGradient(output)) {
                return true;
            }
        }
        for (String input : given.keySet()) {
            if (isCotangent(input)) {
                return true;
            }
        }
        return false;
    }

    /** A model cut from a training program may have such names of its own, which come first. */
    private boolean isGradient(String name) {
        return name.endsWith(SUFFIX) && !outputs.containsKey(name);
    }

    private boolean isCotangent(String name) {
        return name.endsWith(SUFFIX) && !signature.accepts(name);
    }

    void check(Map<String, Tensor> given, RunOptions options) {
        parse(given, options);
    }

    List<NamedTensor> run(Map<String, Tensor> given, RunOptions options, Deadline deadline) {
        Request request = parse(given, options);
        Wish wish = request.wish();
        Compiled compiled = graphs.get(wish, this::compile);
        List<Tensor> arguments = new ArrayList<>(request.bound());
        arguments.addAll(compiled.weights());
        wish.seeded().forEach(output -> arguments.add(Objects.requireNonNull(given.get(output + SUFFIX))));
        List<Tensor> results = Profiler.run(compiled.executable(), arguments, deadline, options);
        List<String> targets = Stream.concat(wish.inputs().stream(), wish.parameters().stream())
                .toList();
        List<NamedTensor> answer = new ArrayList<>();
        for (String name : request.names()) {
            if (!isGradient(name)) {
                answer.add(new NamedTensor(
                        name, results.get(signature.select(List.of(name)).get(0).position())));
            } else if (targets.contains(stem(name))) {
                answer.add(new NamedTensor(name, results.get(compiled.ordinary() + targets.indexOf(stem(name)))));
            } else {
                Tensor unread = Objects.requireNonNull(given.get(stem(name)));
                answer.add(new NamedTensor(name, Tensor.zeros(unread.dtype(), unread.shape())));
            }
        }
        return answer;
    }

    /** Frees the graphs. */
    void clear() {
        graphs.invalidateAll();
    }

    private Request parse(Map<String, Tensor> given, RunOptions options) {
        Map<String, Tensor> data = new HashMap<>(given);
        data.keySet().removeIf(this::isCotangent);
        List<Tensor> bound = signature.bind(data);
        List<String> names = options.outputs().isEmpty()
                ? signature.outputs().stream().map(TensorSpec::name).toList()
                : options.outputs();
        signature.select(names.stream().filter(name -> !isGradient(name)).toList());
        List<String> targets = names.stream()
                .filter(this::isGradient)
                .map(Gradients::stem)
                .distinct()
                .sorted()
                .toList();
        targets.forEach(target -> checkTarget(target, data));
        given.forEach((name, tensor) -> {
            if (isCotangent(name)) {
                checkCotangent(name, tensor);
            }
        });
        return new Request(
                new Wish(
                        targets.stream().filter(inputs::containsKey).toList(),
                        targets.stream()
                                .filter(target -> !data.containsKey(target))
                                .toList(),
                        given.keySet().stream()
                                .filter(this::isCotangent)
                                .map(Gradients::stem)
                                .sorted()
                                .toList()),
                bound,
                names);
    }

    /** An input that is sent but that no output reads has a gradient too: zeros. */
    private void checkTarget(String target, Map<String, Tensor> data) {
        Tensor input = data.get(target);
        Parameter parameter = parameters.get(target);
        DType dtype = input != null
                ? input.dtype()
                : parameter != null ? ((Declared.Dense) parameter.variable().type()).dtype() : null;
        if (dtype == null) {
            throw bad(
                    "There is no '%s%s': the outputs use no input or parameter '%s'.".formatted(target, SUFFIX, target),
                    "Put '" + SUFFIX + "' after the name of one that they use.");
        } else if (!dtype.isFloat()) {
            throw bad(
                    "'%s' is %s, so it has no gradient.".formatted(target, dtype),
                    "Ask for the gradient of a float input or parameter.");
        }
    }

    /** Sizes that may vary are checked by the run. So is the rank if all may, as even that may then be unknown. */
    private void checkCotangent(String name, Tensor tensor) {
        Endpoint output = outputs.get(stem(name));
        if (output == null || !output.dtype().isFloat()) {
            throw bad(
                    "The input '%s' is no cotangent: the model has no float output '%s'.".formatted(name, stem(name)),
                    "Put '" + SUFFIX + "' after the name of a float output.");
        }
        boolean open = output.shape().stream().allMatch(size -> size < 0);
        if (tensor.dtype() != output.dtype() || !(open || Signature.fits(output.shape(), tensor))) {
            throw bad(
                    "The input '%s' is %s %s, but its output is %s %s."
                            .formatted(
                                    name,
                                    tensor.dtype(),
                                    Arrays.toString(tensor.shape()),
                                    output.dtype(),
                                    output.shape()),
                    "Give it the type and shape of its output.");
        }
    }

    private Compiled compile(Wish wish) {
        List<Parameter> fed = wish.parameters().stream()
                .map(name -> Objects.requireNonNull(parameters.get(name)))
                .toList();
        Graph forward = Lowerer.lower(program, fed).graph();
        List<Integer> wanted = new ArrayList<>();
        wish.inputs()
                .forEach(name ->
                        wanted.add(Objects.requireNonNull(inputs.get(name)).position()));
        IntStream.range(forward.inputs().size() - fed.size(), forward.inputs().size())
                .forEach(wanted::add);
        List<Autodiff.Seed> seeds = wish.seeded().isEmpty()
                ? outputs.values().stream()
                        .filter(output -> output.dtype().isFloat())
                        .map(output -> new Autodiff.Seed(output.position(), Optional.empty()))
                        .toList()
                : wish.seeded().stream()
                        .map(name -> new Autodiff.Seed(
                                Objects.requireNonNull(outputs.get(name)).position(), Optional.of(name + SUFFIX)))
                        .toList();
        return new Compiled(
                backend.compile(Autodiff.differentiate(forward, wanted, seeds)),
                fed.stream().map(parameter -> parameter.data().get()).toList(),
                forward.outputs().size());
    }

    private static String stem(String name) {
        return name.substring(0, name.length() - SUFFIX.length());
    }

    private static PaddockException bad(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_INPUT, detail, remedy);
    }
}
