package dev.paddock.device.cuda;

import dev.paddock.tensor.DType;
import java.util.Arrays;
import java.util.List;

/** How elements lie in device memory. A float32 value may be stored in half the width. */
enum Storage {
    FLOAT(DType.FLOAT32, 4, "float"),
    HALF(DType.FLOAT32, 2, "Half"),
    INT64(DType.INT64, 8, "i64"),
    INT32(DType.INT32, 4, "int"),
    INT8(DType.INT8, 1, "i8"),
    UINT8(DType.UINT8, 1, "u8"),
    BOOL(DType.BOOL, 1, "Flag");

    final DType dtype;
    final int bytes;
    /** Its name in a kernel. */
    final String type;

    Storage(DType dtype, int bytes, String type) {
        this.dtype = dtype;
        this.bytes = bytes;
        this.type = type;
    }

    static boolean holds(DType dtype) {
        return Arrays.stream(values()).anyMatch(storage -> storage.dtype == dtype);
    }

    static Storage of(DType dtype) {
        for (Storage storage : values()) {
            if (storage.dtype == dtype) {
                return storage;
            }
        }
        throw new IllegalArgumentException("A GPU holds no " + dtype + ".");
    }

    /** Half only if the floats that it is computed from are, constants aside, so that nothing else loses precision. */
    static Storage ofResult(DType dtype, List<Datum> operands) {
        boolean half = dtype == DType.FLOAT32
                && operands.stream().anyMatch(operand -> operand.storage() == HALF)
                && operands.stream().noneMatch(operand -> operand.storage() == FLOAT && !operand.isConstant());
        return half ? HALF : of(dtype);
    }

    /** What a kernel computes in. */
    String wideType() {
        return dtype.isFloat() ? "float" : "i64";
    }
}
