package dev.paddock.inference;

import dev.paddock.scheduler.Priority;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** How soon a {@link Session}'s client wants its answer. The timeout can only shorten the server's limit. */
public record Urgency(Priority priority, Optional<Duration> timeout) {
    public static final Urgency USUAL = new Urgency(Priority.NORMAL, Optional.empty());

    /** From the inference protocol's number, in which 0 means none. */
    public static Optional<Duration> timeoutOf(long micros) {
        return micros == 0 ? Optional.empty() : Optional.of(Duration.of(micros, ChronoUnit.MICROS));
    }
}
