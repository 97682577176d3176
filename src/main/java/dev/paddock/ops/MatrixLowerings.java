package dev.paddock.ops;

import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Value;

/** Matrix products. */
final class MatrixLowerings {
    private MatrixLowerings() {}

    static void register(Lowerings table) {
        table.add("matmul x y", MatrixLowerings::matmul).legacy("matmul_v2 transpose_x=trans_x transpose_y=trans_y");
        table.add("legacy_matmul x y", op -> matmul(op).mul(op.number("alpha", 1))).legacy("matmul transpose_x=transpose_X transpose_y=transpose_Y");
        table.add("matmul_with_flatten x y", MatrixLowerings::flatProduct).legacy("mul");
        table.add("bmm x y", op -> op.input("x").withRank(3).matmul(op.input("y").withRank(3))).legacy();
    }

    private static Value matmul(OpContext op) {
        return matmul(op.input("x"), op.input("y"), op.flag("transpose_x", false), op.flag("transpose_y", false));
    }

    /** NumPy's matmul: a vector is a row on the left and a column on the right, and is never transposed. */
    static Value matmul(Value x, Value y, boolean transposeX, boolean transposeY) {
        boolean row = x.rank() == 1;
        boolean column = y.rank() == 1;
        Value product = (row ? x.unsqueeze(0) : x).apply(new NetworkOps.MatMul(transposeX && !row, transposeY && !column), column ? y.unsqueeze(1) : y);
        return row && column ? product.squeeze(-2, -1) : row ? product.squeeze(-2) : column ? product.squeeze(-1) : product;
    }

    private static Value flatProduct(OpContext op) {
        Value x = op.input("x");
        Value y = op.input("y");
        int rowAxes = op.integer("x_num_col_dims", 1);
        int depthAxes = op.integer("y_num_col_dims", 1);
        Value product = x.merge(rowAxes, x.rank()).matmul(y.merge(depthAxes, y.rank()).merge(0, depthAxes));
        return y.rank() == depthAxes + 1 ? product : product.reshape(x.sizes(0, rowAxes), y.sizes(depthAxes, y.rank()));
    }
}
