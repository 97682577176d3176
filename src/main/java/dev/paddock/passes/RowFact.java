package dev.paddock.passes;

import dev.paddock.graph.Dim;
import dev.paddock.graph.Type;

/**
 * How a value in a merged run relates to that value in each request's own run. Its type is that of the merged run, in
 * which a size that grows with the batch is a multiple of one of the {@link Counts}.
 */
public sealed interface RowFact {
    Type type();

    /** The same in every run. */
    record Shared(Type type) implements RowFact {}

    /** A short list of integers, each of which is either the same in every run or a multiple of a count. */
    record Sizes(Type type) implements RowFact {}

    /**
     * The requests' values, joined along an axis. Of a value with no known rank, that axis is the first.
     *
     * @param size that of the axis
     * @param laps how many times the axis passes through all the requests, as when [steps, batch] is flattened
     */
    record Rows(Type type, int axis, Dim size, Dim laps) implements RowFact {}

    /** The requests' offsets, chained: they divide {@code target} items into {@code count} sequences. */
    record Offsets(Type type, Dim count, Dim target) implements RowFact {}

    /**
     * The requests' vectors of places among {@code target} items, joined, and each raised by the items before its own.
     *
     * @param inside whether each place is sure to be that of one of the request's own items
     */
    record Places(Type type, Dim size, Dim target, boolean inside) implements RowFact {}
}
