package dev.paddock.device.cuda;

import dev.paddock.device.Backend;
import dev.paddock.graph.Graph;
import dev.paddock.passes.Passes;
import java.util.function.BiConsumer;

/** Compiles graphs for one GPU at one precision. */
public final class GpuBackend implements Backend {
    private final Gpu gpu;
    private final Precision precision;
    private final Backend cpu;

    GpuBackend(Gpu gpu, Precision precision, Backend cpu) {
        this.gpu = gpu;
        this.precision = precision;
        this.cpu = cpu;
    }

    @Override
    public String name() {
        return gpu.name();
    }

    @Override
    public GpuExecutable compile(Graph graph) {
        Weights weights = new Weights(gpu);
        Planner planner = new Planner(weights, precision, cpu);
        try {
            return new GpuExecutable(
                    gpu, precision, planner.plan(optimize(graph, (pass, result) -> {})), planner, weights);
        } catch (RuntimeException | Error failure) {
            planner.sections().forEach(CpuSection::close);
            weights.free();
            throw failure;
        }
    }

    @Override
    public Graph optimize(Graph graph, BiConsumer<String, Graph> afterPass) {
        return Passes.optimize(graph, Formula::isStep, Operator::isHead, afterPass);
    }

    /** Kernels depend on the model, so there is nothing to do before it is known. */
    @Override
    public void warmUp() {}

    /** The device belongs to {@link Gpus}. */
    @Override
    public void close() {}
}
