package dev.paddock.ops;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Branches and loops over variables, each of which is a list of operands that is empty while it is unset. Code whose
 * shapes cannot fit refuses only the runs that reach it.
 */
final class Flow {
    private final Builder builder;

    Flow(Builder builder) {
        this.builder = builder;
    }

    /** One side of a branch as it was lowered, or the reason why no run can get through it. */
    private record Side(
            Builder.Draft draft,
            List<List<Operand>> results,
            @Nullable PaddockException fault) {}

    List<List<Operand>> branch(
            Value condition, Supplier<List<List<Operand>>> ifTrue, Supplier<List<List<Operand>>> ifFalse) {
        if (isDecided(condition)) {
            return holds(condition) ? ifTrue.get() : ifFalse.get();
        }
        Side yes = side(ifTrue);
        Side no = side(ifFalse);
        if (yes.fault() != null && no.fault() != null) {
            throw yes.fault();
        }
        List<List<Operand>> model = yes.fault() != null
                ? no.results()
                : no.fault() != null ? yes.results() : merged(yes.results(), no.results(), false);
        return assemble(model, builder.branch(condition, finish(yes, model), finish(no, model)));
    }

    private Side side(Supplier<List<List<Operand>>> lowering) {
        Builder.Draft draft = builder.draft();
        try {
            return new Side(draft, draft.build(lowering), null);
        } catch (PaddockException fault) {
            return new Side(builder.draft(), List.of(), unlessPermanent(fault));
        }
    }

    private Builder.Body finish(Side side, List<List<Operand>> model) {
        return side.draft().finish(() -> {
            if (side.fault() == null) {
                return flatten(model, side.results());
            }
            builder.scalar(DType.BOOL, 0).require(complaint(side.fault()));
            return flatten(model, Collections.nCopies(model.size(), List.of()));
        });
    }

    /** {@code step} maps the carried variables to the next condition followed by the next variables. */
    List<List<Operand>> loop(Value condition, List<List<Operand>> initial, UnaryOperator<List<List<Operand>>> step) {
        if (isDecided(condition) && !holds(condition)) {
            return initial;
        }
        List<List<Operand>> model = initial;
        while (true) {
            List<List<Operand>> assumed = model;
            try {
                return assemble(
                        assumed,
                        builder.loop(condition, flatten(assumed, initial), carried -> pass(assumed, carried, step)));
            } catch (Outgrown outgrown) {
                model = outgrown.model;
            } catch (PaddockException fault) {
                String complaint = complaint(unlessPermanent(fault));
                if (isDecided(condition)) {
                    throw fault;
                }
                condition.cast(DType.BOOL).not().require(complaint);
                return initial;
            }
        }
    }

    private List<Value> pass(List<List<Operand>> model, List<Value> carried, UnaryOperator<List<List<Operand>>> step) {
        List<List<Operand>> results = step.apply(assemble(model, carried));
        OperandException.require(!results.isEmpty() && results.get(0).size() == 1, "its body gives no condition");
        List<List<Operand>> next = results.subList(1, results.size());
        List<List<Operand>> needed = merged(model, next, true);
        if (!sameParts(model, needed)) {
            throw new Outgrown(needed);
        }
        List<Value> values = new ArrayList<>(List.of(results.get(0).get(0).value()));
        values.addAll(flatten(model, next));
        return values;
    }

    /** A pass gave a variable more parts than the loop carries, so the loop must be built again. */
    private static final class Outgrown extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final transient List<List<Operand>> model;

        Outgrown(List<List<Operand>> model) {
            super(null, null, false, false);
            this.model = model;
        }
    }

    private static boolean isDecided(Value condition) {
        return condition.isConstant() && condition.type().elementCount().is(1);
    }

    private static boolean holds(Value condition) {
        return condition.constant().getDouble(0) != 0;
    }

    /** Only a fault of the operands may wait for a run that meets it. */
    private static PaddockException unlessPermanent(PaddockException fault) {
        if (fault.code() != ErrorCode.BAD_OPERAND) {
            throw fault;
        }
        return fault;
    }

    private static String complaint(PaddockException fault) {
        return "within it, "
                + fault.detail().replaceFirst("^Operator", "operator").replaceFirst("\\.$", "");
    }

    /** Whether two lists of variables, of which the second has all that the first has, need the same graph values. */
    private static boolean sameParts(List<List<Operand>> first, List<List<Operand>> second) {
        List<Operand> few = first.stream().flatMap(List::stream).toList();
        List<Operand> many = second.stream().flatMap(List::stream).toList();
        return few.size() == many.size()
                && IntStream.range(0, few.size())
                        .allMatch(i ->
                                Parts.of(few.get(i)).equals(Parts.of(many.get(i))) && !clash(few.get(i), many.get(i)));
    }

    private static boolean clash(Operand first, Operand second) {
        Type a = first.value().type();
        Type b = second.value().type();
        return a.isArray() != b.isArray() || (!a.isArray() && a.dtype() != b.dtype());
    }

    /** Variables with all the parts that either side has. Only the types of their values matter. */
    private List<List<Operand>> merged(List<List<Operand>> first, List<List<Operand>> second, boolean loop) {
        OperandException.require(first.size() == second.size(), "its blocks give different numbers of results");
        return builder.draft()
                .build(() -> IntStream.range(0, first.size())
                        .mapToObj(i -> mergedVariable(first.get(i), second.get(i), loop))
                        .toList());
    }

    private static List<Operand> mergedVariable(List<Operand> first, List<Operand> second, boolean loop) {
        if (first.isEmpty() || second.isEmpty()) {
            return first.isEmpty() ? second : first;
        }
        OperandException.require(
                first.size() == second.size(), "a list has either %s or %s tensors", first.size(), second.size());
        return IntStream.range(0, first.size())
                .mapToObj(i -> mergedOperand(first.get(i), second.get(i), loop))
                .toList();
    }

    /**
     * A variable has one element type here, but may change it in Paddle: a Python number, or the number that stands for
     * "not yet set", is replaced by a tensor of any type. The type of what replaces it prevails.
     */
    private static Operand mergedOperand(Operand first, Operand second, boolean loop) {
        if (!clash(first, second)) {
            return Parts.of(first).union(Parts.of(second)).fit(first);
        }
        int firstLikeness = likenessToPlaceholder(first.value());
        int secondLikeness = loop ? 0 : likenessToPlaceholder(second.value());
        OperandException.require(
                firstLikeness != secondLikeness, "a value is either %s or %s", first.value(), second.value());
        return firstLikeness > secondLikeness ? second : first;
    }

    private static int likenessToPlaceholder(Value value) {
        boolean single = value.type().elementCount().is(1);
        return !single ? 0 : (value.isConstant() ? 4 : 1) + (value.dtype().isFloat() ? value.rank() == 1 ? 2 : 1 : 0);
    }

    /** The graph values of the variables, one for each of the model's. */
    private List<Value> flatten(List<List<Operand>> model, List<List<Operand>> variables) {
        List<Value> values = new ArrayList<>();
        for (int i = 0; i < model.size(); i++) {
            for (int member = 0; member < model.get(i).size(); member++) {
                Operand like = model.get(i).get(member);
                values.addAll((variables.get(i).isEmpty()
                                ? like.map(this::absent)
                                : fit(variables.get(i).get(member), like))
                        .parts());
            }
        }
        return values;
    }

    /** A number of another type is converted if that is exact, and is otherwise as good as unset. */
    private Operand fit(Operand operand, Operand like) {
        if (!clash(operand, like)) {
            return Parts.of(like).fit(operand);
        }
        Value number = operand.value();
        boolean exact = number.isConstant()
                && !like.value().type().isArray()
                && !operand.isComplex()
                && !like.isComplex()
                && holds(number.cast(like.value().dtype()).cast(number.dtype()).eq(number));
        return exact ? Parts.of(like).fit(Operand.of(number.cast(like.value().dtype()))) : like.map(this::absent);
    }

    private Value absent(Value like) {
        return builder.apply(
                like.type().isArray()
                        ? new ArrayOps.Create(like.dtype())
                        : new ControlOps.Absent(like.type().withoutContents()));
    }

    private static List<List<Operand>> assemble(List<List<Operand>> model, List<Value> values) {
        Iterator<Value> next = values.iterator();
        return model.stream()
                .map(variable -> variable.stream()
                        .map(like -> like.map(part -> next.next()))
                        .toList())
                .toList();
    }
}
