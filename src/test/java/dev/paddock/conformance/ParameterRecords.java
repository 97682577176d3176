package dev.paddock.conformance;

import com.google.protobuf.CodedOutputStream;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes tensors as a {@code .pdiparams} file holds them. */
final class ParameterRecords {
    /** The record's version, its count of LoD levels and the tensor's version, all zero. */
    private static final int ZERO_BYTES = 16;

    private ParameterRecords() {}

    static void write(Tensor tensor, OutputStream out) throws IOException {
        ByteArrayOutputStream description = new ByteArrayOutputStream();
        CodedOutputStream fields = CodedOutputStream.newInstance(description);
        fields.writeEnum(1, paddleCode(tensor.dtype()));
        for (int size : tensor.shape()) {
            fields.writeInt64(2, size);
        }
        fields.flush();
        byte[] header = new byte[ZERO_BYTES + Integer.BYTES];
        ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).putInt(ZERO_BYTES, description.size());
        out.write(header);
        description.writeTo(out);
        TensorBytes.write(tensor, out);
    }

    private static int paddleCode(DType dtype) {
        return switch (dtype) {
            case BOOL -> 0;
            case INT16 -> 1;
            case INT32 -> 2;
            case INT64 -> 3;
            case FLOAT16 -> 4;
            case FLOAT32 -> 5;
            case FLOAT64 -> 6;
            case UINT8 -> 20;
            case INT8 -> 21;
            case BFLOAT16 -> 22;
            case COMPLEX64 -> 23;
            case COMPLEX128 -> 24;
        };
    }
}
