package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Operators on tensors that are divided into sequences, which Paddle calls LoD tensors. */
final class SequenceLowerings {
    private SequenceLowerings() {}

    static void register(Lowerings table) {
        table.addMany("sequence_pool x -> out max_index", SequenceLowerings::pool)
                .legacy();
        table.add("sequence_softmax x", SequenceLowerings::softmax).legacy();
        table.add("sequence_conv x padding_data filter", SequenceLowerings::convolve)
                .legacy(
                        "sequence_conv context_length=contextLength context_start=contextStart context_stride=contextStride padding_trainable=paddingTrainable");
        table.add("row_conv x filter", SequenceLowerings::lookAhead).legacy();
        table.addMany("sequence_expand x y", SequenceLowerings::expand).legacy();
        table.oldMany("sequence_expand_as x y", SequenceLowerings::expandAs).legacy();
        table.oldMany("sequence_concat x", SequenceLowerings::concat).legacy();
        table.old("sequence_reverse x -> y", SequenceLowerings::reverse).legacy();
        table.oldMany("sequence_pad x pad_value -> out length", SequenceLowerings::pad)
                .legacy();
        table.oldMany("sequence_unpad x length", SequenceLowerings::unpad).legacy();
        table.oldMany("sequence_reshape x", SequenceLowerings::reshape).legacy();
        table.oldMany("sequence_slice x offset length", SequenceLowerings::slice)
                .legacy();
        table.old("sequence_enumerate x", SequenceLowerings::enumerate).legacy();
        table.old("sequence_scatter x ids updates", SequenceLowerings::scatter).legacy();
        table.oldMany("sequence_erase x", SequenceLowerings::erase).legacy();
        table.addMany("lod_reset x y", SequenceLowerings::reset).legacy();
        table.addMany("im2sequence x y", SequenceLowerings::patches).legacy();
    }

    private static void pool(OpContext op) {
        List<Value> levels = Sequences.levels(op, "x");
        Value pooled =
                Sequences.of(op, "x").summarize(Sequences.ranked(op, "x"), summary(op), op.number("pad_value", 0));
        Sequences.result(op, "out", pooled, levels.subList(0, levels.size() - 1));
    }

    private static SequenceOps.Summary summary(OpContext op) {
        return SequenceOps.Summary.valueOf(
                op.choice("pooltype", "AVERAGE", "SUM", "SQRT", "MAX", "MIN", "FIRST", "LAST"));
    }

    private static Value softmax(OpContext op) {
        Sequences sequences = Sequences.of(op, "x");
        Value x = op.input("x").reshape(sequences.rows());
        Value powers = x.sub(sequences.spread(sequences.summarize(x, SequenceOps.Summary.MAX, 0)))
                .exp();
        return powers.div(sequences.spread(sequences.summarize(powers, SequenceOps.Summary.SUM, 0)))
                .reshape(op.input("x").shape());
    }

    static Value convolve(OpContext op) {
        Value x = op.input("x").withRank(2);
        if (op.integer("context_stride", 1) != 1) {
            throw op.unsupported("with a stride other than 1");
        }
        int first = op.integer("context_start", 0);
        int width = op.integer("context_length", 1);
        Value padding = op.flag("padding_trainable", false)
                ? op.input("padding_data").reshape(Math.max(0, -first) + Math.max(0, first + width - 1), x.size(1))
                : x.literal(0).broadcast(1, x.size(1));
        return Sequences.of(op, "x")
                .windows(x, first, width, padding)
                .merge(1, 3)
                .matmul(op.input("filter").withRank(2));
    }

    private static Value lookAhead(OpContext op) {
        Value given = Sequences.ranked(op, "x");
        Value filter = op.input("filter").withRank(2);
        boolean padded = given.rank() == 3;
        Sequences sequences = padded ? Sequences.even(given.size(0), given.size(1)) : Sequences.of(op, "x");
        Value x = padded ? given.merge(0, 2) : given.withRank(2);
        Value windows = sequences.windows(x, 0, filter.dim(0), x.literal(0).broadcast(1, filter.size(1)));
        return windows.mul(filter).reduce(ReduceOps.Reduction.SUM, 1).reshape(given.shape());
    }

    private static void expand(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        List<Value> levels = Sequences.levels(op, "y");
        Sequences copies = Sequences.ofOffsets(levels.get(Type.axis(op.integer("ref_level", -1), levels.size())));
        if (op.operand("x").lod().isEmpty()) {
            Sequences.result(op, "out", repeatRows(x, copies), List.of());
            return;
        }
        // An input that came without offsets counts as one sequence, but here Paddle takes each row for one.
        Sequences given = Sequences.of(op, "x");
        Value offsets = op.builder()
                .branch(
                        given.count().eq(1).and(copies.count().ne(1)),
                        () -> List.of(op.builder().iota(x.size(0).add(1))),
                        () -> List.of(given.offsets()))
                .get(0);
        Sequences source = new Sequences(offsets, x.size(0));
        offsets.at(0, -1).eq(x.size(0)).require("its sequences do not cover its rows");
        Sequences result = Sequences.ofLengths(repeatRows(source.lengths(), copies));
        result.result(op, "out", result.take(x, copies.spread(offsets)));
    }

    private static void expandAs(OpContext op) {
        Sequences copies = Sequences.of(op, "y");
        copies.result(op, "out", repeatRows(Sequences.ranked(op, "x"), copies));
    }

    private static Value repeatRows(Value x, Sequences copies) {
        x.size(0).eq(copies.count()).require("it needs as many rows or sequences in X as there are sequences in Y");
        return copies.spread(x);
    }

    private static void concat(OpContext op) {
        Builder builder = op.builder();
        List<Value> starts = new ArrayList<>();
        List<Value> lengths = new ArrayList<>();
        Value before = builder.scalar(DType.INT64, 0);
        for (Operand part : op.operands("x")) {
            Sequences sequences = Sequences.of(op, part);
            sequences.offsets().at(0, -1).eq(sequences.rows()).require("its sequences do not cover its rows");
            starts.add(sequences.starts().add(before));
            lengths.add(sequences.lengths());
            before = before.add(sequences.rows());
        }
        Value table = builder.stack(lengths, 1);
        Value joined = Sequences.ofLengths(table)
                .take(
                        builder.concat(op.inputs("x"), 0),
                        builder.stack(starts, 1).flatten());
        Sequences.ofLengths(table.reduce(ReduceOps.Reduction.SUM, 1)).result(op, "out", joined);
    }

    private static Value reverse(OpContext op) {
        Sequences sequences = Sequences.of(op, "x");
        Value lasts = sequences.starts().add(sequences.lengths()).sub(1);
        return op.input("x").gather(0, sequences.spread(lasts).sub(sequences.positions()));
    }

    private static void pad(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        Sequences sequences = Sequences.at(op, "x", 0);
        int asked = op.integer("padded_length", -1);
        Value steps = asked < 0 ? sequences.longest() : op.builder().scalar(DType.INT64, asked);
        sequences.longest().le(steps).require("a sequence is longer than padded_length");
        op.dropLod();
        op.result("out", sequences.pad(x, steps, op.input("pad_value")));
        // Before Paddle 1.6 the lengths were a column.
        boolean column = op.declared("length").stream()
                .anyMatch(type ->
                        type instanceof Declared.Dense dense && dense.dims().size() == 2);
        op.result("length", column ? sequences.lengths().unsqueeze(1) : sequences.lengths());
    }

    private static void unpad(OpContext op) {
        Value x = Sequences.ranked(op, "x");
        Sequences sequences = Sequences.ofLengths(op.input("length"));
        sequences.result(op, "out", sequences.unpad(x.rank() == 2 ? x.unsqueeze(2) : x));
    }

    private static void reshape(OpContext op) {
        Value x = op.input("x").withRank(2);
        int width = op.integer("new_dim", 0);
        OperandException.require(width > 0, "new_dim is %s", width);
        Value elements = Sequences.of(op, "x").offsets().mul(x.size(1));
        elements.mod(elements.literal(width)).eq(0).require("a sequence does not split into rows of new_dim");
        Sequences.result(op, "out", x.reshape(-1, width), List.of(elements.div(width)));
    }

    private static void slice(OpContext op) {
        Sequences source = Sequences.of(op, "x");
        Value from = op.input("offset").reshape(source.count()).cast(DType.INT64);
        Sequences result = Sequences.ofLengths(op.input("length").reshape(source.count()));
        from.ge(0).and(from.le(source.lengths().sub(result.lengths()))).require("a slice lies outside its sequence");
        result.result(
                op,
                "out",
                result.take(Sequences.ranked(op, "x"), source.starts().add(from)));
    }

    private static Value enumerate(OpContext op) {
        Sequences sequences = Sequences.of(op, "x");
        Value x = op.input("x").reshape(sequences.rows());
        return sequences.windows(
                x,
                0,
                op.integer("win_size", 1),
                x.literal(op.longValue("pad_value", 0)).flatten());
    }

    private static Value scatter(OpContext op) {
        op.dropLod();
        Value x = op.input("x");
        Sequences sequences = Sequences.of(op, "ids");
        Value width = x.merge(1, x.rank()).size(1);
        Value ids = op.input("ids").reshape(sequences.rows()).cast(DType.INT64);
        sequences.count().eq(x.size(0)).require("it needs a sequence of ids for each row of X");
        ids.ge(0).and(ids.lt(width)).require("an id is out of range");
        return x.flatten()
                .apply(
                        new IndexOps.Scatter(0, IndexOps.Combine.ADD),
                        sequences.owners().mul(width).add(ids),
                        op.input("updates").flatten())
                .reshape(x.shape());
    }

    private static void erase(OpContext op) {
        Sequences sequences = Sequences.of(op, "x");
        Value x = op.input("x").reshape(sequences.rows(), 1);
        Value stays = op.builder().scalar(DType.BOOL, 1).broadcast(x.shape());
        for (long token : op.longs("tokens")) {
            stays = stays.and(x.ne(x.literal(token)));
        }
        Value kept = stays.apply(new IndexOps.NonZero());
        List<Value> levels = new ArrayList<>(Sequences.levels(op, "x"));
        levels.set(levels.size() - 1, sequences.keeping(kept).offsets());
        Sequences.result(op, "out", x.gather(0, kept), levels);
    }

    private static void reset(OpContext op) {
        Value x = op.input("x");
        List<Value> levels = new ArrayList<>();
        if (op.has("y") && !op.operand("y").lod().isEmpty()) {
            levels.addAll(Sequences.levels(op, "y"));
        } else {
            levels.addAll(op.flag("append", false) ? op.operand("x").lod() : List.of());
            Value offsets = op.vector(op.has("y") ? "y" : "target_lod");
            offsets.at(0, 0)
                    .eq(0)
                    .and(Sequences.ofOffsets(offsets).lengths().ge(0))
                    .require("its offsets must start at 0 and never fall");
            levels.add(offsets);
        }
        levels.get(levels.size() - 1)
                .at(0, -1)
                .eq(Sequences.rowsOf(x))
                .require("its offsets must end at the number of rows");
        Sequences.result(op, "out", x, levels);
    }

    private static void patches(OpContext op) {
        Builder builder = op.builder();
        Value images = op.input("x").withRank(4);
        int[] kernel = op.ints("kernels");
        int[] strides = op.ints("strides");
        int[] pads = op.ints("paddings");
        Value sides = builder.vector(pads[0] + pads[2] - kernel[0], pads[1] + pads[3] - kernel[1]);
        UnaryOperator<Value> fitting =
                sizes -> sizes.add(sides).div(builder.vector(strides)).add(1);
        Value grid = fitting.apply(images.sizes(2, 4));
        Value x = images.apply(
                new ShapeOps.Pad(),
                builder.vector(0, 0, pads[0], pads[1]),
                builder.vector(0, 0, pads[2], pads[3]),
                images.literal(0));
        for (int axis = 1; axis >= 0; axis--) {
            x = x.gather(
                    2 + axis,
                    builder.iota(grid.at(0, axis))
                            .mul(strides[axis])
                            .unsqueeze(1)
                            .add(builder.iota(kernel[axis])));
        }
        Value rows = x.transpose(0, 2, 4, 1, 3, 5).merge(3, 6).merge(0, 3);
        Sequences sequences = Sequences.even(images.size(0), grid.at(0, 0).mul(grid.at(0, 1)));
        if (!op.has("y")) {
            sequences.result(op, "out", rows);
            return;
        }
        // In a batch of several, Y says how much of each image is not padding.
        Value shrinking = op.vector("out_stride");
        Value real = op.input("y")
                .reshape(images.size(0), 2)
                .cast(DType.INT64)
                .add(shrinking)
                .sub(1)
                .div(shrinking);
        Value used = images.size(0).gt(1).select(fitting.apply(real), grid);
        used.le(grid).require("an image's real size exceeds the batch's");
        Value kept = builder.iota(grid.at(0, 0))
                .unsqueeze(1)
                .lt(used.at(1, 0).alignAt(0, 3))
                .and(builder.iota(grid.at(0, 1)).lt(used.at(1, 1).alignAt(0, 3)))
                .apply(new IndexOps.NonZero());
        sequences.keeping(kept).result(op, "out", rows.gather(0, kept));
    }
}
