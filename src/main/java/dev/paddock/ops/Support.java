package dev.paddock.ops;

import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;

/** Says which operators have a lowering, without lowering any. */
public final class Support {
    private Support() {}

    public static boolean has(Dialect dialect, Operation operation) {
        return Lowerings.TABLE.find(dialect, operation.name()).isPresent();
    }
}
