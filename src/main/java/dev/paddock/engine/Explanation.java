package dev.paddock.engine;

import dev.paddock.tensor.Tensor;
import java.util.Optional;

/**
 * What the elements of an input did for a class's score.
 *
 * @param attributions one for each element of the input
 * @param classes the int64 class that was explained for each row of the output, which is its shape less the last axis
 * @param scores the output for those classes
 * @param baselineScores the same at the baseline, if there was one. The attributions add up to the differences
 */
public record Explanation(Tensor attributions, Tensor classes, Tensor scores, Optional<Tensor> baselineScores) {}
