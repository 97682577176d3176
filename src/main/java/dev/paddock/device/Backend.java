package dev.paddock.device;

import dev.paddock.graph.Graph;
import java.util.function.BiConsumer;

/** A device that runs graphs. */
public interface Backend extends AutoCloseable {
    /** The name that the {@code device} setting uses. */
    String name();

    /** Optimises a graph for this device and loads its weights. */
    Executable compile(Graph graph);

    /** The graph that {@link #compile} would run, with no weights loaded. Each pass reports its name and result. */
    Graph optimize(Graph graph, BiConsumer<String, Graph> afterPass);

    /** Returns once the first run will be as fast as later ones, as far as that does not depend on the model. */
    void warmUp();

    @Override
    void close();
}
