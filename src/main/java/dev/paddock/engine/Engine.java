package dev.paddock.engine;

import java.nio.file.Path;
import java.util.List;

/** Loads saved Paddle models, and owns the threads and the memory budget that their runs share. */
public final class Engine implements AutoCloseable {
    private final int threads;

    private Engine(Builder builder) {
        this.threads = builder.threads;
    }

    public static Builder builder() {
        return new Builder();
    }

    public int threads() {
        return threads;
    }

    /** Loads the model in a folder, an archive, or a program file with its parameters beside it. */
    public Model load(Path path, Settings settings) {
        throw new UnsupportedOperationException();
    }

    /** Loads the one model that the files hold, recognising each by its content. */
    public Model load(List<ModelFile> files, Settings settings) {
        throw new UnsupportedOperationException();
    }

    /** Returns once the JVM has compiled the kernels, which takes a few seconds the first time. */
    public void warmUp() {}

    @Override
    public void close() {}

    /** Options for an engine; each has a default. */
    public static final class Builder {
        private int threads = Runtime.getRuntime().availableProcessors();

        private Builder() {}

        /** How many threads may compute at once. The default is every usable CPU. */
        public Builder threads(int count) {
            this.threads = count;
            return this;
        }

        /** Where archives are unpacked while their model is loaded. The default is the system's temporary folder. */
        public Builder scratchFolder(Path folder) {
            return this;
        }

        public Engine build() {
            return new Engine(this);
        }
    }
}
