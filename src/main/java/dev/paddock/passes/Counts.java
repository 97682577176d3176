package dev.paddock.passes;

import dev.paddock.graph.Dim;
import dev.paddock.graph.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The symbols for what adds up when requests are merged: items, sequences, and the rows of sequences. Each is at least 1
 * in every request. Every other symbol has one value for all requests in a batch.
 */
final class Counts {
    private final List<Dim> symbols;
    /** Each sequence input brings a count, so a wide model has thousands. */
    private final Map<Dim, Integer> indices = new HashMap<>();

    Counts(List<Dim> symbols) {
        this.symbols = List.copyOf(symbols);
        symbols.forEach(symbol -> indices.put(symbol, indices.size()));
    }

    boolean isCount(Dim dim) {
        return indices.containsKey(dim);
    }

    /** Whether the one is provably a whole multiple of the other. */
    static boolean divides(Dim divisor, Dim dim) {
        return !dim.is(0) && dim.dividedBy(divisor).times(divisor).equals(dim);
    }

    /** The number of the count that a size is a multiple of, or -1. */
    int indexOf(Dim dim) {
        return dim.isKnown()
                ? -1
                : dim.symbols().stream()
                        .filter(indices::containsKey)
                        .mapToInt(indices::get)
                        .min()
                        .orElse(-1);
    }

    boolean grows(Dim dim) {
        return indexOf(dim) >= 0;
    }

    /** Whether a merged run's size is the sum of the requests' own. The square of a count is not. */
    boolean addsUp(Dim dim) {
        int index = indexOf(dim);
        return index >= 0 && dim.isSize() && !grows(dim.dividedBy(symbols.get(index)));
    }

    /** The one axis that grows, or -1 if none does. */
    int growingAxis(List<Dim> dims) {
        int found = -1;
        for (int axis = 0; axis < dims.size(); axis++) {
            if (grows(dims.get(axis))) {
                Entangled.unless(found < 0 && addsUp(dims.get(axis)), "pairs rows with other rows");
                found = axis;
            }
        }
        return found;
    }

    /** The fact of a list of integers that has been computed from sizes. */
    RowFact listOf(Type type) {
        List<Dim> contents = type.contents();
        if (contents == null || type.isArray()) {
            throw Entangled.because(SizeRules.LEAK);
        }
        Entangled.unless(contents.stream().allMatch(dim -> !grows(dim) || addsUp(dim)), SizeRules.LEAK);
        return contents.stream().anyMatch(this::grows) ? new RowFact.Sizes(type) : new RowFact.Shared(type);
    }
}
