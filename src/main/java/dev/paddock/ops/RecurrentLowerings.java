package dev.paddock.ops;

import static dev.paddock.ops.Recurrence.gate;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Domain;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Stacks of recurrent layers over padded batches: SimpleRNN, LSTM and GRU. */
final class RecurrentLowerings {
    private enum Mode {
        RNN_TANH(1),
        RNN_RELU(1),
        GRU(3),
        LSTM(4);

        private final int gates;

        Mode(int gates) {
            this.gates = gates;
        }
    }

    private static final Op TIMES_TRANSPOSED = new NetworkOps.MatMul(false, true);

    private RecurrentLowerings() {}

    static void register(Lowerings table) {
        table.addMany(
                        "rnn x pre_state weight_list sequence_length dropout_state_in -> out dropout_state_out state reserve",
                        RecurrentLowerings::rnn)
                .legacy("rnn x=Input");
        table.addMany(
                        "cudnn_lstm x init_h init_c w weight_list sequence_length -> out last_h last_c reserve state_out",
                        RecurrentLowerings::cudnnLstm)
                .legacy("cudnn_lstm x=Input cache=Cache");
    }

    private static void rnn(OpContext op) {
        Mode mode = Mode.valueOf(op.choice("mode", "RNN_TANH", "RNN_RELU", "GRU", "LSTM"));
        Recurrence.Result result = stack(op, mode, op.inputs("pre_state"), op.inputs("weight_list"));
        op.result("out", result.outputs());
        op.results("state", result.states());
    }

    private static void cudnnLstm(OpContext op) {
        List<Value> weights = op.has("weight_list") ? op.inputs("weight_list") : unpack(op);
        Recurrence.Result result = stack(op, Mode.LSTM, List.of(op.input("init_h"), op.input("init_c")), weights);
        op.result("out", result.outputs());
        op.result("last_h", result.states().get(0));
        op.result("last_c", result.states().get(1));
    }

    /** Splits cuDNN's one vector of an LSTM's parameters into the list that {@link #stack} takes. */
    private static List<Value> unpack(OpContext op) {
        Value packed = op.input("w").flatten();
        int directions = op.flag("is_bidirec", false) ? 2 : 1;
        int parts = 2 * directions * op.integer("num_layers", 1);
        long hidden = op.integer("hidden_size", 0);
        OperandException.require(
                hidden > 0 && 4 * hidden * parts <= packed.dim(0), "its weights %s are too few", packed);
        List<Value> weights = new ArrayList<>();
        long at = 0;
        for (int i = 0; i < 2 * parts; i++) {
            long width = i >= parts
                    ? 1
                    : i % 2 == 1 ? hidden : i < 2 * directions ? op.input("x").dim(-1) : hidden * directions;
            weights.add(packed.slice(0, at, at + 4 * hidden * width).reshape(4 * hidden, width));
            at += 4 * hidden * width;
        }
        return weights;
    }

    /** The weights are those of the input and of the state, for each layer and direction, and then the biases likewise. */
    private static Recurrence.Result stack(OpContext op, Mode mode, List<Value> initial, List<Value> weights) {
        Builder builder = op.builder();
        Value x = op.input("x").withRank(3);
        Domain.FLOAT.check(x.type(), "the input");
        int directions = op.flag("is_bidirec", false) ? 2 : 1;
        int cells = directions * op.integer("num_layers", 1);
        int hidden = op.integer("hidden_size", 0);
        int states = mode == Mode.LSTM ? 2 : 1;
        OperandException.require(
                cells > 0 && (weights.size() == 2 * cells || weights.size() == 4 * cells) && initial.size() == states,
                "%s weights and %s states do not fit its mode and layers",
                weights.size(),
                initial.size());
        Value batch = x.size(1);
        Value active = op.has("sequence_length") ? activeSteps(x, op.input("sequence_length")) : null;
        List<List<Value>> finals = new ArrayList<>();
        List<Value> outputs = new ArrayList<>();
        for (int cell = 0; cell < cells; cell++) {
            int index = cell;
            int gates = mode.gates * hidden;
            Value inputWeights = shaped(weights.get(2 * cell), gates, -1);
            Value stateWeights = shaped(weights.get(2 * cell + 1), gates, hidden);
            List<Value> biases = weights.size() == 2 * cells
                    ? Collections.nCopies(2, x.literal(0).broadcast(gates))
                    : List.of(
                            shaped(weights.get(2 * (cells + cell)), gates),
                            shaped(weights.get(2 * (cells + cell) + 1), gates));
            Recurrence.Result run = Recurrence.overSteps(
                    x.apply(TIMES_TRANSPOSED, inputWeights, biases.get(0)),
                    initial.stream()
                            .map(state -> state.withRank(3).at(0, index).reshape(batch, hidden))
                            .toList(),
                    active,
                    cell % directions == 1,
                    (input, before) -> step(
                            mode,
                            hidden,
                            input,
                            before.get(0).apply(TIMES_TRANSPOSED, stateWeights, biases.get(1)),
                            before));
            finals.add(run.states());
            outputs.add(run.outputs());
            if (outputs.size() == directions) {
                x = builder.concat(List.copyOf(outputs), 2);
                outputs.clear();
            }
        }
        return new Recurrence.Result(
                x,
                IntStream.range(0, states)
                        .mapToObj(i -> builder.stack(
                                finals.stream().map(last -> last.get(i)).toList(), 0))
                        .toList());
    }

    /** Reshapes only if it must, so that a parameter stays a constant. */
    private static Value shaped(Value weights, Object... sizes) {
        Value reshaped = weights.reshape(sizes);
        return reshaped.type().equals(weights.type()) ? weights : reshaped;
    }

    private static Value activeSteps(Value x, Value given) {
        Domain.INDEX.check(given.type(), "the sequence length");
        Value lengths = given.reshape(x.size(1), 1).cast(DType.INT64);
        lengths.ge(0)
                .and(lengths.le(x.size(0)))
                .require("a sequence length is negative or exceeds the number of steps");
        return x.builder().iota(x.size(0)).alignAt(0, 3).lt(lengths);
    }

    private static List<Value> step(Mode mode, int hidden, Value input, Value recurrent, List<Value> before) {
        return switch (mode) {
            case RNN_TANH -> List.of(input.add(recurrent).tanh());
            case RNN_RELU -> List.of(input.add(recurrent).map(UnaryFn.RELU));
            case GRU -> {
                Value gates = input.add(recurrent);
                Value candidate = gate(gates, 0, hidden)
                        .sigmoid()
                        .mul(gate(recurrent, 2, hidden))
                        .add(gate(input, 2, hidden))
                        .tanh();
                yield List.of(before.get(0)
                        .sub(candidate)
                        .mul(gate(gates, 1, hidden).sigmoid())
                        .add(candidate));
            }
            case LSTM -> {
                Value gates = input.add(recurrent);
                Value entering = gate(gates, 0, hidden)
                        .sigmoid()
                        .mul(gate(gates, 2, hidden).tanh());
                Value memory =
                        gate(gates, 1, hidden).sigmoid().mul(before.get(1)).add(entering);
                yield List.of(gate(gates, 3, hidden).sigmoid().mul(memory.tanh()), memory);
            }
        };
    }
}
