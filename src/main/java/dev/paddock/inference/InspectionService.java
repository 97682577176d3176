package dev.paddock.inference;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Inspector;
import dev.paddock.engine.Overview;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.ModelRepository;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Looks inside versions and uploads. Few do so at once, since it takes time and memory from the models that serve. */
public final class InspectionService {
    private static final int AT_ONCE = 2;

    private final ModelRegistry registry;
    private final ModelRepository repository;
    private final Engine engine;
    private final Duration patience;
    private final Semaphore turns = new Semaphore(AT_ONCE, true);

    /** {@code patience} bounds the wait for a turn. */
    public InspectionService(ModelRegistry registry, ModelRepository repository, Engine engine, Duration patience) {
        this.registry = registry;
        this.repository = repository;
        this.engine = engine;
        this.patience = patience;
    }

    /** The files are gone again when this returns. */
    public Overview overview(Upload upload) throws IOException {
        try (FileClaim files = repository.newClaim()) {
            Settings settings = upload.receive(files);
            return inTurn(() -> {
                try (Inspector inspector = engine.inspect(files.modelFiles(), settings)) {
                    return inspector.overview();
                }
            });
        }
    }

    /** Asks a question of a version, which is kept open meanwhile even if it is deleted. */
    public <T> T ask(String model, String version, Function<Inspector, T> question) {
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            Inspector inspector = inspectorOf(lease);
            return inTurn(() -> question.apply(inspector));
        }
    }

    /** It takes no turn, which a slow reader would hold for long. */
    public void writeParameter(String model, String version, String name, OutputStream out) throws IOException {
        try (ServedVersion.Lease lease = registry.lease(model, version)) {
            inspectorOf(lease).writeParameter(name, out);
        }
    }

    private static Inspector inspectorOf(ServedVersion.Lease lease) {
        return lease.version().requireReady().loaded().model().inspector();
    }

    private <T> T inTurn(Supplier<T> work) {
        try {
            if (!turns.tryAcquire(patience.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new PaddockException(
                        ErrorCode.OVERLOADED, "The server is busy looking inside other models.", "Try again shortly.");
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw new PaddockException(
                    ErrorCode.UNAVAILABLE, "The server is stopping.", "Try again once it is back.", stopping);
        }
        try {
            return work.get();
        } catch (OutOfMemoryError exhausted) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "There is not enough free memory to look inside the model.",
                    "Give Paddock more memory.",
                    exhausted);
        } finally {
            turns.release();
        }
    }
}
