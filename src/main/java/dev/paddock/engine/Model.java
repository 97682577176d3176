package dev.paddock.engine;

import dev.paddock.error.PaddockException;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A loaded model. Any number of threads may run it at once. Only the engine implements this interface. */
public interface Model extends AutoCloseable {
    List<TensorSpec> inputs();

    /** In fetch order. A name that the program fetches twice is here twice. */
    List<TensorSpec> outputs();

    /** The program file's format and version in words, such as {@code PIR 4} or {@code ProgramDesc 2.4.2}. */
    String format();

    /** The device that it runs on, such as {@code cpu}. */
    String device();

    /** Every device that holds it, as of now. */
    default Placement placement() {
        return new Placement(List.of(device()), List.of(), List.of());
    }

    /** Why each request runs alone. Empty if the rows of a batch are proved not to affect each other. */
    default Optional<String> whyUnbatchable() {
        return Optional.of("Its rows have not been proved independent.");
    }

    /** The size of the parameters that it uses. */
    default long weightBytes() {
        return 0;
    }

    /**
     * Checks an input's name, type and shape, so that a request can be refused before it is queued.
     *
     * @throws PaddockException with {@code BAD_INPUT}, saying what was expected
     */
    void check(Map<String, Tensor> inputs, RunOptions options);

    /** Checks as {@link #check} does, for a caller who queues requests and merges them into batches. */
    default PreparedRun prepare(Map<String, Tensor> inputs, RunOptions options) {
        check(inputs, options);
        return checkpoint -> run(inputs, options);
    }

    /**
     * Runs on the calling thread, helped by those of the engine's threads that are idle.
     *
     * @throws PaddockException if the inputs do not pass {@link #check}, an operator refuses its operands, or time or
     *     memory runs out
     */
    List<NamedTensor> run(Map<String, Tensor> inputs, RunOptions options);

    default List<NamedTensor> run(Map<String, Tensor> inputs) {
        return run(inputs, RunOptions.defaults());
    }

    /** The files that it came from, out of their archives, the nearest to its program first. */
    default List<ModelFile> files() {
        return List.of();
    }

    /** Looks inside this model and exports it, for as long as it is open. */
    Inspector inspector();

    /** Runs once on made-up inputs, so that the first real run is not slow. Returns why it could not, if so. */
    Optional<String> warmUp();

    /** Frees the weights and any unpacked files. No run may be under way. */
    @Override
    void close();
}
