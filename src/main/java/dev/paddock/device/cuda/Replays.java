package dev.paddock.device.cuda;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import jcuda.driver.CUgraphExec;
import org.jspecify.annotations.Nullable;

/** One lane's CUDA graphs. Shapes are captured the second time that they are met, and the least recent are dropped. */
final class Replays {
    /** A model, for which its closed flag stands, and the shapes of its inputs. */
    record Key(AtomicBoolean closed, List<Integer> shapes) {
        static Key of(AtomicBoolean closed, List<Tensor> inputs) {
            List<Integer> shapes = new ArrayList<>();
            for (Tensor input : inputs) {
                shapes.add(input.rank());
                Arrays.stream(input.shape()).forEach(shapes::add);
            }
            return new Key(closed, shapes);
        }
    }

    private record Replay(CUgraphExec graph, Recording recording) {}

    static final int MOST_GRAPHS = 32;
    private static final int MOST_REMEMBERED = 256;

    private final CommandStream stream;
    private final Map<Key, Replay> graphs = new LinkedHashMap<>(MOST_GRAPHS, 1, true);
    /** Recent shapes, and whether capturing them is worth a try. */
    private final Map<Key, Boolean> met = new LinkedHashMap<>(MOST_REMEMBERED, 1, true);

    Replays(CommandStream stream) {
        this.stream = stream;
    }

    /** The outputs, or null if there is no graph for these shapes. */
    @Nullable
    List<Tensor> run(Key key, Staging staging, List<Tensor> inputs) {
        Replay replay = graphs.get(key);
        return replay == null
                ? null
                : replay.recording().repeat(staging, inputs, () -> {
                    stream.launch(replay.graph());
                    stream.synchronize();
                });
    }

    /** Every command has just run once, so the libraries have nothing left to load or allocate in a capture. */
    void offer(Key key, Recording recording) {
        Boolean worthwhile = met.putIfAbsent(key, true);
        if (met.size() > MOST_REMEMBERED) {
            met.remove(met.keySet().iterator().next());
        }
        if (worthwhile == null || !worthwhile || !recording.isRepeatable() || recording.commands.isEmpty()) {
            return;
        }
        try {
            graphs.put(key, new Replay(stream.capture(recording.commands), recording));
            recording.commands.clear();
        } catch (CudaException refused) {
            met.put(key, false);
            stream.synchronize(); // Throws if it was the device, rather than the capture, that failed.
        }
        if (graphs.size() > MOST_GRAPHS) {
            drop(graphs.keySet().iterator().next());
        }
    }

    void dropClosed() {
        List.copyOf(graphs.keySet()).stream().filter(key -> key.closed().get()).forEach(this::drop);
    }

    void clear() {
        List.copyOf(graphs.keySet()).forEach(this::drop);
    }

    private void drop(Key key) {
        stream.destroy(Objects.requireNonNull(graphs.remove(key)).graph());
        // Otherwise more shapes than graphs, taking turns, would pay for a capture in every run.
        met.remove(key);
    }
}
