package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.Deadline;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Made-up requests, from a transport's decoder through the scheduler and back, so that the first real one finds its
 * classes loaded and its code compiled. Neither a version's own listener nor its shadow hears of them.
 */
public final class Rehearsal {
    private static final Logger LOG = LoggerFactory.getLogger(Rehearsal.class);

    /** For dynamic axes. Each change of size has the engine plan anew, as it must for the first request. */
    private static final List<Integer> SIZES = List.of(64, 128, 224);

    private static final int MOST_ROUNDS = 100;

    private final ModelRegistry registry;
    private final InferenceService inference;
    private final VersionListener.Factory unread;

    /** @param unread makes listeners like the real ones, whose counts go nowhere */
    public Rehearsal(ModelRegistry registry, InferenceService inference, VersionListener.Factory unread) {
        this.registry = registry;
        this.inference = inference;
        this.unread = unread;
    }

    /** The default versions in memory take turns, until the time is up or each has had enough. It loads none. */
    public <R extends InferRequest> void run(Transport<R> transport, Duration time) throws IOException {
        StoredVersion nobody =
                new StoredVersion(UUID.randomUUID(), "-", 1, Settings.defaults(), false, Instant.now(), List.of());
        VersionListener listener = unread.listenTo(nobody);
        echo(transport, nobody);
        List<Turn> turns = new ArrayList<>();
        for (int size : SIZES) {
            for (ServedModel model : registry.models()) {
                if (model.has(null)) {
                    turns.add(new Turn(model.select(null), size));
                }
            }
        }
        long end = System.nanoTime() + time.toNanos();
        for (int round = 0; round < MOST_ROUNDS && !turns.isEmpty(); round++) {
            turns.removeIf(turn -> !take(turn, transport, listener, end));
        }
    }

    /** The part that needs no model, for a server that has none yet. */
    private <R extends InferRequest> void echo(Transport<R> transport, StoredVersion nobody) throws IOException {
        List<TensorSpec> specs = List.of(new TensorSpec("x", DType.FLOAT32, List.of(-1L, -1L), 0));
        for (boolean binary : List.of(true, false)) {
            try (Reservation memory = inference.reserve()) {
                R request = transport.request(specs, 2, binary, memory).decode(specs);
                List<NamedTensor> outputs = List.of(new NamedTensor("y", Tensor.zeros(DType.FLOAT32, 1, 2)));
                transport.reply(new InferenceService.Answer<>(nobody, request, outputs));
            }
        }
    }

    /** Whether the turn is worth taking again. */
    private <R extends InferRequest> boolean take(
            Turn turn, Transport<R> transport, VersionListener listener, long end) {
        long start = System.nanoTime();
        Optional<ServedVersion.Lease> held = end - start > 0 ? turn.version().tryLease() : Optional.empty();
        if (held.isEmpty()) {
            return false;
        }
        try (ServedVersion.Lease lease = held.get();
                Reservation memory = inference.reserve()) {
            WarmModel loaded = lease.version().requireReady().loaded();
            if (loaded.whyCold().isPresent()) {
                return false;
            }
            Model model = loaded.model();
            R request = inference.admit(transport.request(model.inputs(), turn.size(), true, memory), model);
            memory.ensure(Reservation.bytesOf(request.inputs()));
            Deadline deadline = inference.deadlineOf(Optional.of(Duration.ofNanos(end - start)));
            RunOptions options = RunOptions.defaults().withOutputs(request.outputNames());
            List<NamedTensor> outputs = inference.run(lease, request.inputs(), options, deadline, listener);
            listener.answered(System.nanoTime() - start);
            transport.reply(new InferenceService.Answer<>(lease.version().stored(), request, outputs));
            return true;
        } catch (IOException | PaddockException refusal) {
            LOG.debug("No more rehearsals of {} at size {}", turn.version(), turn.size(), refusal);
            return false;
        }
    }

    /** A transport with no client at its other end. */
    public interface Transport<R extends InferRequest> {
        /** A request for these inputs, with {@code size} for their dynamic axes. */
        InferenceService.Decoder<R> request(List<TensorSpec> inputs, int size, boolean binary, Reservation memory)
                throws IOException;

        void reply(InferenceService.Answer<R> answer) throws IOException;
    }

    private record Turn(ServedVersion version, int size) {}
}
