package dev.paddock.kernel;

import dev.paddock.tensor.Tensor;
import java.util.List;

/** The operands of a matrix product: batches of matrices that broadcast. */
public final class MatrixBatch {
    private MatrixBatch() {}

    /** The operand, with each matrix transposed into scratch memory if the product asks for that. */
    public static Tensor oriented(Call call, Tensor operand, boolean transposed) {
        return transposed ? ReduceKernels.toEnd(call, operand, List.of(operand.rank() - 2)) : operand;
    }

    /** Where the matrix of {@code operand} starts that goes into matrix {@code index} of {@code result}. */
    public static int offset(Tensor operand, Tensor result, int index) {
        int offset = 0;
        int stride = operand.dim(-1) * operand.dim(-2);
        int rest = index;
        for (int back = 3; back <= operand.rank(); back++) {
            offset += operand.dim(-back) == 1 ? 0 : rest % result.dim(-back) * stride;
            rest /= result.dim(-back);
            stride *= operand.dim(-back);
        }
        return offset;
    }
}
