package dev.paddock.api.grpc;

import com.google.protobuf.ByteString;
import dev.paddock.api.Inputs;
import dev.paddock.api.ProtocolReply;
import dev.paddock.api.ProtocolRequest;
import dev.paddock.api.proto.InferInputTensor;
import dev.paddock.api.proto.InferOutputTensor;
import dev.paddock.api.proto.InferParameter;
import dev.paddock.api.proto.InferRequestedOutputTensor;
import dev.paddock.api.proto.ModelInferRequest;
import dev.paddock.api.proto.ModelInferResponse;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.IOException;
import java.util.List;

/** Turns inference messages into requests, and replies into messages. */
final class InferMessages {
    /** Protobuf's sizes are ints, and the rest of a message needs some room. */
    private static final long MOST_REPLY_BYTES = Integer.MAX_VALUE - (16L << 20);

    private InferMessages() {}

    static ProtocolRequest decode(
            ModelInferRequest message, List<TensorSpec> expected, Reservation memory, Cancellation cancellation)
            throws IOException {
        memory.grow(message.getSerializedSize());
        ProtocolRequest.Builder request = new ProtocolRequest.Builder();
        request.setId(message.getId());
        message.getParametersMap().forEach((key, value) -> request.setParameter(key, new Parameter(key, value)));
        for (InferRequestedOutputTensor asked : message.getOutputsList()) {
            ProtocolRequest.Output output = new ProtocolRequest.Output();
            output.setName(asked.getName());
            asked.getParametersMap().forEach((key, value) -> output.setParameter(key, new Parameter(key, value)));
            request.addOutput(output);
        }
        message.getInputsList()
                .forEach(input -> input.getParametersMap().keySet().forEach(ProtocolRequest::refuseSharedMemory));
        int raws = message.getRawInputContentsCount();
        if (raws != 0 && raws != message.getInputsCount()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The request has %s inputs, but %s 'raw_input_contents'.".formatted(message.getInputsCount(), raws),
                    "Give every input raw contents, in order, or every input typed contents.");
        }
        for (int i = 0; i < message.getInputsCount(); i++) {
            InferInputTensor input = message.getInputs(i);
            DType dtype = Inputs.dtypeOf(input.getName(), input.getDatatype(), expected);
            request.addInput(
                    input.getName(),
                    raws == 0
                            ? TypedContents.read(input, dtype, shapeOf(input), memory)
                            : readRaw(input, dtype, message.getRawInputContents(i), memory));
        }
        return request.build(cancellation);
    }

    private static Tensor readRaw(InferInputTensor input, DType dtype, ByteString bytes, Reservation memory)
            throws IOException {
        if (input.getContents().getSerializedSize() > 0) {
            throw Inputs.refusal(input.getName(), "has both raw and typed contents", "Give one of them.");
        }
        int[] shape = shapeOf(input);
        Inputs.requireBytes(input.getName(), bytes.size(), dtype, shape);
        memory.grow(Inputs.memoryOf(dtype, Tensor.sizeOf(shape)));
        return TensorBytes.read(bytes.newInput(), dtype, shape);
    }

    private static int[] shapeOf(InferInputTensor input) {
        if (input.getShapeCount() > ProtocolRequest.MAX_RANK) {
            throw Inputs.refusal(
                    input.getName(),
                    "has %s axes".formatted(input.getShapeCount()),
                    "Give no more than %s.".formatted(ProtocolRequest.MAX_RANK));
        }
        int[] shape = new int[input.getShapeCount()];
        for (int axis = 0; axis < shape.length; axis++) {
            long size = input.getShape(axis);
            if (size < 0 || size > Integer.MAX_VALUE) {
                throw Inputs.refusal(
                        input.getName(),
                        "has the shape " + input.getShapeList(),
                        "Give sizes from 0 to %s.".formatted(Integer.MAX_VALUE));
            }
            shape[axis] = (int) size;
        }
        return shape;
    }

    /** Always raw, the only form that Triton's client reads. */
    static ModelInferResponse.Builder encode(ProtocolReply reply, Reservation memory) throws IOException {
        long bytes = reply.outputs().stream()
                .mapToLong(ProtocolReply.Output::byteLength)
                .sum();
        if (bytes > MOST_REPLY_BYTES) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The outputs take %s bytes, which one gRPC message cannot hold.".formatted(bytes),
                    "Send a smaller batch, ask for fewer outputs, or use REST.");
        }
        memory.grow(bytes);
        ModelInferResponse.Builder message = ModelInferResponse.newBuilder()
                .setModelName(reply.version().model())
                .setModelVersion(Integer.toString(reply.version().number()))
                .setId(reply.request().id().orElse(""));
        for (ProtocolReply.Output output : reply.outputs()) {
            InferOutputTensor.Builder described =
                    InferOutputTensor.newBuilder().setName(output.name()).setDatatype(output.datatype());
            for (int size : output.shape()) {
                described.addShape(size);
            }
            // A buffer that is filled exactly is not copied again.
            ByteString.Output contents = ByteString.newOutput((int) output.byteLength());
            output.writeBytes(contents);
            message.addOutputs(described).addRawOutputContents(contents.toByteString());
        }
        return message;
    }

    private record Parameter(String key, InferParameter value) implements ProtocolRequest.Parameter {
        @Override
        public boolean bool() {
            if (!value.hasBoolParam()) {
                throw mismatch("a bool_param");
            }
            return value.getBoolParam();
        }

        @Override
        public long count(long max) {
            long count = value.hasUint64Param()
                    ? value.getUint64Param()
                    : value.hasInt64Param() ? value.getInt64Param() : -1;
            if (count < 0 || count > max) {
                throw mismatch("an int64_param or uint64_param from 0 to " + max);
            }
            return count;
        }

        private PaddockException mismatch(String wanted) {
            return new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The parameter '%s' has a value that it cannot take.".formatted(key),
                    "Give %s.".formatted(wanted));
        }
    }
}
