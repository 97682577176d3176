package dev.paddock.inference;

import dev.paddock.repository.ModelRepository;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chores in the background: keeping routed versions' files on this disk, and collecting the files of deleted ones. */
public final class Upkeep implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeep.class);
    private static final long CACHE_SECONDS = 5;
    private static final long COLLECT_SECONDS = 60;

    /** A cache keeps the files of a version that is neither routed nor in memory for this long after its last use. */
    private static final Duration CACHE_LIFE = Duration.ofHours(1);

    /** Two threads, so that a long download holds up no collection. */
    private final ScheduledExecutorService chores =
            Executors.newScheduledThreadPool(2, Residency.daemons("paddock-upkeep"));

    public Upkeep(ModelRepository repository, ModelRegistry registry) {
        every(CACHE_SECONDS, "cache the files of routed versions", repository, () -> registry.tendFiles(CACHE_LIFE));
        long seconds = Math.max(1, Math.min(COLLECT_SECONDS, repository.grace().toSeconds()));
        every(seconds, "collect unused files", repository, () -> {
            int deleted = repository.collect();
            if (deleted > 0) {
                LOG.info("Deleted {} stored files that no version has", deleted);
            }
        });
    }

    /** No interrupt: it would close H2's file. */
    @Override
    public void close() {
        chores.shutdown();
    }

    private void every(long seconds, String what, ModelRepository repository, Runnable chore) {
        AtomicBoolean failing = new AtomicBoolean();
        Runnable safely = () -> {
            try {
                chore.run();
                failing.set(false);
            } catch (RuntimeException | OutOfMemoryError failure) {
                if (!failing.getAndSet(true) && !chores.isShutdown()) {
                    LOG.warn("Cannot {} for now: {}", what, Printable.line(repository.reasonOf(failure)));
                }
            }
        };
        var unused = chores.scheduleWithFixedDelay(safely, seconds, seconds, TimeUnit.SECONDS);
    }
}
