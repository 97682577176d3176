package dev.paddock.ops;

import static dev.paddock.ops.Recurrence.gate;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import java.util.List;
import java.util.function.BiFunction;

/** The recurrent operators of Paddle 1.x, which take sequences whose input is already projected to the gates. */
final class SequenceCellLowerings {
    /** In the order of their numbers, which gru_unit uses. */
    private static final List<String> ACTIVATIONS = List.of("identity", "sigmoid", "tanh", "relu");

    private SequenceCellLowerings() {}

    static void register(Lowerings table) {
        table.addMany(
                        "lstm input h0 c0 weight bias -> hidden cell batch_gate batch_cell_pre_act",
                        op -> lstm(op, op.input("input"), "hidden"))
                .legacy();
        table.oldMany("lstmp input h0 c0 weight proj_weight bias", op -> lstm(op, op.input("input"), "projection"))
                .legacy();
        table.addMany(
                        "fusion_lstm input weight_x weight bias h0 c0 -> hidden cell",
                        op -> lstm(op, projected(op), "hidden"))
                .legacy("fusion_lstm input=X weight=WeightH");
        table.addMany(
                        "gru input h0 weight bias -> batch_gate batch_reset_hidden_prev batch_hidden hidden",
                        op -> gru(op, op.input("input")))
                .legacy();
        table.addMany(
                        "fusion_gru input h0 weight_x weight bias -> reordered_h0 xx batched_input batched_out hidden",
                        op -> gru(op, projected(op)))
                .legacy("fusion_gru input=X weight=WeightH");
        table.addMany(
                        "gru_unit input hidden_prev weight bias -> gate reset_hidden_prev hidden",
                        SequenceCellLowerings::gruUnit)
                .legacy();
        table.oldMany("lstm_unit x c_prev", SequenceCellLowerings::lstmUnit).legacy();
    }

    private static Value projected(OpContext op) {
        return op.input("input").withRank(2).matmul(op.input("weight_x").withRank(2));
    }

    private static void lstm(OpContext op, Value given, String output) {
        Sequences sequences = Sequences.of(op, "input");
        Value weight = op.input("weight").withRank(2);
        int width = weight.dim(1) / 4;
        Value bias = op.input("bias").flatten();
        boolean peeps = op.flag("use_peepholes", true);
        OperandException.require(
                bias.dim(0) == (peeps ? 7 : 4) * width, "the bias %s does not fit the weights %s", bias, weight);
        List<Value> initial = List.of(state(op, "h0", sequences, weight.dim(0)), state(op, "c0", sequences, width));
        Value inputs = given.reshape(sequences.rows(), 4 * width);
        int kept = op.wants("cell") ? 2 : 1;
        List<Value> all = Recurrence.overSequences(
                inputs, sequences, initial, kept, op.flag("is_reverse", false), (input, before) -> {
                    Value gates = before.get(0)
                            .apply(new NetworkOps.MatMul(false, false), weight, bias.slice(0, 0, 4 * width))
                            .add(input);
                    BiFunction<Integer, Value, Value> opening = (index, seen) -> {
                        Value sum = gate(gates, index, width);
                        return activate(
                                op,
                                "gate_activation",
                                "sigmoid",
                                peeps ? sum.add(seen.mul(gate(bias, 3 + index, width))) : sum);
                    };
                    Value entering = activate(op, "candidate_activation", "tanh", gate(gates, 0, width))
                            .mul(opening.apply(1, before.get(1)));
                    Value memory = clip(
                            entering.add(before.get(1).mul(opening.apply(2, before.get(1)))),
                            op.number("cell_clip", 0));
                    Value hidden = opening.apply(3, memory).mul(activate(op, "cell_activation", "tanh", memory));
                    return List.of(op.has("proj_weight") ? project(op, hidden) : hidden, memory);
                });
        op.result(output, all.get(0));
        op.result("cell", all.get(kept - 1));
    }

    /** Paddle applies the cell's activation to the projection, whichever other than the identity is asked for. */
    private static Value project(OpContext op, Value hidden) {
        Value projection = hidden.matmul(op.input("proj_weight").withRank(2));
        boolean plain = op.text("proj_activation", "tanh").equals("identity");
        return clip(
                plain ? projection : activate(op, "cell_activation", "tanh", projection), op.number("proj_clip", 0));
    }

    private static Value clip(Value x, double bound) {
        return bound > 0 ? x.max(-bound).min(bound) : x;
    }

    private static void gru(OpContext op, Value given) {
        Sequences sequences = Sequences.of(op, "input");
        int width = op.input("weight").withRank(2).dim(0);
        List<Value> all = Recurrence.overSequences(
                biased(op, given.reshape(sequences.rows(), 3 * width)),
                sequences,
                List.of(state(op, "h0", sequences, width)),
                1,
                op.flag("is_reverse", false),
                (input, before) -> gruStep(op, input, before.get(0)).subList(0, 1));
        op.result("hidden", all.get(0));
    }

    private static void gruUnit(OpContext op) {
        Value before = op.input("hidden_prev").withRank(2);
        int width = op.input("weight").withRank(2).dim(0);
        List<Value> parts = gruStep(op, biased(op, op.input("input").reshape(before.size(0), 3 * width)), before);
        op.result("hidden", parts.get(0));
        op.result("reset_hidden_prev", parts.get(1));
        op.result("gate", op.builder().concat(parts.subList(2, 4), 1));
    }

    private static Value biased(OpContext op, Value x) {
        return op.has("bias") ? x.add(op.input("bias").reshape(x.size(1))) : x;
    }

    /** The next state, the reset state, the update and reset gates, and the candidate. */
    private static List<Value> gruStep(OpContext op, Value input, Value before) {
        int width = op.input("weight").withRank(2).dim(0);
        // The weights are two matrices one after the other, whatever their shape says.
        Value weights = op.input("weight").reshape(3 * width, width);
        Value gates = activate(
                op,
                "gate_activation",
                "sigmoid",
                before.matmul(weights.slice(0, 0, 2 * width).reshape(width, 2 * width))
                        .add(gate(input, 0, 2 * width)));
        Value reset = gate(gates, 1, width).mul(before);
        Value candidate = activate(
                op,
                "activation",
                "tanh",
                reset.matmul(weights.slice(0, 2 * width, 3 * width)).add(gate(input, 2, width)));
        Value update = gate(gates, 0, width);
        Value next = op.flag("origin_mode", false)
                ? before.sub(candidate).mul(update).add(candidate)
                : candidate.sub(before).mul(update).add(before);
        return List.of(next, reset, gates, candidate);
    }

    private static void lstmUnit(OpContext op) {
        Value before = op.input("c_prev").withRank(2);
        int width = before.dim(1);
        Value gates = op.input("x").reshape(before.size(0), 4 * width);
        Value memory = gate(gates, 1, width)
                .add(op.number("forget_bias", 0))
                .sigmoid()
                .mul(before)
                .add(gate(gates, 0, width).sigmoid().mul(gate(gates, 3, width).tanh()));
        op.result("c", memory);
        op.result("h", gate(gates, 2, width).sigmoid().mul(memory.tanh()));
    }

    private static Value state(OpContext op, String name, Sequences sequences, int width) {
        return op.has(name)
                ? op.input(name).reshape(sequences.count(), width)
                : op.input("input").literal(0).broadcast(sequences.count(), width);
    }

    private static Value activate(OpContext op, String attribute, String fallback, Value x) {
        Object given = op.attribute(attribute).orElse(fallback);
        String name = given instanceof Number number ? ACTIVATIONS.get(number.intValue()) : given.toString();
        return switch (name) {
            case "identity", "" -> x;
            case "sigmoid" -> x.sigmoid();
            case "tanh" -> x.tanh();
            case "relu" -> x.map(UnaryFn.RELU);
            default -> throw op.unsupported("with " + attribute + " = '" + name + "'");
        };
    }
}
