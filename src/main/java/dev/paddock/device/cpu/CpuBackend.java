package dev.paddock.device.cpu;

import dev.paddock.device.Backend;
import dev.paddock.device.Deadline;
import dev.paddock.device.Executable;
import dev.paddock.device.StepListener;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.passes.Passes;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs graphs on this machine's cores. */
public final class CpuBackend implements Backend {
    /** How much of the machinery is used. The slower modes are the references that tests compare with. */
    public enum Mode {
        /** Plain kernels, on the graph as it was lowered. */
        REFERENCE,
        /** Plain kernels, on the optimised graph. */
        PLAIN,
        /** Vector kernels where this JVM can run them. */
        FASTEST
    }

    private final Team team;
    private final Workspaces workspaces;
    private final Mode mode;

    /** {@code scratchBytes} bounds the memory that all runs together may take. */
    public CpuBackend(int threads, long scratchBytes, Mode mode) {
        this.team = new Team(threads);
        this.workspaces = new Workspaces(team, scratchBytes);
        this.mode = mode == Mode.FASTEST && !VectorSupport.AVAILABLE ? Mode.PLAIN : mode;
    }

    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public Executable compile(Graph graph) {
        Plan plan = plan(graph);
        return new Executable() {
            @Override
            public List<Tensor> run(List<Tensor> inputs, Deadline deadline, @Nullable StepListener listener) {
                return listener == null
                        ? CpuBackend.this.run(plan, inputs, deadline, null)
                        : Plan.timed(listener, timer -> CpuBackend.this.run(plan, inputs, deadline, timer));
            }

            @Override
            public <T> T lend(List<Tensor> inputs, Deadline deadline, Function<List<Tensor>, T> reader) {
                return inWorkspace(
                        plan,
                        deadline,
                        workspace -> reader.apply(Stream.of(plan.run(workspace, inputs.toArray(), null))
                                .map(ControlActions::output)
                                .toList()));
            }
        };
    }

    @Override
    public Graph optimize(Graph graph, BiConsumer<String, Graph> afterPass) {
        return mode == Mode.REFERENCE
                ? graph
                : Passes.optimize(graph, Chain::supports, VectorKernels::isHead, afterPass);
    }

    Plan plan(Graph graph) {
        Slabs slabs = new Slabs();
        Plan plan = new Planner(this, slabs).plan(optimize(graph, (pass, result) -> {}));
        slabs.gather();
        return plan;
    }

    Prepared prepare(Node node, Slabs slabs) {
        Optional<Prepared> fast = mode == Mode.FASTEST ? VectorKernels.prepare(node, slabs) : Optional.empty();
        return fast.orElseGet(() -> Prepared.plain(node.op()));
    }

    List<Tensor> run(Plan plan, List<Tensor> inputs, Deadline deadline, Plan.@Nullable Listener listener) {
        return inWorkspace(plan, deadline, workspace -> {
            Object[] results = plan.run(workspace, inputs.toArray(), listener);
            List<Tensor> outputs = new ArrayList<>(results.length);
            for (Object result : results) {
                // Copied, since it may lie in a reused buffer or be one of the model's constants. Keeping charges it.
                Tensor output = ControlActions.output(result);
                Tensor kept = workspace.keep(output);
                outputs.add(kept.array() == output.array() ? output.copy() : kept);
                workspace.release(result);
            }
            return outputs;
        });
    }

    private <T> T inWorkspace(Plan plan, Deadline deadline, Function<Workspace, T> work) {
        Workspaces.Loan loan = workspaces.acquire(plan.usualBytes, deadline);
        Workspace workspace = loan.workspace;
        boolean hadCompany = team.hasSeveralRuns();
        try {
            T result = work.apply(workspace);
            plan.usualBytes = workspace.usedBytes();
            return result;
        } catch (OutOfMemoryError full) {
            workspace.end();
            workspace.dropFree();
            workspaces.dropIdle();
            throw Workspaces.exhausted(hadCompany || team.hasSeveralRuns(), full);
        } finally {
            workspaces.release(loan);
        }
    }

    @Override
    public void warmUp() {
        if (mode == Mode.FASTEST) {
            Warmup.run();
        }
    }

    @Override
    public void close() {
        team.close();
        workspaces.dropIdle();
    }
}
