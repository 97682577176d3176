package dev.paddock.inference;

import dev.paddock.engine.NamedTensor;
import dev.paddock.task.Runner;
import dev.paddock.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs a task's model through the scheduler, and charges the task's memory to the session. For one thread. */
public final class SessionRunner implements Runner {
    private final Session.Target target;
    private final Charge charge;

    public SessionRunner(Session session, Session.Target target) {
        this.target = target;
        this.charge = new Charge(session);
    }

    @Override
    public List<Tensor> run(Map<String, Tensor> inputs) {
        return tensorsOf(target.run(inputs));
    }

    /** Takes finished runs as it goes, so that few outputs are held at once. */
    @Override
    public void runEach(List<Map<String, Tensor>> runs, Consumer<List<Tensor>> outputs) {
        if (runs.size() == 1) {
            outputs.accept(run(runs.get(0)));
            return;
        }
        Deque<CompletableFuture<List<NamedTensor>>> underWay = new ArrayDeque<>();
        for (Map<String, Tensor> inputs : runs) {
            underWay.add(target.submit(inputs));
            while (!underWay.isEmpty() && underWay.element().isDone()) {
                outputs.accept(tensorsOf(Session.await(underWay.remove())));
            }
        }
        while (!underWay.isEmpty()) {
            outputs.accept(tensorsOf(Session.await(underWay.remove())));
        }
    }

    @Override
    public void reserve(long bytes) {
        charge.reserve(bytes);
    }

    private static List<Tensor> tensorsOf(List<NamedTensor> outputs) {
        return outputs.stream().map(NamedTensor::tensor).toList();
    }
}
