package dev.paddock.autodiff;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.program.Origin;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The table of gradient rules. An operator that gives no floats needs none. */
final class Rules {
    /** Hands the cotangents of a step's results back to its operands. */
    interface Rule<O extends Op> {
        void apply(O op, Step step);
    }

    static final Rules TABLE = new Rules();

    private final Map<Object, Rule<Op>> rules = new HashMap<>();

    private Rules() {
        UnaryRules.register(this);
        BinaryRules.register(this);
        ShapeRules.register(this);
        IndexRules.register(this);
        ReduceRules.register(this);
        LinearRules.register(this);
        ImageRules.register(this);
        AlgebraRules.register(this);
        SequenceRules.register(this);
        ArrayRules.register(this);
        ControlRules.register(this);
    }

    <O extends Op> void add(Class<O> type, Rule<O> rule) {
        add(type, type, rule);
    }

    /** A rule for one of the functions that an operator stands for. */
    <O extends Op> void add(Class<O> type, Object key, Rule<O> rule) {
        rules.put(key, (op, step) -> rule.apply(type.cast(op), step));
    }

    Optional<Rule<Op>> find(Op op) {
        return Optional.ofNullable(rules.get(keyOf(op)));
    }

    Set<Object> keys() {
        return Set.copyOf(rules.keySet());
    }

    static Object keyOf(Op op) {
        if (op instanceof ElementOps.Unary unary) {
            return unary.fn();
        } else if (op instanceof ElementOps.Binary binary) {
            return binary.fn();
        } else if (op instanceof ReduceOps.Reduce reduce) {
            return reduce.reduction();
        } else if (op instanceof ReduceOps.Scan scan) {
            return scan.running();
        }
        return op.getClass();
    }

    static PaddockException noGradient(Origin origin, String circumstance) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_OPERATOR,
                "Operator " + origin + " has no gradient" + circumstance + ".",
                "Give cotangents only for outputs that do not pass through it, or cut it off with the 'inputs' and 'outputs' settings.");
    }
}
