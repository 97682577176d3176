package dev.paddock.passes;

import dev.paddock.graph.Dim;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Paddle operator that by its definition treats each sequence by itself. Its lowering may look across the batch, as to
 * find the longest sequence, so {@link RowProof} checks its operands and takes the rest on trust.
 *
 * @param rows the operand that {@code offsets} divides
 * @param states operands with a row for each sequence
 * @param weights all other operands
 * @param results those with a row for each of {@code rows}
 */
public record PerSequence(
        Origin origin, Value rows, Value offsets, List<Value> states, List<Value> weights, List<Value> results) {
    /** The size of the results' first axis, if the operands are laid out as the operator needs. */
    Optional<Dim> rowCount(Map<Value, RowFact> facts) {
        return facts.get(offsets) instanceof RowFact.Offsets divider
                        && SequenceRules.hasRows(facts.get(rows), divider.target())
                        && states.stream().allMatch(state -> SequenceRules.hasRows(facts.get(state), divider.count()))
                        && weights.stream()
                                .allMatch(weight -> weight.isConstant() || facts.get(weight) instanceof RowFact.Shared)
                ? Optional.of(divider.target())
                : Optional.empty();
    }
}
