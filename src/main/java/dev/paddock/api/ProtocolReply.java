package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.repository.StoredVersion;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** The answer to a request of either transport. */
public record ProtocolReply(StoredVersion version, ProtocolRequest request, List<Output> outputs) {
    /** With every output as the tensor that it is. */
    static ProtocolReply of(Answer<ProtocolRequest> answer) {
        List<Output> outputs = new ArrayList<>(answer.outputs().size());
        for (NamedTensor output : answer.outputs()) {
            outputs.add(new Numbers(output.name(), output.tensor()));
        }
        return new ProtocolReply(answer.version(), answer.request(), outputs);
    }

    /** An output, in the protocol's terms. */
    public interface Output {
        String name();

        String datatype();

        int[] shape();

        long byteLength();

        void writeBytes(OutputStream out) throws IOException;

        /** Writes the elements, flat, into an open array. */
        void writeElements(JsonGenerator json);
    }

    record Numbers(String name, Tensor tensor) implements Output {
        @Override
        public String datatype() {
            return Datatypes.nameOf(tensor.dtype());
        }

        @Override
        public int[] shape() {
            return tensor.shape();
        }

        @Override
        public long byteLength() {
            return TensorBytes.length(tensor);
        }

        @Override
        public void writeBytes(OutputStream out) throws IOException {
            TensorBytes.write(tensor, out);
        }

        @Override
        public void writeElements(JsonGenerator json) {
            for (int i = 0; i < tensor.size(); i++) {
                ReplyEncoder.writeElement(tensor, i, json);
            }
        }
    }
}
