package dev.paddock.engine;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Chance;
import dev.paddock.graph.Graph;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds a model's answers on a GPU to those on the CPU, for one made-up input. */
final class CrossCheck implements AutoCloseable {
    /** A GPU runs the first plainly, captures the second, and replays the third. */
    private static final int RUNS = 3;

    /** For dynamic axes. The smallest that most networks take comes first, as the CPU must run it too. */
    private static final List<Integer> SIZES = List.of(32, 64, 224, 1);

    private static final Duration CPU_TIME = Duration.ofSeconds(30);
    /** The first run compiles the kernels. */
    private static final Duration GPU_TIME = Duration.ofMinutes(5);

    private final Graph graph;
    private final Supplier<Executable> compiler;
    private final Signature signature;
    private final boolean exact;
    private final double tolerance;

    private @Nullable Executable reference;
    private List<Tensor> inputs = List.of();
    private @Nullable List<Tensor> expected;
    private @Nullable String whySkipped;

    CrossCheck(Graph graph, Supplier<Executable> compiler, Signature signature, String precision) {
        this.graph = graph;
        this.compiler = compiler;
        this.signature = signature;
        this.exact = precision.equals("fp32");
        this.tolerance = exact ? 2e-3 : 5e-2;
    }

    /**
     * Returns why some or all of the outputs have no verdict, if any have none.
     *
     * @throws PaddockException with {@code DEVICE_UNAVAILABLE} if the answers differ, or {@code TOO_LARGE} if there is no
     *     room to run
     */
    Optional<String> examine(Executable copy) {
        List<Tensor> wanted = expected();
        if (wanted == null) {
            return Optional.ofNullable(whySkipped);
        }
        BitSet randomOutputs = Chance.randomOutputs(graph);
        for (int run = 0; run < RUNS; run++) {
            String difference;
            try {
                difference = difference(copy.run(inputs, Deadline.after(GPU_TIME)), wanted, randomOutputs);
            } catch (PaddockException refusal) {
                if (refusal.code() == ErrorCode.OVERLOADED) {
                    return Optional.of(refusal.detail());
                } else if (refusal.code() == ErrorCode.TOO_LARGE || refusal.code() == ErrorCode.INTERNAL) {
                    throw refusal;
                }
                difference = refusal.detail();
            }
            if (difference != null) {
                if (isUnsteady(wanted, randomOutputs)) {
                    return Optional.of("They hang on ties.");
                }
                throw new PaddockException(
                        ErrorCode.DEVICE_UNAVAILABLE,
                        "Its answer to a made-up input differs from the CPU's. " + difference,
                        "Use the CPU.");
            }
        }
        return randomOutputs.isEmpty() ? Optional.empty() : Optional.of("Some outputs are random; any others agree.");
    }

    private @Nullable List<Tensor> expected() {
        for (int i = 0; expected == null && whySkipped == null; i++) {
            try {
                inputs = scattered(signature.bind(MadeUpInputs.ones(signature.inputs(), SIZES.get(i))), 0.5);
                expected = onCpu(inputs);
            } catch (PaddockException refusal) {
                if (refusal.code().fault() != ErrorCode.Fault.USER || i == SIZES.size() - 1) {
                    whySkipped = "No made-up input runs. " + refusal.detail();
                }
            } catch (OutOfMemoryError full) {
                whySkipped = "The model does not fit the heap.";
            }
        }
        return expected;
    }

    private List<Tensor> onCpu(List<Tensor> given) {
        if (reference == null) {
            reference = compiler.get();
        }
        return reference.run(given, Deadline.after(CPU_TIME));
    }

    /** Whether the CPU differs from itself once the inputs are moved by about as much as the GPU rounds. */
    private boolean isUnsteady(List<Tensor> wanted, BitSet randomOutputs) {
        try {
            return difference(onCpu(scattered(inputs, exact ? 1e-5 : 1e-3)), wanted, randomOutputs) != null;
        } catch (PaddockException refusal) {
            return true;
        }
    }

    /** Multiplies each float by a seeded number within {@code spread} of 1. */
    private static List<Tensor> scattered(List<Tensor> tensors, double spread) {
        SplittableRandom random = new SplittableRandom(1);
        List<Tensor> copies = tensors.stream().map(Tensor::copy).toList();
        for (Tensor copy : copies) {
            for (int i = 0; copy.dtype().isFloat() && i < copy.size(); i++) {
                copy.setDouble(i, copy.getDouble(i) * random.nextDouble(1 - spread, 1 + spread));
            }
        }
        return copies;
    }

    /** The first difference, as a sentence; null for none. */
    private @Nullable String difference(List<Tensor> got, List<Tensor> wanted, BitSet randomOutputs) {
        for (Signature.Output output : signature.select(List.of())) {
            if (randomOutputs.get(output.position())) {
                continue;
            }
            Tensor tensor = got.get(output.position());
            Tensor want = wanted.get(output.position());
            if (!tensor.hasShapeOf(want)) {
                return "The output '%s' is %s, not %s.".formatted(output.name(), tensor, want);
            }
            // Fewer bits are bound to change some choices between near equals.
            int wrong = exact || want.dtype().isFloat() ? firstWrong(tensor, want) : -1;
            if (wrong >= 0) {
                return "Element %s of the output '%s' is %s, not %s."
                        .formatted(wrong, output.name(), tensor.getDouble(wrong), want.getDouble(wrong));
            }
        }
        return null;
    }

    private int firstWrong(Tensor got, Tensor want) {
        double rms = Math.sqrt(IntStream.range(0, want.size())
                .mapToDouble(want::getDouble)
                .filter(Double::isFinite)
                .map(x -> x * x)
                .average()
                .orElse(0));
        // An output that is all but zero, such as the map of a picture with no text, has no digits to agree on.
        Tolerance allowed = new Tolerance(tolerance, tolerance * Math.min(Math.max(rms, 0.01), Float.MAX_VALUE), true);
        return IntStream.range(0, want.size())
                .filter(i -> want.dtype().isFloat()
                        ? !allowed.isClose(got.getDouble(i), want.getDouble(i))
                        : got.getLong(i) != want.getLong(i))
                .findFirst()
                .orElse(-1);
    }

    @Override
    public void close() {
        if (reference != null) {
            reference.close();
        }
    }
}
