package dev.paddock.kernel;

import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.tensor.Tensor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** The table of plain kernels. */
public final class Kernels {
    private static final Kernels TABLE = new Kernels();

    private final Map<Class<?>, Kernel<Op>> kernels = new HashMap<>();

    private Kernels() {
        ElementKernels.register(this);

        ShapeKernels.register(this);

        IndexKernels.register(this);

        ReduceKernels.register(this);
        ScanKernels.register(this);
        SortKernels.register(this);

        LinearKernels.register(this);
        AlgebraKernels.register(this);
        RandomKernels.register(this);

        ImageKernels.register(this);
        SamplingKernels.register(this);
        LossKernels.register(this);
        GradientKernels.register(this);

        SequenceKernels.register(this);
        BacktraceKernel.register(this);
        SuppressionKernels.register(this);
        ProposalKernel.register(this);
        RegionKernels.register(this);
        YoloLossKernel.register(this);
    }

    <O extends Op> void add(Class<O> type, Kernel<O> kernel) {
        kernels.put(type, (op, call) -> kernel.run(type.cast(op), call));
    }

    /** The kernel of any operator on tensors, but for those that run graphs. */
    public static Kernel<Op> of(Op op) {
        return Objects.requireNonNull(TABLE.kernels.get(op.getClass()), () -> "No kernel for " + op);
    }

    public static List<Tensor> evaluate(Op op, List<Tensor> inputs) {
        return evaluate(op, inputs, Host.SERIAL);
    }

    public static List<Tensor> evaluate(Op op, List<Tensor> inputs, Host host) {
        List<Type> types = op.infer(inputs.stream().map(Type::of).toList());
        Call call = new Call(host, inputs, types);
        if (!call.finishIfEmpty()) {
            of(op).run(op, call);
        }
        return IntStream.range(0, types.size()).mapToObj(call::result).toList();
    }
}
