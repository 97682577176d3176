package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The work between listening and being ready: loading what is stored, importing what is new, warming the engine. */
public final class Startup {
    private final ModelRegistry registry;
    private final Optional<Path> modelsFolder;
    private volatile CompletableFuture<Void> finished;

    /** Held through an import, so that two of the same content cannot both find it new. */
    private final Object importing = new Object();

    public Startup(ModelRegistry registry, Optional<Path> modelsFolder, CompletableFuture<Void> engineWarm) {
        this(registry, modelsFolder, Optional.empty(), engineWarm);
    }

    /**
     * Starts at once, on a thread of its own, so that liveness probes are answered meanwhile.
     *
     * @param modelName for a folder that is itself one model
     */
    public Startup(
            ModelRegistry registry,
            Optional<Path> modelsFolder,
            Optional<String> modelName,
            CompletableFuture<Void> engineWarm) {
        this.registry = registry;
        this.modelsFolder = modelsFolder;
        Runnable load = () -> {
            registry.loadStored();
            synchronized (importing) {
                modelsFolder.ifPresent(folder -> new FolderImporter(registry).importAll(folder, modelName));
            }
            modelName.ifPresent(name -> requireServed(registry, name));
        };
        this.finished = CompletableFuture.allOf(engineWarm, inBackground("paddock-startup", load));
    }

    /** Adds a step that follows the others, and that readiness waits for. To be called before the server listens. */
    public synchronized void endWith(String threadName, Runnable step) {
        finished = finished.thenCompose(done -> inBackground(threadName, step));
    }

    /** Imports what is new in one entry of the models' folder. False if there is no such entry. */
    public boolean importModel(String name) throws IOException {
        synchronized (importing) {
            return modelsFolder.isPresent() && new FolderImporter(registry).importNamed(modelsFolder.get(), name);
        }
    }

    /** A server that is there for one model must not take its traffic without it. */
    private static void requireServed(ModelRegistry registry, String name) {
        if (registry.models().stream().noneMatch(model -> model.name().equals(name))) {
            throw new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "paddock.model-name is '%s', but no such model could be imported.".formatted(name),
                    "See the log above, and check the folder that paddock.models names.");
        }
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
