package dev.paddock.graph;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Thrown on asking for a rank, size or value that only a run will tell. The lowering of that operator is then put off
 * until the run, so lowerings may be written as if everything were known.
 */
public final class NotStatic extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** What was asked for. */
    public enum Fact {
        RANK,
        SIZE,
        VALUE
    }

    private final Fact fact;
    private final transient @Nullable Value value;

    private NotStatic(Fact fact, @Nullable Value value) {
        super("A " + fact + " is not known before the run.", null, false, false);
        this.fact = fact;
        this.value = value;
    }

    public static NotStatic rank() {
        return new NotStatic(Fact.RANK, null);
    }

    public static NotStatic size() {
        return new NotStatic(Fact.SIZE, null);
    }

    public static NotStatic valueOf(Value value) {
        return new NotStatic(Fact.VALUE, value);
    }

    public Fact fact() {
        return fact;
    }

    /** The value whose elements were asked for. */
    public Optional<Value> value() {
        return Optional.ofNullable(value);
    }
}
