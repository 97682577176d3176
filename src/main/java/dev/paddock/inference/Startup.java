package dev.paddock.inference;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The work between listening and being ready: loading what is stored, importing what is new, warming the engine. */
public final class Startup {
    private final CompletableFuture<Void> finished;

    /** Starts at once, on a thread of its own, so that liveness probes are answered meanwhile. */
    public Startup(ModelRegistry registry, Optional<Path> modelsFolder, CompletableFuture<Void> engineWarm) {
        Runnable load = () -> {
            registry.loadStored();
            modelsFolder.ifPresent(new FolderImporter(registry)::importAll);
        };
        this.finished = CompletableFuture.allOf(engineWarm, inBackground("paddock-startup", load));
    }

    /** Runs a task on a thread that does not keep a stopping server alive. */
    public static CompletableFuture<Void> inBackground(String threadName, Runnable task) {
        return CompletableFuture.runAsync(task, runnable -> {
            Thread thread = new Thread(runnable, threadName);
            thread.setDaemon(true);
            thread.start();
        });
    }

    /** A version that failed to load does not hold this back. */
    public boolean isFinished() {
        return finished.isDone() && !finished.isCompletedExceptionally();
    }

    public void await() {
        finished.join();
    }
}
