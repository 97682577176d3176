package dev.paddock.passes;

import dev.paddock.program.Origin;
import org.jspecify.annotations.Nullable;

/** Ends a proof that rows are independent. Its message is a clause, whose subject is an operator. */
final class Entangled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable Origin origin;

    private Entangled(String clause, @Nullable Origin origin) {
        super(clause, null, false, false);
        this.origin = origin;
    }

    static Entangled because(String clause) {
        return new Entangled(clause, null);
    }

    static void unless(boolean proved, String clause) {
        if (!proved) {
            throw because(clause);
        }
    }

    /** The innermost operator is the one to blame. */
    Entangled at(Origin place) {
        return origin == null ? new Entangled(String.valueOf(getMessage()), place) : this;
    }

    String sentence() {
        return "The operator " + origin + " " + getMessage() + ".";
    }
}
