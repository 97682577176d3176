package dev.paddock.program;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.error.PaddockException;
import java.util.Arrays;

/** A value for each {@link Limit}. Immutable. */
public final class Limits {
    public static final Limits DEFAULT =
            new Limits(Arrays.stream(Limit.values()).mapToLong(Limit::byDefault).toArray());

    private final long[] values;

    private Limits(long[] values) {
        this.values = values;
    }

    @SuppressWarnings("EnumOrdinal")
    public Limits with(Limit limit, long value) {
        if (value < 1 || value > limit.ceiling()) {
            throw new IllegalArgumentException(
                    limit + " must be " + (value < 1 ? "above 0" : "at most " + limit.ceiling()));
        }
        long[] changed = values.clone();
        changed[limit.ordinal()] = value;
        return new Limits(changed);
    }

    @SuppressWarnings("EnumOrdinal")
    public long of(Limit limit) {
        return values[limit.ordinal()];
    }

    /** {@code role} is what the tensor is to the model, such as "Input". */
    public void requireTensor(String role, String name, long bytes) {
        if (bytes > of(Limit.TENSOR_SIZE)) {
            throw exceeded(
                    Limit.TENSOR_SIZE,
                    "%s '%s' takes %s bytes, and a tensor may take %s"
                            .formatted(role, name, bytes, of(Limit.TENSOR_SIZE)),
                    "Split it");
        }
    }

    /** Both {@code detail} and {@code advice} are sentences less their full stops. */
    public static PaddockException exceeded(Limit limit, String detail, String advice) {
        return new PaddockException(ErrorCode.TOO_LARGE, detail + ".", "%s, or raise %s.".formatted(advice, limit));
    }
}
