package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferRequest;
import dev.paddock.inference.Urgency;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Priority;
import dev.paddock.tensor.Tensor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An inference request of either transport, with what it says of the form of its reply.
 *
 * @param outputs none means all
 */
public record ProtocolRequest(
        Optional<String> id,
        Map<String, Tensor> inputs,
        List<Output> outputs,
        Optional<Duration> timeout,
        Priority priority,
        Cancellation cancellation,
        boolean binaryByDefault)
        implements InferRequest {
    public static final int MAX_RANK = 32;

    @Override
    public List<String> outputNames() {
        return outputs.isEmpty()
                ? List.of()
                : outputs.stream().map(Output::name).toList();
    }

    boolean wantsBinary(int position) {
        Boolean own = outputs.isEmpty() ? null : outputs.get(position).binary;
        return own == null ? binaryByDefault : own;
    }

    boolean classifies() {
        return !outputs.isEmpty() && outputs.stream().anyMatch(output -> output.classes > 0);
    }

    /** How many classes the output at a position is to be reduced to; 0 keeps the tensor. */
    int classesOf(int position) {
        return outputs.isEmpty() ? 0 : outputs.get(position).classes;
    }

    /** Neglecting this parameter of a tensor would change the answer. */
    public static void refuseSharedMemory(String parameter) {
        if (parameter.equals("shared_memory_region")) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The parameter '%s' is not supported.".formatted(parameter),
                    "Leave it out, and send and receive the tensors themselves.");
        }
    }

    /** A parameter's value, which refuses to be read as what it is not. */
    public interface Parameter {
        boolean bool();

        long count(long max);
    }

    /** An output that was asked for. */
    public static final class Output {
        private @Nullable String name;
        private @Nullable Boolean binary;
        private int classes;

        public void setName(String given) {
            name = given;
        }

        public void setParameter(String key, Parameter value) {
            switch (key) {
                case "binary_data" -> binary = value.bool();
                case "classification" -> classes = (int) Math.min(value.count(Long.MAX_VALUE), Integer.MAX_VALUE);
                default -> refuseSharedMemory(key);
            }
        }

        private String name() {
            return Objects.requireNonNull(name);
        }
    }

    /** Gathers a request's parts in any order. Unknown parameters are passed over, since clients add their own. */
    public static final class Builder {
        private final Map<String, Tensor> inputs = new LinkedHashMap<>();
        private final List<Output> outputs = new ArrayList<>();
        private Optional<String> id = Optional.empty();
        private Optional<Duration> timeout = Optional.empty();
        private Priority priority = Priority.NORMAL;
        private boolean binaryByDefault;

        public void setId(String given) {
            id = Optional.of(given);
        }

        public void setParameter(String key, Parameter value) {
            switch (key) {
                case "binary_data_output" -> binaryByDefault = value.bool();
                case "priority" -> priority = Priority.ofLevel(value.count(Long.MAX_VALUE));
                case "timeout" -> timeout = Urgency.timeoutOf(value.count(Long.MAX_VALUE));
                default -> {}
            }
        }

        void replyInBinary() {
            binaryByDefault = true;
        }

        public void addInput(String name, Tensor tensor) {
            if (inputs.put(name, tensor) != null) {
                throw Inputs.refusal(name, "is given twice", "Give it once.");
            }
        }

        public void addOutput(Output output) {
            if (output.name == null) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "The entry at /outputs/%s has no 'name'.".formatted(outputs.size()),
                        "List outputs as [{\"name\": ...}], or leave 'outputs' out to get them all.");
            }
            outputs.add(output);
        }

        public ProtocolRequest build(Cancellation cancellation) {
            return new ProtocolRequest(id, inputs, outputs, timeout, priority, cancellation, binaryByDefault);
        }
    }
}
