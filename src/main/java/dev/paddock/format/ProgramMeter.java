package dev.paddock.format;

import dev.paddock.error.Limit;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Limits;

/** Holds a program to its limits while it is read. */
final class ProgramMeter {
    private final String file;
    private final Limits limits;
    private long operators;

    ProgramMeter(String file, Limits limits) {
        this.file = file;
        this.limits = limits;
    }

    void requireSize(long bytes) {
        if (bytes > limits.of(Limit.PROGRAM_SIZE)) {
            throw exceeded(Limit.PROGRAM_SIZE, "is larger than %s bytes", "Export its large constants as parameters");
        }
    }

    /** The {@code depth} of the top block is 0. */
    void enterBlock(int depth, int operatorCount) {
        if (depth > limits.of(Limit.PROGRAM_DEPTH)) {
            throw tooDeep();
        }
        operators += operatorCount;
        if (operators > limits.of(Limit.PROGRAM_OPERATORS)) {
            throw exceeded(
                    Limit.PROGRAM_OPERATORS, "has more than %s operators", "Export its loops without unrolling them");
        }
    }

    PaddockException tooDeep() {
        return exceeded(
                Limit.PROGRAM_DEPTH,
                "nests more than %s blocks deep",
                "Export it with fewer nested branches and loops");
    }

    private PaddockException exceeded(Limit limit, String clause, String advice) {
        return Limits.exceeded(
                limit, "The program '%s' %s".formatted(file, clause.formatted(limits.of(limit))), advice);
    }
}
