package dev.paddock.engine;

import dev.paddock.device.Backend;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.device.cuda.GpuOptions;
import dev.paddock.error.Limit;
import dev.paddock.format.SavedModel;
import dev.paddock.format.SourceFile;
import dev.paddock.ops.LoweredProgram;
import dev.paddock.ops.Lowerer;
import dev.paddock.program.Limits;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Loads saved Paddle models, and owns the threads and the memory budget that their runs share. */
public final class Engine implements AutoCloseable {
    private final int threads;
    private final Path scratchFolder;
    private final Limits limits;
    private final Backend cpu;
    private final Placer placer;

    private Engine(Builder builder) {
        GpuOptions gpuOptions = GpuOptions.of(builder.environment);
        this.threads = builder.threads;
        this.scratchFolder = builder.scratchFolder;
        this.limits = builder.limits;
        long runMemory =
                Math.min(limits.of(Limit.RUN_MEMORY), Runtime.getRuntime().maxMemory() / 2);
        this.cpu = new CpuBackend(threads, runMemory, CpuBackend.Mode.FASTEST);
        this.placer = new Placer(cpu, gpuOptions);
    }

    public static Builder builder() {
        return new Builder();
    }

    public int threads() {
        return threads;
    }

    /** The CPU, then each GPU, as they are now. The names and the order never change. */
    public List<Device> devices() {
        Runtime jvm = Runtime.getRuntime();
        Device processor = new Device(
                "cpu",
                System.getProperty("os.arch"),
                threads,
                jvm.maxMemory(),
                jvm.totalMemory() - jvm.freeMemory(),
                null);
        return Stream.concat(Stream.of(processor), placer.gpuDevices().stream()).toList();
    }

    /** Loads the model in a folder, an archive, or a program file with its parameters beside it. */
    public Model load(Path path, Settings settings) {
        return load(placer.backend(settings), SavedModel.open(path, scratchFolder, limits), settings);
    }

    /** Loads the one model that the files hold, recognising each by its content. */
    public Model load(List<ModelFile> files, Settings settings) {
        return load(placer.backend(settings), open(files), settings);
    }

    /** Opens what {@link #load(Path, Settings)} would load, without compiling it or reading its weights. */
    public Inspector inspect(Path path, Settings settings) {
        Backend backend = placer.backend(settings);
        return new Inspector(SavedModel.open(path, scratchFolder, limits), settings, backend, true);
    }

    /** Opens what {@link #load(List, Settings)} would load, without compiling it or reading its weights. */
    public Inspector inspect(List<ModelFile> files, Settings settings) {
        Backend backend = placer.backend(settings);
        return new Inspector(open(files), settings, backend, true);
    }

    private SavedModel open(List<ModelFile> files) {
        return SavedModel.open(
                files.stream()
                        .map(file -> new SourceFile(file.name(), file.content()))
                        .toList(),
                scratchFolder,
                limits);
    }

    private Model load(Backend backend, SavedModel saved, Settings settings) {
        try {
            Program program =
                    Surgery.prepare(saved.program(), settings.inputs(), settings.outputs(), settings.shapes());
            LoweredProgram lowered = Lowerer.lower(program);
            Signature signature = new Signature(
                    lowered,
                    saved.program().inputs().stream().map(Port::name).toList(),
                    settings.inputs().keySet());
            Gradients gradients = new Gradients(program, lowered, signature, cpu);
            Replicas replicas = placer.place(lowered.graph(), signature, settings);
            Backend used = replicas.device().equals(cpu.name()) ? cpu : backend;
            return new LoadedModel(
                    saved,
                    program,
                    lowered,
                    signature,
                    gradients,
                    replicas,
                    new Inspector(saved, settings, used, false));
        } catch (RuntimeException | Error failure) {
            saved.close();
            throw failure;
        }
    }

    /** Returns once the JVM has compiled the kernels, which takes a few seconds the first time. */
    public void warmUp() {
        cpu.warmUp();
    }

    @Override
    public void close() {
        placer.close();
        cpu.close();
    }

    /** Options for an engine; each has a default. */
    public static final class Builder {
        private int threads = Runtime.getRuntime().availableProcessors();
        private Path scratchFolder = Path.of(System.getProperty("java.io.tmpdir"));
        private Limits limits = Limits.DEFAULT;
        private Map<String, String> environment = System.getenv();

        private Builder() {}

        /** Replaces the environment variables that say where CUDA is. */
        Builder environment(Map<String, String> variables) {
            this.environment = variables;
            return this;
        }

        /** How many threads may compute at once. The default is every usable CPU. */
        public Builder threads(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("An engine needs at least one thread, not " + count + ".");
            }
            this.threads = count;
            return this;
        }

        /** Where archives are unpacked while their model is loaded. The default is the system's temporary folder. */
        public Builder scratchFolder(Path folder) {
            this.scratchFolder = folder;
            return this;
        }

        /** Sets one limit, to a value from 1 to its {@linkplain Limit#ceiling ceiling}. */
        public Builder limit(Limit limit, long value) {
            this.limits = limits.with(limit, value);
            return this;
        }

        public Engine build() {
            return new Engine(this);
        }
    }
}
