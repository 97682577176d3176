package dev.paddock.graph;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Origin;
import java.util.Arrays;

/** An operator cannot take what it was given. Whoever knows the operator's origin turns this into a coded error. */
public final class OperandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The message is a clause without a full stop, in which each {@code %s} stands for the next fact. */
    public OperandException(String message, Object... facts) {
        super(fill(message, facts));
    }

    public static void require(boolean holds, String message, Object... facts) {
        if (!holds) {
            throw new OperandException(message, facts);
        }
    }

    public PaddockException at(Origin origin) {
        return at(origin, "");
    }

    /** {@code more} is empty, or a space and a further sentence. */
    public PaddockException at(Origin origin, String more) {
        return new PaddockException(
                ErrorCode.BAD_OPERAND,
                "Operator " + origin + " cannot run: " + getMessage() + "." + more,
                "Give the model inputs of the types, shapes and ranges that it was made for.",
                this);
    }

    /** Replaces each {@code %s} by the next fact; any other percent sign is plain text. */
    public static String fill(String message, Object... facts) {
        StringBuilder text = new StringBuilder();
        int from = 0;
        for (Object fact : facts) {
            int at = message.indexOf("%s", from);
            if (at < 0) {
                break;
            }
            text.append(message, from, at).append(fact instanceof int[] ints ? Arrays.toString(ints) : fact);
            from = at + 2;
        }
        return text.append(message, from, message.length()).toString();
    }
}
