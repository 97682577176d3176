package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Matrix products. */
final class MatrixLowerings {
    /** The axis that tells {@code cross} to take the first of size 3. */
    private static final int ANY_AXIS = 9;

    private MatrixLowerings() {}

    static void register(Lowerings table) {
        table.add("matmul x y", MatrixLowerings::matmul).legacy("matmul_v2 transpose_x=trans_x transpose_y=trans_y");
        table.add("legacy_matmul x y", MatrixLowerings::oldMatmul)
                .legacy("matmul transpose_x=transpose_X transpose_y=transpose_Y");
        table.add("matmul_with_flatten x y", MatrixLowerings::flatProduct).legacy("mul");
        table.add(
                        "bmm x y",
                        op -> op.input("x").withRank(3).matmul(op.input("y").withRank(3)))
                .legacy();
        table.add(
                        "mv x vec",
                        op -> matmul(op.input("x").withRank(2), op.input("vec").withRank(1), false, false))
                .legacy();
        table.add("addmm input x y", op -> addProduct(op, 2)).legacy("addmm alpha=Alpha beta=Beta");
        table.add("baddbmm input x y", op -> addProduct(op, 3));
        table.add("dot x y", MatrixLowerings::dot).legacy();
        table.add("kron x y", op -> kron(op.input("x"), op.input("y"))).legacy();
        table.add("cross x y", MatrixLowerings::cross).legacy("cross axis=dim");
        table.add(
                        "multi_dot x",
                        op -> op.inputs("x").stream()
                                .reduce((x, y) -> matmul(x, y, false, false))
                                .orElseThrow())
                .legacy();
        table.add("bilinear x y weight bias", MatrixLowerings::bilinear).legacy("bilinear_tensor_product");
        table.add(
                "linear_v2 input weight bias",
                op -> biased(
                        op, matmul(op.input("input"), op.input("weight"), false, op.flag("transpose_weight", false))));
        table.add("fc input w bias", MatrixLowerings::fullyConnected).legacy();
        table.add(
                        "batch_fc input w bias",
                        op -> op.input("input")
                                .matmul(op.input("w"))
                                .add(op.input("bias").unsqueeze(1)))
                .legacy();
        table.add("fused_gemm_epilogue x y bias", MatrixLowerings::gemmEpilogue).legacy();
        table.add("einsum x", op -> Einsum.of(op.text("equation", ""), op.inputs("x")))
                .legacy("einsum x=Operands");
    }

    private static Value matmul(OpContext op) {
        return matmul(op.input("x"), op.input("y"), op.flag("transpose_x", false), op.flag("transpose_y", false));
    }

    /** NumPy's matmul: a vector is a row on the left and a column on the right, and is never transposed. */
    static Value matmul(Value x, Value y, boolean transposeX, boolean transposeY) {
        OperandException.require(x.rank() > 0 && y.rank() > 0, "%s and %s cannot be multiplied as matrices", x, y);
        boolean row = x.rank() == 1;
        boolean column = y.rank() == 1;
        Value product = (row ? x.unsqueeze(0) : x)
                .apply(new NetworkOps.MatMul(transposeX && !row, transposeY && !column), column ? y.unsqueeze(1) : y);
        return row && column
                ? product.squeeze(-2, -1)
                : row ? product.squeeze(-2) : column ? product.squeeze(-1) : product;
    }

    /** Unlike its successor, it transposes vectors too. */
    private static Value oldMatmul(OpContext op) {
        if (op.integer("head_number", 1) != 1) {
            throw op.unsupported("with several heads");
        }
        Value x = op.input("x");
        Value y = op.input("y");
        boolean transposeX = op.flag("transpose_x", false);
        boolean transposeY = op.flag("transpose_y", false);
        Value product = matmul(
                transposeX && x.rank() == 1 ? x.unsqueeze(0) : x,
                transposeY && y.rank() == 1 ? y.unsqueeze(1) : y,
                transposeX,
                transposeY);
        return times(product, op.number("alpha", 1));
    }

    private static Value flatProduct(OpContext op) {
        Value x = op.input("x");
        Value y = op.input("y");
        int rowAxes = op.integer("x_num_col_dims", 1);
        int depthAxes = op.integer("y_num_col_dims", 1);
        Value product =
                x.merge(rowAxes, x.rank()).matmul(y.merge(depthAxes, y.rank()).merge(0, depthAxes));
        return y.rank() == depthAxes + 1 ? product : product.reshape(x.sizes(0, rowAxes), y.sizes(depthAxes, y.rank()));
    }

    private static Value times(Value x, double factor) {
        return factor == 1 ? x : x.mul(factor);
    }

    private static Value biased(OpContext op, Value x) {
        return op.optionalInput("bias").map(x::add).orElse(x);
    }

    /** As in BLAS, a beta of 0 leaves the input unread, so that a NaN in it does not spread. */
    private static Value addProduct(OpContext op, int rank) {
        Value product = times(op.input("x").withRank(rank).matmul(op.input("y").withRank(rank)), op.number("alpha", 1));
        double beta = op.number("beta", 1);
        return beta == 0 ? product : product.add(times(op.input("input"), beta));
    }

    /** Whether the file gives a result this rank, which tells if its writer still kept an axis of size 1 there. */
    static boolean declaresRank(OpContext op, String result, int rank) {
        return op.declared(result).stream()
                .anyMatch(type ->
                        type instanceof Declared.Dense dense && dense.dims().size() == rank);
    }

    private static Value dot(OpContext op) {
        Value x = op.input("x");
        Sizes.requireSameShape(x, op.input("y"), "the operands differ in shape");
        Value sums = x.mul(op.input("y")).padRank(1).reduce(ReduceOps.Reduction.SUM, -1);
        return declaresRank(op, "out", sums.rank()) ? sums : sums.squeeze(-1);
    }

    private static Value kron(Value x, Value y) {
        int rank = Math.max(x.rank(), y.rank());
        Value coarse = x.padRank(rank);
        Value fine = y.padRank(rank);
        for (int axis = 0; axis < rank; axis++) {
            coarse = coarse.unsqueeze(2 * axis + 1);
            fine = fine.unsqueeze(2 * axis);
        }
        return coarse.mul(fine).apply(new ShapeOps.Regroup(Collections.nCopies(rank, 2)));
    }

    private static Value cross(OpContext op) {
        Value x = op.input("x");
        Value y = op.input("y");
        int asked = op.integer("axis", ANY_AXIS);
        int axis = asked != ANY_AXIS
                ? asked
                : IntStream.range(0, x.rank())
                        .filter(i -> x.dim(i) == 3)
                        .findFirst()
                        .orElseThrow(() -> new OperandException("%s has no axis of size 3", x));
        x.size(axis).eq(3).and(y.size(axis).eq(3)).require("the axis of a cross product must have size 3");
        Value next = op.builder().vector(1, 2, 0);
        Value previous = op.builder().vector(2, 0, 1);
        return x.gather(axis, next)
                .mul(y.gather(axis, previous))
                .sub(x.gather(axis, previous).mul(y.gather(axis, next)));
    }

    private static Value bilinear(OpContext op) {
        return biased(op, Einsum.of("bi,oij,bj->bo", List.of(op.input("x"), op.input("weight"), op.input("y"))));
    }

    private static Value fullyConnected(OpContext op) {
        Value x = op.input("input");
        // Padded weights have four spare rows and columns.
        Value weights = op.flag("padding_weights", false)
                ? op.input("w").slice(0, 0, -4).slice(1, 0, -4)
                : op.input("w");
        Value product = x.merge(op.integer("in_num_col_dims", 1), x.rank()).matmul(weights);
        Value sum = op.optionalInput("bias")
                .map(bias -> product.add(bias.flatten()))
                .orElse(product);
        return op.choice("activation_type", "", "relu").isEmpty() ? sum : sum.map(UnaryFn.RELU);
    }

    private static Value gemmEpilogue(OpContext op) {
        Value sum =
                biased(op, matmul(op.input("x"), op.input("y"), op.flag("trans_x", false), op.flag("trans_y", false)));
        return switch (op.choice("activation", "none", "relu", "gelu")) {
            case "relu" -> sum.map(UnaryFn.RELU);
            // cuBLAS has only the approximation by tanh.
            case "gelu" ->
                sum.mul(sum)
                        .mul(0.044715)
                        .add(1)
                        .mul(sum)
                        .mul(2 * Math.sqrt(2 / Math.PI))
                        .sigmoid()
                        .mul(sum);
            default -> sum;
        };
    }
}
