package dev.paddock.api;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.Rehearsal;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** The {@code infer} route's own decoding and encoding, of requests that come from memory and replies that go nowhere. */
public final class RehearsedRest implements Rehearsal.Transport<ProtocolRequest> {
    private static final int COLOURS = 3;
    private static final int MOST_ELEMENTS = 1 << 21;

    private final ApiLimits limits;

    public RehearsedRest(ApiLimits limits) {
        this.limits = limits;
    }

    @Override
    public InferenceService.Decoder<ProtocolRequest> request(
            List<TensorSpec> inputs, int size, boolean binary, Reservation memory) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        ByteArrayOutputStream tensors = new ByteArrayOutputStream();
        try (JsonGenerator json = Json.MAPPER.createGenerator(body)) {
            json.writeStartObject().writeArrayPropertyStart("inputs");
            for (TensorSpec input : inputs) {
                Tensor ones = ones(input, size);
                // The protocol gives an input the same form as an output.
                ReplyEncoder.writeOutput(new NamedTensor(input.name(), ones), binary, json);
                if (binary) {
                    TensorBytes.write(ones, tensors);
                }
            }
            json.writeEndArray().writeObjectPropertyStart("parameters");
            json.writeBooleanProperty("binary_data_output", binary).writeEndObject();
            json.writeEndObject();
        }
        String jsonLength = binary ? Integer.toString(body.size()) : null;
        tensors.writeTo(body);
        Source source = new Source(body.toByteArray());
        HttpServletRequest request =
                stub(HttpServletRequest.class, (self, method, arguments) -> switch (method.getName()) {
                    case "getInputStream" -> source;
                    case "getContentLengthLong" -> (long) body.size();
                    case "getHeader" -> InferRoute.JSON_LENGTH.equals(arguments[0]) ? jsonLength : null;
                    default -> null;
                });
        return InferRoute.decoderOf(request, limits, memory);
    }

    @Override
    public void reply(InferenceService.Answer<ProtocolRequest> answer) throws IOException {
        InvocationHandler silence =
                (self, method, arguments) -> method.getName().equals("getOutputStream") ? new Sink() : null;
        ReplyEncoder.send(
                ProtocolReply.of(answer),
                stub(HttpServletRequest.class, silence),
                stub(HttpServletResponse.class, silence));
    }

    /** One row of ones, which are a valid id, length, mask and scale alike. */
    private static Tensor ones(TensorSpec input, int size) throws IOException {
        int[] shape = new int[input.shape().size()];
        double elements = 1;
        for (int axis = 0; axis < shape.length; axis++) {
            long stated = input.shape().get(axis);
            int guess = axis == 1 && shape.length == 4 ? COLOURS : size;
            shape[axis] = stated >= 0 ? (int) Math.min(stated, Integer.MAX_VALUE) : axis == 0 ? 1 : guess;
            elements *= shape[axis];
        }
        if (elements > MOST_ELEMENTS) {
            throw new IOException("A made-up input would be too large.");
        }
        Tensor ones = Tensor.zeros(input.dtype(), shape);
        for (int i = 0; i < ones.size(); i++) {
            ones.setLong(i, 1);
        }
        return ones;
    }

    private static <T> T stub(Class<T> type, InvocationHandler answers) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
    }

    private static final class Source extends ServletInputStream {
        private final ByteArrayInputStream bytes;

        Source(byte[] body) {
            this.bytes = new ByteArrayInputStream(body);
        }

        @Override
        public int read() {
            return bytes.read();
        }

        @Override
        public int read(byte[] buffer, int offset, int length) {
            return bytes.read(buffer, offset, length);
        }

        @Override
        public boolean isFinished() {
            return bytes.available() == 0;
        }

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setReadListener(ReadListener listener) {}
    }

    private static final class Sink extends ServletOutputStream {
        @Override
        public void write(int value) {}

        @Override
        public void write(byte[] buffer, int offset, int length) {}

        @Override
        public boolean isReady() {
            return true;
        }

        @Override
        public void setWriteListener(WriteListener listener) {}
    }
}
