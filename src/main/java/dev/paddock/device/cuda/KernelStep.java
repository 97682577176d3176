package dev.paddock.device.cuda;

import dev.paddock.graph.Fused;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The step of an operator, with its fused steps, that has a GPU kernel. Shape arithmetic stays on the host. */
final class KernelStep implements Plan.Action {
    /** What depends on shapes alone is computed on the host up to this many elements. */
    private static final int MOST_ON_HOST = Type.MAX_CONTENTS;

    private final Op whole;
    private final Op head;
    private final int headInputs;
    private final Operator operator;
    private final Origin origin;
    private final List<Fused.Step> steps;
    private final Formula formula;

    private KernelStep(Node node, Op head, int headInputs, Operator operator, List<Fused.Step> steps) {
        this.whole = node.op();
        this.head = head;
        this.headInputs = headInputs;
        this.operator = operator;
        this.origin = node.origin();
        this.steps = steps;
        this.formula = steps.isEmpty()
                ? Formula.COPY
                : Formula.of(steps, 1 + node.inputs().size() - headInputs);
    }

    /** Null if the GPU has no kernel for it. */
    static @Nullable KernelStep of(Node node) {
        int inputs = node.inputs().size();
        if (node.op() instanceof Fused fused && fused.head() == null) {
            Formula chain = Formula.of(fused.steps(), inputs);
            return new KernelStep(
                    node, fused, inputs, new Operator(job -> Copies.elementwise(chain, job), Set.of()), List.of());
        }
        Fused fused = node.op() instanceof Fused headed ? headed : new Fused(node.op(), inputs, List.of());
        Op head = Objects.requireNonNull(fused.head());
        Operator operator = Operator.of(head, node.inputs().subList(0, fused.headInputs()), node.origin());
        return operator == null ? null : new KernelStep(node, head, fused.headInputs(), operator, fused.steps());
    }

    boolean readsOnHost(int input) {
        return operator.numbers().contains(input);
    }

    /** How it wants an input that is constant; null for as it is. */
    @Nullable
    Packing packing(int input, Type type, Precision precision) {
        if (!(head instanceof NetworkOps.Linear) || input >= headInputs) {
            return null;
        } else if (head instanceof NetworkOps.Conv conv && input == 1) {
            return Convolution.packing(type.shape(), conv.groups(), precision);
        } else if (head instanceof NetworkOps.ConvTranspose conv && input == 1) {
            return Convolution.packing(type.shape(), conv.groups(), precision);
        }
        return Packing.unpermuted(type.rank(), precision.storage());
    }

    @Override
    public List<Datum> run(Run run, List<Datum> inputs) {
        List<Type> types = new ArrayList<>();
        boolean fromShapes = true;
        boolean anyEmpty = false;
        for (int i = 0; i < inputs.size(); i++) {
            Datum input = inputs.get(i);
            types.add(readsOnHost(i) ? Type.of(run.host(input)) : input.type());
            fromShapes &= input.isConstant() && input.host != null;
            anyEmpty |= input.size == 0 && !readsOnHost(i);
        }
        Type output = whole.infer(types).get(0);
        int size = Tensor.sizeOf(output.shape());
        if (size == 0) {
            return List.of(Datum.of(Datum.Kind.FROM_SHAPES, Tensor.zeros(output.dtype(), output.shape())));
        }
        if ((fromShapes && size <= MOST_ON_HOST) || (anyEmpty && !(head instanceof ShapeOps.Concat))) {
            Tensor result = Kernels.evaluate(
                            whole, inputs.stream().map(run::host).toList())
                    .get(0);
            return List.of(Datum.of(fromShapes ? Datum.Kind.FROM_SHAPES : Datum.Kind.VARYING, result));
        }
        List<Datum> operands = IntStream.range(0, inputs.size())
                .mapToObj(i -> readsOnHost(i) || inputs.get(i).size == 0 ? inputs.get(i) : run.device(inputs.get(i)))
                .toList();
        return List.of(launch(
                run,
                operands,
                steps.isEmpty()
                        ? output
                        : head.infer(types.subList(0, headInputs)).get(0),
                output));
    }

    private Datum launch(Run run, List<Datum> operands, Type ofHead, Type output) {
        Tail tail = new Tail(formula, operands.subList(headInputs, operands.size()), steps);
        boolean together = ofHead.dims().equals(output.dims());
        Datum result = operator.kernel()
                .apply(new Job(run, origin, operands.subList(0, headInputs), ofHead, together ? tail : Tail.NONE));
        return together
                ? result
                : tail.apply(run, result, run.allocate(tail.storage(result.storage()), output.shape()));
    }
}
