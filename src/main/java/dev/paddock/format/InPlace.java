package dev.paddock.format;

import dev.paddock.format.StoredProgram.Body;
import dev.paddock.format.StoredProgram.Cell;
import dev.paddock.format.StoredProgram.Op;
import dev.paddock.format.StoredProgram.Write;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which values of a PIR program share one cell. An in-place operator's result shares its operand's. A dense tensor also
 * keeps its memory on the way into and out of a block, whereas a tensor array is copied.
 */
final class InPlace {
    private static final Map<Integer, Integer> FIRST = Map.of(0, 0);

    /** These overwrite only running statistics or random state, which inference leaves alone. */
    private static final Set<String> ONLY_IN_TRAINING = Set.of(
            "batch_norm_",
            "sync_batch_norm_",
            "fused_batch_norm_act_",
            "fused_bn_add_activation_",
            "rnn_",
            "quantize_linear_",
            "dequantize_linear_",
            "fake_quantize_range_abs_max_",
            "fake_quantize_moving_average_abs_max_",
            "fake_quantize_dequantize_moving_average_abs_max_",
            "moving_average_abs_max_scale_",
            "average_accumulates_");

    private static final Map<String, Map<Integer, Integer>> IRREGULAR = Map.of(
            "array_pop", FIRST,
            "assign_out_", Map.of(0, 1),
            "where_", Map.of(0, 1),
            "random_routing_", Map.of(0, 2),
            "fused_multi_transformer_", Map.of(0, 5),
            "masked_multihead_attention_", Map.of(1, 1, 2, 7),
            "block_multihead_attention_", Map.of(1, 0, 2, 1, 3, 2));

    private InPlace() {}

    /** For each result that an operator writes in place, the position of the operand that it overwrites. */
    static Map<Integer, Integer> operandsByResult(String operator) {
        boolean regular = operator.endsWith("_") && !ONLY_IN_TRAINING.contains(operator);
        return IRREGULAR.getOrDefault(operator, regular ? FIRST : Map.of());
    }

    /** The tensor from outside an operator at {@code depth} that all its bodies give at a position, if there is one. */
    static @Nullable Cell alwaysYielded(List<Body> bodies, int position, int depth) {
        Set<Cell> yielded = new HashSet<>();
        for (Body body : bodies) {
            if (position >= body.results().size()) {
                return null;
            }
            yielded.add(body.results().get(position).storage());
        }
        Cell cell = yielded.iterator().next();
        return bodies.stream().allMatch(body -> body.arguments().isEmpty() || isHandedOn(body, position - 1))
                        && yielded.size() == 1
                        && cell.depth <= depth
                        && cell.type instanceof Declared.Dense
                ? cell
                : null;
    }

    /**
     * Makes each argument that a loop hands on to its next pass share the cell of its first value. One that is changed
     * in place and then replaced shares it for one pass only, so the other names of that value are marked unreadable.
     */
    static Body shareArguments(List<Cell> firstValues, Body body, Origin loop) {
        int count = Math.min(firstValues.size(), body.arguments().size());
        Set<Cell> written = new HashSet<>();
        collectWrites(body, written);
        Map<Cell, Cell> clobberedBy = new HashMap<>();
        List<Write> clobbered = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Cell first = firstValues.get(i).storage();
            Cell argument = body.arguments().get(i).cell();
            if (argument.type instanceof Declared.Dense && written.contains(argument)) {
                if (clobberedBy.putIfAbsent(first, argument) == null && !isHandedOn(body, i)) {
                    clobbered.add(unreadable(first));
                }
            }
        }
        for (int i = 0; i < count; i++) {
            Cell first = firstValues.get(i).storage();
            Cell argument = body.arguments().get(i).cell();
            if (argument.type instanceof Declared.Dense && isHandedOn(body, i)) {
                argument.shareWith(first);
            } else if (!clobberedBy.getOrDefault(first, argument).equals(argument)) {
                clobbered.add(unreadable(argument));
            }
        }
        if (clobbered.isEmpty()) {
            return body;
        }
        List<Op> operators = new ArrayList<>(body.operators());
        operators.add(
                0,
                new Op(Operation.CLOBBERED, Map.of(), Map.of(Operation.VALUES, clobbered), Map.of(), List.of(), loop));
        return new Body(body.arguments(), operators, body.results());
    }

    private static boolean isHandedOn(Body loop, int argument) {
        return argument >= 0
                && argument < Math.min(loop.arguments().size(), loop.results().size() - 1)
                && loop.results()
                        .get(argument + 1)
                        .storage()
                        .equals(loop.arguments().get(argument).cell().storage());
    }

    private static Write unreadable(Cell cell) {
        return new Write(cell, new Variable(cell.name + SsaBuilder.CHANGED, cell.type));
    }

    private static void collectWrites(Body body, Set<Cell> written) {
        for (Op op : body.operators()) {
            // A branch or loop that merely hands a tensor on has not changed it.
            if (op.bodies().isEmpty()) {
                op.results()
                        .values()
                        .forEach(writes ->
                                writes.forEach(write -> written.add(write.cell().storage())));
            }
            op.bodies().forEach(inner -> collectWrites(inner, written));
        }
    }
}
