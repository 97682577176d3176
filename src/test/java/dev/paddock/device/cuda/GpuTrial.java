package dev.paddock.device.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.engine.Tolerance;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A graph with random inputs, which the GPU must answer as the CPU's plain kernels do. */
final class GpuTrial {
    static final CpuBackend CPU = new CpuBackend(1, 1L << 30, CpuBackend.Mode.REFERENCE);

    final Builder builder = new Builder(Kernels::evaluate);
    final SplittableRandom random;
    private final List<Supplier<Tensor>> sources = new ArrayList<>();

    GpuTrial(long seed) {
        random = new SplittableRandom(seed);
    }

    int between(int low, int high) {
        return random.nextInt(low, high + 1);
    }

    List<Integer> several(int count, int low, int high) {
        return IntStream.range(0, count).mapToObj(i -> between(low, high)).toList();
    }

    int[] shape(int rank, int low, int high) {
        return random.ints(rank, low, high + 1).toArray();
    }

    /** Floats within 1 of 0, and integers within 5. */
    Tensor tensor(DType dtype, int... shape) {
        Tensor tensor = Tensor.zeros(dtype, shape);
        for (int i = 0; i < tensor.size(); i++) {
            tensor.setDouble(
                    i,
                    dtype.isFloat() ? random.nextDouble(-1, 1) : dtype == DType.BOOL ? between(0, 1) : between(-5, 5));
        }
        return tensor;
    }

    Value constant(int... shape) {
        return builder.constant(tensor(DType.FLOAT32, shape));
    }

    Value input(int... shape) {
        return input(DType.FLOAT32, shape);
    }

    /** Each run gets new elements. Its sizes are unknown until then. */
    Value input(DType dtype, int... shape) {
        sources.add(() -> tensor(dtype, shape));
        return builder.input(Type.ofRank(dtype, shape.length));
    }

    Value input(Tensor fixed) {
        sources.add(() -> fixed);
        return builder.input(Type.ofRank(fixed.dtype(), fixed.rank()));
    }

    List<Tensor> inputs() {
        return sources.stream().map(Supplier::get).toList();
    }

    /** All on the device, in float32. */
    void check(Gpu gpu, Value... outputs) {
        assertThat(check(gpu, "fp32", outputs)).as("operators on the CPU").isEmpty();
    }

    /** Runs plainly, captures, and replays, each on other inputs. Returns the operators that ran on the CPU. */
    List<String> check(Gpu gpu, String precision, Value... outputs) {
        Graph graph = builder.finish(List.of(outputs));
        Executable reference = CPU.compile(graph);
        GpuExecutable executable = gpu.backend(precision, CPU).compile(graph);
        for (int run = 0; run < 3; run++) {
            List<Tensor> inputs = inputs();
            List<Tensor> expected = reference.run(inputs, Deadline.NONE);
            List<Tensor> got = executable.run(inputs, Deadline.NONE);
            for (int i = 0; i < outputs.length; i++) {
                assertClose(got.get(i), expected.get(i), precision.equals("fp32") ? 2e-5 : 1e-2, outputs[i].node());
            }
        }
        executable.close();
        return executable.cpuOperators();
    }

    static void assertClose(Tensor got, Tensor expected, double tolerance, Object what) {
        assertThat(got.toString()).as("%s", what).isEqualTo(expected.toString());
        if (!expected.dtype().isFloat()) {
            assertThat(got.toLongArray()).as("%s", what).isEqualTo(expected.toLongArray());
            return;
        }
        double[] wanted = expected.toDoubleArray();
        double rms = Math.sqrt(Arrays.stream(wanted)
                .filter(x -> Math.abs(x) < 1e6)
                .map(x -> x * x)
                .average()
                .orElse(0));
        Tolerance allowed = new Tolerance(tolerance, tolerance * Math.max(rms, 0.1), true);
        for (int i = 0; i < wanted.length; i++) {
            if (!allowed.isClose(got.getDouble(i), wanted[i])) {
                throw new AssertionError(
                        "Element %s is %s, not %s, in %s".formatted(i, got.getDouble(i), wanted[i], what));
            }
        }
    }
}
