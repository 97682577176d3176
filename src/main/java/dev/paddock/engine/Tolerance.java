package dev.paddock.engine;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;

/**
 * When two floats count as the same, by the rule of Paddle's {@code isclose}.
 *
 * @param equalNan whether NaN is close to NaN
 */
public record Tolerance(double relative, double absolute, boolean equalNan) {
    /** Paddle's defaults. */
    public static final Tolerance DEFAULT = new Tolerance(1e-5, 1e-8, false);

    /** Paddle's allowance for rounding in the bound itself. */
    private static final double SLACK = 1e-15;

    public Tolerance {
        if (!(Double.isFinite(relative) && Double.isFinite(absolute) && relative >= 0 && absolute >= 0)) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The tolerances cannot be %s (relative) and %s (absolute).".formatted(relative, absolute),
                    "Give finite numbers that are not negative.");
        }
    }

    /** An infinity is close only to itself. By Paddle's formula, every number is close to an infinite reference. */
    public boolean isClose(double value, double reference) {
        if (Double.isNaN(value) || Double.isNaN(reference)) {
            return equalNan && Double.isNaN(value) && Double.isNaN(reference);
        }
        if (Double.isInfinite(value) || Double.isInfinite(reference)) {
            return value == reference;
        }
        return Math.abs(value - reference) - (absolute + relative * Math.abs(reference)) <= SLACK;
    }
}
