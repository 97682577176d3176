package dev.paddock.autodiff;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The gradient of a loop is two loops. One runs the body again and records, for each pass, what the gradient
 * reads of it. The other goes back through the passes, carrying their cotangents and the totals for the
 * fixed operands. Positions are those of the body's inputs; the loop's operands have the condition before them.
 */
final class LoopGradient {
    private final Step step;
    private final Builder builder;
    private final Graph body;
    private final int carried;
    private final List<Value> operands;
    /** The fixed inputs whose gradients are wanted. */
    private final List<Integer> fixed;
    /** The carried values that have cotangents. */
    private final Set<Integer> live = new TreeSet<>();

    LoopGradient(ControlOps.While op, Step step) {
        this.step = step;
        builder = step.builder();
        body = op.body();
        carried = op.carried();
        operands = step.operands().subList(1, step.operands().size());
        fixed = IntStream.range(carried, operands.size())
                .filter(input -> step.wants(input + 1))
                .boxed()
                .toList();
    }

    void give() {
        ControlRules.requireNoDraws(body);
        Replay replay = Replay.of(backwardPass(varyingInputs()), body, carried, step.origin());
        Iterator<Value> gradients =
                goBack(replay.back(), record(replay.recording())).iterator();
        for (int input : positions()) {
            Value gradient = gradients.next();
            step.give(input + 1, () -> gradient);
        }
    }

    /** The inputs that get gradients, in the order in which the backward loop carries them. */
    private List<Integer> positions() {
        return Stream.concat(live.stream(), fixed.stream()).toList();
    }

    /** A carried value varies if it does so at the start, or after any pass. */
    private Set<Integer> varyingInputs() {
        Set<Integer> inputs = IntStream.range(0, operands.size())
                .filter(input -> step.wants(input + 1))
                .boxed()
                .collect(Collectors.toCollection(TreeSet::new));
        while (true) {
            Set<Value> varying = Tape.varying(body, inputs);
            if (!inputs.addAll(IntStream.range(0, carried)
                    .filter(i -> varying.contains(body.outputs().get(i + 1)))
                    .boxed()
                    .toList())) {
                return inputs;
            }
        }
    }

    /**
     * A graph that takes the body's inputs, then the cotangents after a pass and the totals so far, and gives those
     * before the pass. It is built again until it has found every carried value that gets a cotangent.
     */
    private Graph backwardPass(Set<Integer> varying) {
        step.seeded().stream().filter(varying::contains).forEach(live::add);
        while (true) {
            Builder inner = new Builder(Kernels::evaluate);
            inner.origin(step.origin());
            Tape tape = Tape.of(inner, body);
            live.forEach(value -> tape.seedOutput(
                    value + 1,
                    inner.input(Tape.cotangentType(body.outputs().get(value + 1).type()))));
            fixed.forEach(input -> tape.seedInput(
                    input,
                    inner.input(Tape.cotangentType(body.inputs().get(input).type()))));
            tape.backward(varying);
            if (!live.addAll(varying.stream()
                    .filter(input -> input < carried && tape.reaches(input))
                    .toList())) {
                return inner.finish(positions().stream().map(tape::gradient).toList());
            }
        }
    }

    /** The number of passes, then an array for each recorded value. */
    private List<Value> record(Graph recording) {
        List<Value> initial = new ArrayList<>(operands.subList(0, carried));
        initial.add(builder.scalar(DType.INT64, 0));
        recording.outputs().forEach(value -> initial.add(builder.apply(new ArrayOps.Create(value.dtype()))));
        List<Value> last = builder.loop(step.x(), initial, state -> {
            Value count = state.get(carried);
            List<Value> arguments = new ArrayList<>(state.subList(0, carried));
            arguments.addAll(operands.subList(carried, operands.size()));
            List<Value> entries = new Tape(builder, recording, arguments).outputs();
            List<Value> records = IntStream.range(0, entries.size())
                    .mapToObj(i -> state.get(carried + 1 + i).apply(new ArrayOps.Write(), count, entries.get(i)))
                    .toList();
            List<Value> next = new ArrayList<>(new Tape(builder, body, arguments).outputs());
            next.add(count.add(1));
            next.addAll(records);
            return next;
        });
        return last.subList(carried, last.size());
    }

    /** The gradients of the live values as they were before the loop, then those of the fixed ones. */
    private List<Value> goBack(Graph pass, List<Value> records) {
        Value passes = records.get(0);
        List<Value> initial = new ArrayList<>(List.of(passes));
        live.forEach(value -> initial.add(step.cotangent(value)));
        fixed.forEach(input -> initial.add(step.zerosIfSet(operands.get(input))));
        List<Value> first = builder.loop(passes.gt(0), initial, state -> {
            Value index = state.get(0).sub(1);
            List<Value> arguments = new ArrayList<>();
            records.stream().skip(1).forEach(array -> arguments.add(array.apply(new ArrayOps.Read(false), index)));
            arguments.addAll(operands.subList(carried, operands.size()));
            arguments.addAll(state.subList(1, state.size()));
            List<Value> next = new ArrayList<>(List.of(index.gt(0), index));
            next.addAll(new Tape(builder, pass, arguments).outputs());
            return next;
        });
        return first.subList(1, first.size());
    }
}
