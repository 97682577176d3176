package dev.paddock.device.cuda;

import dev.paddock.graph.ControlOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The steps that the host takes itself, since they move no elements, or decide what runs. */
final class HostSteps {
    private HostSteps() {}

    static List<Datum> shapeOf(Run run, List<Datum> inputs) {
        int[] shape = inputs.get(0).shape;
        return List.of(Datum.of(
                Datum.Kind.FROM_SHAPES,
                Tensor.of(Arrays.stream(shape).asLongStream().toArray(), shape.length)));
    }

    static Plan.Action view(ShapeOps.View op) {
        return (run, inputs) -> {
            List<Type> types = Stream.concat(
                            Stream.of(inputs.get(0).type()),
                            inputs.stream().skip(1).map(run::host).map(Type::of))
                    .toList();
            return List.of(run.view(inputs.get(0), op.inferOne(types).shape()));
        };
    }

    /** The device does the looking, so that the run need not wait here. */
    static Plan.Action assertion(ControlOps.Assert op, Origin origin) {
        return (run, inputs) -> {
            Datum condition = inputs.get(0);
            if (condition.isConstant() && condition.host != null) {
                Kernels.evaluate(op, List.of(condition.host));
            } else if (condition.size > 0) {
                new Launch(run, "assert")
                        .pass(run.device(condition).address(), condition.size)
                        .pass(run.check(origin, unused -> new OperandException("%s", op.complaint())))
                        .start(Run.blocksFor(condition.size));
            }
            return List.of();
        };
    }

    static Plan.Action branch(Plan ifTrue, int trueInputs, Plan ifFalse) {
        return (run, inputs) -> run.adopt(
                holds(run, inputs.get(0))
                        ? ifTrue.run(run, inputs.subList(1, 1 + trueInputs))
                        : ifFalse.run(run, inputs.subList(1 + trueInputs, inputs.size())));
    }

    static Plan.Action loop(Plan body, int carried) {
        return (run, inputs) -> {
            List<Datum> fixed = inputs.subList(1 + carried, inputs.size());
            List<Datum> state = inputs.subList(0, 1 + carried);
            state.forEach(run::retain);
            while (holds(run, state.get(0))) {
                run.deadline.check();
                List<Datum> next = body.run(
                        run,
                        Stream.concat(state.stream().skip(1), fixed.stream()).toList());
                state.forEach(run::release);
                state = next;
            }
            return run.adopt(state).subList(1, state.size());
        };
    }

    private static boolean holds(Run run, Datum condition) {
        OperandException.require(condition.size == 1, "the condition is %s, not one element", condition.type());
        return run.host(condition).getDouble(0) != 0;
    }
}
