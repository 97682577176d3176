package dev.paddock.engine;

import java.util.List;

/**
 * What one pass did to the operators of the user's file.
 *
 * @param name {@code freezing}, {@code pruning}, {@code folding}, then the device's own, which may change
 * @param operatorsLeft the size of the graph afterwards, nested blocks included: in Paddle's operators up to pruning,
 *     and then in the engine's
 * @param removed those that no longer have a step of their own: dropped, computed at load, or merged into another
 * @param changed those that freezing switched to evaluation
 */
public record PassEffect(String name, int operatorsLeft, List<SavedOperator> removed, List<SavedOperator> changed) {}
