package dev.paddock.scheduler;

/** Which of a version's requests goes first. Between versions, it weighs their shares of the device. */
public enum Priority {
    HIGH(1),
    NORMAL(4),
    LOW(16),
    /** Runs only when nothing else waits, and is dropped when something does. */
    SHADOW(16);

    private final int price;

    Priority(int price) {
        this.price = price;
    }

    /** From the inference protocol's number, in which 1 is the highest and 0 means the default. */
    public static Priority ofLevel(long level) {
        return level == 1 ? HIGH : level == 0 || level == 2 ? NORMAL : LOW;
    }

    boolean outranks(Priority other) {
        return compareTo(other) < 0;
    }

    /** What a version's share is charged for this much of the device's time. */
    long charge(long nanos) {
        return nanos * price / NORMAL.price;
    }
}
