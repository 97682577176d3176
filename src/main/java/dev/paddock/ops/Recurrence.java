package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loops that run a recurrent cell over time. */
final class Recurrence {
    /** One step: from its projected input [batch, gates] and the states, to the next states. The first is the output. */
    interface Cell {
        List<Value> next(Value input, List<Value> states);
    }

    /** The output of every step, and the last states. */
    record Result(Value outputs, List<Value> states) {}

    private Recurrence() {}

    /** Runs over [steps, batch, gates]. Where {@code active} [steps, batch, 1] is false, states stay and the output is 0. */
    static Result overSteps(Value inputs, List<Value> initial, @Nullable Value active, boolean backward, Cell cell) {
        Builder builder = inputs.builder();
        int count = initial.size();
        List<Value> carried = new ArrayList<>(initial);
        carried.add(inputs.literal(0).broadcast(inputs.size(0), initial.get(0).shape()));
        List<Value> last = repeat(inputs.size(0), backward, carried, (step, before) -> {
            List<Value> after = new ArrayList<>(cell.next(inputs.gather(0, step), before.subList(0, count)));
            Value output = after.get(0);
            if (active != null) {
                Value moves = active.gather(0, step);
                output = moves.select(output, output.literal(0));
                for (int i = 0; i < count; i++) {
                    after.set(i, moves.select(after.get(i), before.get(i)));
                }
            }
            Op write = new ShapeOps.SliceUpdate(new ShapeOps.Slice(List.of(0), List.of(1L)));
            after.add(before.get(count).apply(write, builder.vector(step), builder.vector(step.add(1)), output));
            return after;
        });
        return new Result(last.get(count), last.subList(0, count));
    }

    /** Runs over all sequences of [rows, gates] side by side, and gives each row's first {@code kept} states. */
    static List<Value> overSequences(
            Value inputs, Sequences sequences, List<Value> initial, int kept, boolean backward, Cell cell) {
        Value rows = inputs.size(0);
        sequences.offsets().at(0, -1).eq(rows).require("its sequences do not cover its rows");
        Value steps = inputs.builder().iota(sequences.longest()).unsqueeze(1);
        Value places =
                sequences.starts().add(backward ? sequences.lengths().sub(1).sub(steps) : steps);
        // A sequence that has ended reads any row, and writes to a spare one.
        Value running = steps.lt(sequences.lengths());
        Value reads = running.select(places, places.literal(0));
        Value writes = running.select(places, rows);
        int count = initial.size();
        List<Value> carried = new ArrayList<>(initial);
        initial.subList(0, kept).forEach(state -> carried.add(state.literal(0).broadcast(rows.add(1), state.size(1))));
        List<Value> last = repeat(sequences.longest(), false, carried, (step, before) -> {
            List<Value> after =
                    new ArrayList<>(cell.next(inputs.gather(0, reads.gather(0, step)), before.subList(0, count)));
            for (int i = 0; i < kept; i++) {
                after.add(before.get(count + i)
                        .apply(
                                new IndexOps.Scatter(0, IndexOps.Combine.REPLACE),
                                writes.gather(0, step),
                                after.get(i)));
            }
            return after;
        });
        return last.subList(count, count + kept).stream()
                .map(all -> all.slice(0, 0, rows).reshape(rows, all.size(1)))
                .toList();
    }

    /** Applies {@code pass} for each step below {@code steps}. The carried values keep their shapes. */
    static List<Value> repeat(
            Value steps, boolean backward, List<Value> initial, BiFunction<Value, List<Value>, List<Value>> pass) {
        List<Value> carried = new ArrayList<>(List.of(backward ? steps.sub(1) : steps.literal(0)));
        carried.addAll(initial);
        List<Value> last = steps.builder().loop(steps.gt(0), carried, before -> {
            Value next = before.get(0).add(backward ? -1 : 1);
            List<Value> after = new ArrayList<>(List.of(backward ? next.ge(0) : next.lt(steps), next));
            after.addAll(pass.apply(before.get(0), before.subList(1, before.size())));
            return after;
        });
        return IntStream.range(0, initial.size())
                .mapToObj(i -> {
                    Value result = last.get(i + 1);
                    return result.type().isArray()
                                    || result.type().equals(initial.get(i).type())
                            ? result
                            : result.reshape(initial.get(i).shape());
                })
                .toList();
    }

    /** Part {@code index} of the gates, each of which is {@code width} wide. */
    static Value gate(Value gates, int index, int width) {
        return gates.slice(-1, index * width, (index + 1) * width);
    }
}
