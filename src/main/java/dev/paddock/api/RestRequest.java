package dev.paddock.api;

import dev.paddock.inference.InferRequest;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An inference request, with what it says of the form of its reply.
 *
 * @param binaryByOutput the outputs that chose a form for themselves
 */
record RestRequest(
        Optional<String> id,
        Map<String, Tensor> inputs,
        List<String> outputNames,
        Optional<Duration> timeout,
        boolean binaryByDefault,
        Map<String, Boolean> binaryByOutput)
        implements InferRequest {
    boolean wantsBinary(String output) {
        return binaryByOutput.getOrDefault(output, binaryByDefault);
    }
}
