package dev.paddock.ops;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.stream.IntStream;

/** Operators on the diagonals and triangles of matrices. */
final class DiagonalLowerings {
    private DiagonalLowerings() {}

    static void register(Lowerings table) {
        table.add("tril x", op -> triangle(op.input("x"), op.integer("diagonal", 0), true));
        table.add("triu x", op -> triangle(op.input("x"), op.integer("diagonal", 0), false));
        table.add("tril_triu x", op -> triangle(op.input("x"), op.integer("diagonal", 0), op.flag("lower", true)))
                .legacy();
        table.add("tril_indices", op -> indices(op, "rows", "cols", true)).legacy();
        table.add("triu_indices", op -> indices(op, "row", "col", false)).legacy();
        table.add("diag x", op -> diag(op.input("x"), op.integer("offset", 0), op.number("padding_value", 0)))
                .legacy("diag_v2", "diag x=Diagonal");
        table.add("diag_embed input", DiagonalLowerings::diagEmbed).legacy();
        table.add("trace x", DiagonalLowerings::trace).legacy("trace x=Input");
    }

    /** For each place in a matrix of these sizes, its column less its row. */
    static Value offsets(Value rows, Value columns) {
        return rows.builder().iota(columns).sub(rows.builder().iota(rows).unsqueeze(1));
    }

    static Value triangle(Value x, int diagonal, boolean lower) {
        OperandException.require(!x.type().hasRank() || x.rank() >= 2, "%s is not a matrix", x);
        return inTriangle(x.shape().at(0, -2), x.shape().at(0, -1), diagonal, lower)
                .select(x, x.literal(0));
    }

    private static Value inTriangle(Value rows, Value columns, int diagonal, boolean lower) {
        Value limit = rows.builder().iota(rows).add(diagonal).unsqueeze(1);
        return lower
                ? rows.builder().iota(columns).le(limit)
                : rows.builder().iota(columns).ge(limit);
    }

    private static Value indices(OpContext op, String rowsName, String columnsName, boolean lower) {
        Value columns = op.scalar(columnsName, DType.INT64, 0);
        Value flat = inTriangle(op.scalar(rowsName, DType.INT64, 0), columns, op.integer("offset", 0), lower)
                .apply(new IndexOps.NonZero());
        Value width = columns.max(1);
        return op.builder().stack(List.of(flat.div(width), flat.mod(width)), 0).cast(op.dtype("dtype", DType.INT64));
    }

    /** The two axes go away, and the diagonal becomes the last. */
    static Value diagonal(Value x, int offset, int rowAxis, int columnAxis) {
        int row = x.axis(rowAxis);
        int column = x.axis(columnAxis);
        OperandException.require(row != column, "both axes of the diagonal are %s", row);
        IntStream others = IntStream.range(0, x.rank()).filter(axis -> axis != row && axis != column);
        Value flat = x.transpose(
                        IntStream.concat(others, IntStream.of(row, column)).toArray())
                .merge(x.rank() - 2, x.rank());
        double down = Math.max(-(long) offset, 0);
        double right = Math.max(offset, 0);
        Value width = x.size(column);
        Value index =
                x.builder().iota(x.size(row).sub(down).min(width.sub(right)).max(0));
        return flat.gather(-1, index.add(down).mul(width).add(index).add(right));
    }

    /** Square matrices with the last axis on a diagonal. */
    static Value embed(Value x, int offset, double padding) {
        long margin = Math.abs((long) offset);
        Value size = margin == 0 ? x.size(-1) : x.size(-1).add((double) margin);
        Value line = margin == 0
                ? x
                : x.builder().concat(List.of(x, x.literal(0).broadcast(x.sizes(0, x.rank() - 1), margin)), -1);
        return offsets(size, size).eq(offset).select(line.unsqueeze(offset >= 0 ? -1 : -2), x.literal(padding));
    }

    static Value diag(Value x, int offset, double padding) {
        return x.rank() <= 1 ? embed(x.padRank(1), offset, padding) : diagonal(x.withRank(2), offset, 0, 1);
    }

    private static Value diagEmbed(OpContext op) {
        Value square = embed(op.input("input"), op.integer("offset", 0), 0);
        int row = square.axis(op.integer("dim1", -2));
        int column = square.axis(op.integer("dim2", -1));
        OperandException.require(row != column, "both axes of the diagonal are %s", row);
        int[] order = new int[square.rank()];
        int next = 0;
        for (int axis = 0; axis < order.length; axis++) {
            order[axis] = axis == row ? -2 : axis == column ? -1 : next++;
        }
        return square.transpose(order);
    }

    private static Value trace(OpContext op) {
        Value line = diagonal(op.input("x"), op.integer("offset", 0), op.integer("axis1", 0), op.integer("axis2", 1));
        return line.reduce(ReduceOps.Reduction.SUM, -1).squeeze(-1);
    }
}
