package dev.paddock.api.grpc;

import com.google.protobuf.Descriptors.FieldDescriptor;
import dev.paddock.api.Inputs;
import dev.paddock.api.proto.InferInputTensor;
import dev.paddock.api.proto.InferTensorContents;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;

/** Reads an input whose elements are in the field for its datatype, and not raw. */
final class TypedContents {
    private TypedContents() {}

    static Tensor read(InferInputTensor input, DType dtype, int[] shape, Reservation memory) {
        InferTensorContents contents = input.getContents();
        FieldDescriptor field = InferTensorContents.getDescriptor().findFieldByNumber(fieldOf(input, dtype, shape));
        for (FieldDescriptor filled : contents.getAllFields().keySet()) {
            if (!filled.equals(field)) {
                throw Inputs.refusal(
                        input.getName(),
                        "is %s, but has '%s'".formatted(input.getDatatype(), filled.getName()),
                        "Give its elements in '%s', or raw.".formatted(field.getName()));
            }
        }
        int count = contents.getRepeatedFieldCount(field);
        Inputs.requireCount(input.getName(), count, shape);
        memory.grow(Inputs.memoryOf(dtype, count));
        Tensor tensor = Tensor.zeros(dtype, shape);
        for (int i = 0; i < count; i++) {
            if (tensor.array() instanceof float[] floats) {
                floats[i] = contents.getFp32Contents(i);
            } else if (tensor.array() instanceof double[] doubles) {
                doubles[i] = contents.getFp64Contents(i);
            } else {
                long value = integerAt(contents, dtype, i);
                tensor.setLong(i, value);
                if (tensor.getLong(i) != value) {
                    throw Inputs.badElement(input.getName(), Long.toString(value), i, dtype);
                }
            }
        }
        return tensor;
    }

    private static int fieldOf(InferInputTensor input, DType dtype, int[] shape) {
        return switch (dtype) {
            case BOOL -> InferTensorContents.BOOL_CONTENTS_FIELD_NUMBER;
            case UINT8 -> InferTensorContents.UINT_CONTENTS_FIELD_NUMBER;
            case INT8, INT16, INT32 -> InferTensorContents.INT_CONTENTS_FIELD_NUMBER;
            case INT64 -> InferTensorContents.INT64_CONTENTS_FIELD_NUMBER;
            case FLOAT32 -> InferTensorContents.FP32_CONTENTS_FIELD_NUMBER;
            case FLOAT64 -> InferTensorContents.FP64_CONTENTS_FIELD_NUMBER;
            case FLOAT16, BFLOAT16, COMPLEX64, COMPLEX128 -> {
                if (input.getContents().getSerializedSize() > 0 || Inputs.countOf(input.getName(), shape) > 0) {
                    throw Inputs.refusal(
                            input.getName(),
                            "is %s, which has no typed contents".formatted(input.getDatatype()),
                            "Send the inputs in 'raw_input_contents'.");
                }
                yield InferTensorContents.FP32_CONTENTS_FIELD_NUMBER;
            }
        };
    }

    private static long integerAt(InferTensorContents contents, DType dtype, int index) {
        if (dtype == DType.BOOL) {
            return contents.getBoolContents(index) ? 1 : 0;
        }
        if (dtype == DType.UINT8) {
            return Integer.toUnsignedLong(contents.getUintContents(index));
        }
        return dtype == DType.INT64 ? contents.getInt64Contents(index) : contents.getIntContents(index);
    }
}
