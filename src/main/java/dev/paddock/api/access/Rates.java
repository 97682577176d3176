package dev.paddock.api.access;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Holds each caller to its rate. One that has been quiet may send a second's worth at once. */
final class Rates {
    private static final long SECOND = 1_000_000_000;

    private final LongSupplier nanos;

    /** For each caller, the time until which its requests so far have used up its rate. */
    private final Cache<String, AtomicLong> spentUntil =
            Caffeine.newBuilder().maximumSize(100_000).build();

    Rates(LongSupplier nanos) {
        this.nanos = nanos;
    }

    void count(Caller caller) {
        if (caller.requestsPerSecond() == 0) {
            return;
        }
        long now = nanos.getAsLong();
        long cost = SECOND / caller.requestsPerSecond();
        AtomicLong spent = spentUntil.get(caller.name(), name -> new AtomicLong(now));
        long before;
        long ahead;
        do {
            before = spent.get();
            ahead = Math.max(before - now, 0) + cost;
            // Another thread may have read the clock later than this one.
            if (ahead > SECOND && before + cost - nanos.getAsLong() > SECOND) {
                throw new PaddockException(
                        ErrorCode.OVERLOADED,
                        "This key is past its limit of %s requests a second.".formatted(caller.requestsPerSecond()),
                        "Send them more slowly, or ask an admin for a key with a higher limit.");
            }
        } while (!spent.compareAndSet(before, now + ahead));
    }
}
