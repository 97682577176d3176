package dev.paddock.inference;

import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Priority;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A decoded request, whatever carried it. */
public interface InferRequest {
    Map<String, Tensor> inputs();

    /** Empty means all of them. */
    List<String> outputNames();

    /** It can shorten the server's own limit, but not lengthen it. */
    Optional<Duration> timeout();

    default Priority priority() {
        return Priority.NORMAL;
    }

    /** Lets the transport say that the client has gone. */
    default Cancellation cancellation() {
        return new Cancellation();
    }
}
