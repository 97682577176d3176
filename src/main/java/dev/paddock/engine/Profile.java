package dev.paddock.engine;

import java.time.Duration;
import java.util.List;

/**
 * Where the time of one run went.
 *
 * @param total the whole run, which also takes in copying the outputs
 * @param entries dearest first. An operator that was folded away, or fused into another, has none of its own
 */
public record Profile(Duration total, List<Entry> entries) {
    /**
     * The time charged to one operator. A branch or loop is not charged for the operators inside it.
     *
     * @param fusedWith other operators that did some or all of their work within this time
     * @param steps how many of the engine's steps ran for it, over all passes of any loop around it
     */
    public record Entry(SavedOperator operator, List<SavedOperator> fusedWith, long steps, Duration time) {}
}
