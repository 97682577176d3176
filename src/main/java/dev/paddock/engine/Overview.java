package dev.paddock.engine;

import java.util.List;

/**
 * What some files hold.
 *
 * @param format as {@link Model#format} gives it
 * @param feeds the graph's inputs, less the optimiser's state in a checkpoint
 * @param likelyOutputs guesses for a program that fetches nothing, such as a training checkpoint; the best is first
 * @param missingOperators those that the outputs need and Paddock lacks; with no outputs, all that it lacks
 * @param graph the program as saved, with every value; its outputs are the fetches
 */
public record Overview(
        String format,
        List<ProgramGraph.Port> feeds,
        List<String> likelyOutputs,
        List<String> missingOperators,
        ProgramGraph graph) {
    public Overview {
        feeds = List.copyOf(feeds);
        likelyOutputs = List.copyOf(likelyOutputs);
        missingOperators = List.copyOf(missingOperators);
    }
}
