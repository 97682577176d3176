package dev.paddock.ops;

import static dev.paddock.graph.OperandException.require;
import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.Value;
import dev.paddock.program.Block;
import dev.paddock.program.Declared;
import dev.paddock.program.Operation;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Branches, loops and assertions. */
final class ControlLowerings {
    private ControlLowerings() {}

    static void register(Lowerings table) {
        table.addMany("if condition input", ControlLowerings::branch).legacy("conditional_block");
        table.addMany("while condition values", ControlLowerings::loop).legacy();
        table.addMany(
                        "pylayer",
                        op -> define(
                                op,
                                VALUES,
                                op.lowerer().lowerBlock(op.operation().blocks().get(0), List.of())))
                .legacy();
        table.oldMany("recurrent inputs initial_states", ControlLowerings::recurrent)
                .legacy();
        table.addMany(Operation.UNSET, ControlLowerings::unset);
        table.oldAnyType("select_input x mask", ControlLowerings::selectInput).legacy();
        table.oldAnyType("select_output x mask", ControlLowerings::selectOutput).legacy();
        table.oldMany("split_lod_tensor x mask -> out_true out_false", ControlLowerings::splitRows)
                .legacy();
        table.old("merge_lod_tensor x mask in_true in_false", ControlLowerings::mergeRows)
                .legacy("merge_lod_tensor", "merge_lod_tensor_infer");
        table.addAnyType("assert cond data ->", op -> op.input("cond").require("its assertion does not hold"))
                .legacy();
    }

    private static void branch(OpContext op) {
        List<Block> blocks = op.operation().blocks();
        require(blocks.size() == 2, "it has %s blocks, not two", blocks.size());
        Value condition =
                op.dialect().isPir() || op.flag("is_scalar_condition", false) ? op.input(CONDITION) : haveElements(op);
        define(
                op,
                VALUES,
                new Flow(op.builder())
                        .branch(condition, () -> wanted(op, blocks.get(0)), () -> wanted(op, blocks.get(1))));
    }

    private static Value haveElements(OpContext op) {
        return op.inputs("input").stream()
                .map(input -> input.count().gt(0))
                .reduce(op.builder().scalar(DType.BOOL, 1), Value::and);
    }

    /** Lowers one side of a branch, leaving unset the results that nothing reads. */
    private static List<List<Operand>> wanted(OpContext op, Block block) {
        List<Variable> results = op.operation().result(VALUES);
        List<List<Operand>> given = op.lowerer().lowerBlock(block, List.of());
        return only(given, i -> op.lowerer().isRead(results.get(i)));
    }

    private static void loop(OpContext op) {
        Lowerer lowerer = op.lowerer();
        Block body = op.operation().blocks().get(0);
        List<Variable> results = op.operation().result(VALUES);
        IntPredicate carried = i -> lowerer.isRead(results.get(i))
                || lowerer.isRead(body.arguments().get(i));
        List<List<Operand>> initial = only(
                op.operation().operand(VALUES).stream().map(lowerer::valueOf).toList(), carried);
        define(
                op,
                VALUES,
                new Flow(op.builder())
                        .loop(
                                op.input(CONDITION),
                                initial,
                                arguments ->
                                        only(lowerer.lowerBlock(body, arguments), i -> i == 0 || carried.test(i - 1))));
    }

    /** A loop along the first axis. It carries the number of the step, an array for each result, and the states. */
    private static void recurrent(OpContext op) {
        List<Value> sequences = op.inputs("inputs");
        Value length = firstSize(sequences.get(0));
        sequences.forEach(
                sequence -> Sizes.requireEqual(firstSize(sequence), length, "its sequences differ in length"));
        int count = op.operation().result(VALUES).size();
        List<List<Operand>> initial = new ArrayList<>(List.of(plain(length.literal(0))));
        initial.addAll(Collections.nCopies(count, List.of(ArrayLowerings.create(op.builder(), DType.FLOAT32))));
        op.operands("initial_states").forEach(state -> initial.add(List.of(state)));
        List<List<Operand>> last = new Flow(op.builder()).loop(length.gt(0), initial, carried -> {
            Value done = carried.get(0).get(0).value();
            Value time = op.flag("reverse", false) ? length.sub(done).sub(1) : done;
            List<List<Operand>> arguments = new ArrayList<>();
            sequences.forEach(sequence -> arguments.add(plain(sequence.apply(new IndexOps.Gather(0), time))));
            arguments.addAll(carried.subList(1 + count, carried.size()));
            List<List<Operand>> given =
                    op.lowerer().lowerBlock(op.operation().blocks().get(0), arguments);
            List<List<Operand>> next = new ArrayList<>(List.of(plain(done.add(1).lt(length)), plain(done.add(1))));
            for (int i = 0; i < count; i++) {
                next.add(plain(carried.get(1 + i)
                        .get(0)
                        .value()
                        .apply(new ArrayOps.Write(), time, given.get(i).get(0).value())));
            }
            next.addAll(given.subList(count, given.size()));
            return next;
        });
        define(
                op,
                VALUES,
                last.subList(1, 1 + count).stream()
                        .map(steps -> plain(steps.get(0).value().apply(new ArrayOps.Join(0, true))))
                        .toList());
    }

    /** Unlike {@link Value#size}, it needs no rank, as an operator with a block cannot be deferred. */
    private static Value firstSize(Value x) {
        return x.shape().at(0, 0);
    }

    private static List<Operand> plain(Value value) {
        return List.of(Operand.of(value));
    }

    /** Paddle 1's IfElse sends each row to one of two blocks. */
    private static void splitRows(OpContext op) {
        Value mask = rowMask(op);
        op.result("out_true", op.input("x").gather(0, mask.apply(new IndexOps.NonZero())));
        op.result("out_false", op.input("x").gather(0, mask.not().apply(new IndexOps.NonZero())));
    }

    /** A block that got no rows has not run, so its result is unset. */
    private static Value mergeRows(OpContext op) {
        Value mask = rowMask(op);
        Value chosen = mask.apply(new IndexOps.NonZero());
        Value others = mask.not().apply(new IndexOps.NonZero());
        Builder builder = op.builder();
        Supplier<List<Value>> mixed = () -> {
            Value rows = builder.concat(List.of(op.input("in_true"), op.input("in_false")), 0);
            return List.of(rows.apply(
                    new IndexOps.Scatter(0, IndexOps.Combine.REPLACE), builder.vector(chosen, others), rows));
        };
        return builder.branch(
                        others.size(0).eq(0),
                        () -> List.of(op.input("in_true")),
                        () -> builder.branch(chosen.size(0).eq(0), () -> List.of(op.input("in_false")), mixed))
                .get(0);
    }

    private static Value rowMask(OpContext op) {
        if (!op.operand("x").lod().isEmpty()) {
            throw op.unsupported("on sequences");
        }
        Value mask = op.input("mask").flatten();
        Sizes.requireEqual(mask.size(0), op.input("x").size(0), "the mask does not have one element for each row");
        return mask;
    }

    private static List<List<Operand>> only(List<List<Operand>> variables, IntPredicate kept) {
        return IntStream.range(0, variables.size())
                .mapToObj(i -> kept.test(i) ? variables.get(i) : List.<Operand>of())
                .toList();
    }

    private static void unset(OpContext op) {
        define(
                op,
                VALUES,
                op.operation().result(VALUES).stream()
                        .map(variable -> variable.type() instanceof Declared.TensorArray array
                                ? List.of(ArrayLowerings.create(op.builder(), array.dtype()))
                                : List.<Operand>of())
                        .toList());
    }

    private static void selectInput(OpContext op) {
        List<List<Operand>> choices =
                op.operation().operand("X").stream().map(op.lowerer()::valueOf).toList();
        define(op, "Out", select(mask(op, choices.size()), choices, 0, choices.size()));
    }

    private static List<List<Operand>> select(Value mask, List<List<Operand>> choices, int from, int to) {
        int middle = (from + to) / 2;
        return to - from == 1
                ? List.of(choices.get(from))
                : new Flow(mask.builder())
                        .branch(
                                mask.lt(middle),
                                () -> select(mask, choices, from, middle),
                                () -> select(mask, choices, middle, to));
    }

    /** A right program reads only the result that the mask chose, so all may be set. */
    private static void selectOutput(OpContext op) {
        int count = op.operation().result("Out").size();
        mask(op, count);
        define(op, "Out", Collections.nCopies(count, op.operands("x")));
    }

    private static Value mask(OpContext op, int choices) {
        require(choices > 0, "it has nothing to choose from");
        Value mask = op.input("mask").cast(DType.INT64);
        Indices.checkFromFront(mask, mask.literal(choices));
        return mask;
    }

    private static void define(OpContext op, String slot, List<List<Operand>> values) {
        List<Variable> variables = op.operation().result(slot);
        require(
                variables.size() == values.size(),
                "it has %s results where the file lists %s",
                values.size(),
                variables.size());
        for (int i = 0; i < values.size(); i++) {
            op.lowerer().define(variables.get(i), values.get(i));
        }
        op.markDefined();
    }
}
