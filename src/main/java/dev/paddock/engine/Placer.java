package dev.paddock.engine;

import dev.paddock.device.Backend;
import dev.paddock.device.cuda.DeviceLostException;
import dev.paddock.device.cuda.Gpu;
import dev.paddock.device.cuda.GpuBackend;
import dev.paddock.device.cuda.GpuExecutable;
import dev.paddock.device.cuda.GpuOptions;
import dev.paddock.device.cuda.Gpus;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Graph;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides which devices a model runs on. It looks for GPUs when one is first wanted. */
final class Placer implements AutoCloseable {
    private final Backend cpu;
    private final GpuOptions options;
    private @Nullable Gpus gpus;

    Placer(Backend cpu, GpuOptions options) {
        this.cpu = cpu;
        this.options = options;
    }

    private synchronized Gpus gpus() {
        if (gpus == null) {
            gpus = Gpus.discover(options);
        }
        return gpus;
    }

    List<Device> gpuDevices() {
        return gpus().all().isEmpty()
                ? List.of(new Device("cuda", "NVIDIA GPU", 0, 0, 0, gpus().whyNone()))
                : gpus().all().stream()
                        .map(gpu -> new Device(
                                gpu.name(),
                                gpu.description(),
                                Gpu.WORKERS,
                                gpu.memoryBytes(),
                                gpu.usedMemoryBytes(),
                                gpu.problem()))
                        .toList();
    }

    /** The back end that the settings would try first. It refuses a device that is not there. */
    Backend backend(Settings settings) {
        return candidates(settings.device()).stream()
                .filter(gpu -> gpu.problem() == null)
                .findFirst()
                .<Backend>map(gpu -> gpu.backend(settings.precision(), cpu))
                .orElse(cpu);
    }

    private List<Gpu> candidates(String device) {
        if (device.equals(cpu.name())) {
            return List.of();
        }
        if (!device.matches("auto|cuda(:\\d+)?")) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "There is no device called '" + device + "'.",
                    "Set 'device' to auto, cpu, cuda or cuda:N.");
        }
        List<Gpu> all = gpus().all();
        List<Gpu> named = all.stream()
                .filter(gpu -> !device.contains(":") || gpu.name().equals(device))
                .toList();
        if (device.equals("auto") || named.stream().anyMatch(gpu -> gpu.problem() == null)) {
            return named;
        }
        String reason = all.isEmpty()
                ? gpus().whyNone()
                : named.isEmpty()
                        ? "The GPUs are " + all.stream().map(Gpu::name).collect(Collectors.joining(", ")) + "."
                        : named.stream().map(Gpu::problem).collect(Collectors.joining(" "));
        throw unavailable("The device '" + device + "' is not available. " + reason);
    }

    private static PaddockException unavailable(String detail) {
        return new PaddockException(ErrorCode.DEVICE_UNAVAILABLE, detail, "Set 'device' to 'auto' or 'cpu'.");
    }

    /** Loads the graph on each GPU that the settings allow, where it fits and agrees with the CPU. */
    Replicas place(Graph graph, Signature signature, Settings settings) {
        List<GpuExecutable> copies = new ArrayList<>();
        Set<String> notes = new LinkedHashSet<>();
        try (CrossCheck check = new CrossCheck(graph, () -> cpu.compile(graph), signature, settings.precision())) {
            for (Gpu gpu : candidates(settings.device())) {
                try {
                    copies.add(load(gpu.backend(settings.precision(), cpu), graph, check, notes));
                } catch (DeviceLostException lost) {
                    notes.add(lost.getMessage());
                } catch (PaddockException refusal) {
                    notes.add("The model cannot run on " + gpu.name() + ". "
                            + blamingDevice(refusal).detail());
                }
            }
        } catch (RuntimeException | Error failure) {
            copies.forEach(GpuExecutable::close);
            throw failure;
        }
        boolean needsGpu = settings.device().startsWith("cuda");
        if (!copies.isEmpty()) {
            return new Replicas(copies, needsGpu ? null : () -> cpu.compile(graph), List.copyOf(notes));
        }
        if (needsGpu) {
            throw unavailable(String.join(" ", notes));
        }
        return new Replicas(cpu.compile(graph), List.copyOf(notes));
    }

    private static GpuExecutable load(GpuBackend backend, Graph graph, CrossCheck check, Set<String> notes) {
        GpuExecutable copy = backend.compile(graph);
        try {
            check.examine(copy)
                    .ifPresent(why -> notes.add("The GPU's answers were not all checked against the CPU's. " + why));
            return copy;
        } catch (RuntimeException | Error failure) {
            copy.close();
            throw failure;
        }
    }

    /** Throws a fault of the model's own, which would be the same anywhere. */
    private static PaddockException blamingDevice(PaddockException refusal) {
        return switch (refusal.code()) {
            case TOO_LARGE, OVERLOADED, DEVICE_UNAVAILABLE, INTERNAL -> refusal;
            default -> throw refusal;
        };
    }

    @Override
    public synchronized void close() {
        if (gpus != null) {
            gpus.close();
        }
    }
}
