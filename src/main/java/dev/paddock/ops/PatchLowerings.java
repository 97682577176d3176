package dev.paddock.ops;

import dev.paddock.graph.IndexOps;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.List;

/** Operators that move the pixels of images between their axes. */
final class PatchLowerings {
    private PatchLowerings() {}

    static void register(Lowerings table) {
        table.add(
                        "pixel_shuffle x",
                        op -> Images.inLayout(
                                op, op.input("x"), 2, x -> toPixels(x, Layers.positive(op, "upscale_factor", 1))))
                .legacy();
        table.add(
                        "pixel_unshuffle x",
                        op -> Images.inLayout(
                                op, op.input("x"), 2, x -> toChannels(x, Layers.positive(op, "downscale_factor", 1))))
                .legacy();
        table.add("channel_shuffle x", op -> shuffle(op, "groups")).legacy();
        table.add("shuffle_channel x", op -> shuffle(op, "group")).legacy();
        table.add("temporal_shift x", op -> Images.inLayout(op, op.input("x"), 2, x -> shiftInTime(op, x)))
                .legacy();
        table.add("unfold x", PatchLowerings::unfold).legacy("unfold out=Y");
        table.add("fold x", op -> Layers.widely(op.input("x"), x -> fold(op, x.withRank(3))))
                .legacy("fold out=Y");
    }

    private static Value toPixels(Value x, int factor) {
        return Layers.splitBy(Layers.splitBy(x, 3, factor), 3, factor)
                .transpose(0, 1, 4, 2, 5, 3)
                .merge(3, 5)
                .merge(1, 3);
    }

    private static Value toChannels(Value x, int factor) {
        return Layers.splitBy(Layers.splitBy(x, 2, factor), 1, factor)
                .transpose(0, 1, 3, 5, 2, 4)
                .merge(3, 6);
    }

    private static Value shuffle(OpContext op, String groups) {
        return Images.inLayout(
                op,
                op.input("x"),
                2,
                x -> Layers.splitInto(x, 3, Layers.positive(op, groups, 1))
                        .moveAxis(3, 4)
                        .merge(3, 5));
    }

    /** One share of the channels comes from the frame before, and the next from the frame after. */
    private static Value shiftInTime(OpContext op, Value x) {
        int frames = Layers.positive(op, "seg_num", 1);
        double ratio = op.number("shift_ratio", 0.25);
        OperandException.require(ratio >= 0 && ratio <= 0.5, "its shift_ratio is %s, but must be from 0 to 0.5", ratio);
        Value share = x.size(3).cast(DType.FLOAT32).mul(ratio);
        Value first = share.cast(DType.INT64);
        Value second = share.mul(2).cast(DType.INT64);
        Value clips = Layers.splitBy(x, 0, frames);
        Value earlier = PadLowerings.withZeros(clips.slice(4, 0, first).slice(1, 0, frames - 1), 1, 1, 0);
        Value later = PadLowerings.withZeros(clips.slice(4, first, second).slice(1, 1, frames), 1, 0, 1);
        return op.builder()
                .concat(List.of(earlier, later, clips.slice(4, second, x.size(3))), 4)
                .reshape(x.shape());
    }

    /** How patches lie along one axis of an image. */
    private record Patches(int taps, int stride, int dilation, int before, int after) {
        /** The paddings are top, left, bottom and right. */
        static Patches along(OpContext op, int axis) {
            int[] paddings = op.ints("paddings");
            Patches patches = new Patches(
                    op.ints("kernel_sizes")[axis],
                    op.ints("strides")[axis],
                    op.ints("dilations")[axis],
                    paddings[axis],
                    paddings[(axis + 2) % paddings.length]);
            OperandException.require(
                    patches.taps > 0
                            && patches.stride > 0
                            && patches.dilation > 0
                            && patches.before >= 0
                            && patches.after >= 0,
                    "its kernel sizes, strides and dilations must be positive, and its paddings not negative");
            return patches;
        }

        /** The positions [tap, patch] along a padded axis of this size. */
        Value positions(Value size) {
            Value room = size.sub(size.literal((taps - 1L) * dilation + 1));
            room.ge(0).require("the kernel is larger than the padded image");
            Value starts = size.builder()
                    .iota(room.floorDiv(size.literal(stride)).add(1))
                    .mul(stride);
            return size.builder().iota(taps).mul(dilation).unsqueeze(1).add(starts);
        }

        Value pad(Value x, int axis) {
            return PadLowerings.withZeros(x, axis, before, after);
        }
    }

    private static Value unfold(OpContext op) {
        Patches rows = Patches.along(op, 0);
        Patches columns = Patches.along(op, 1);
        Value x = columns.pad(rows.pad(op.input("x").withRank(4), 2), 3);
        return x.gather(3, columns.positions(x.size(3)))
                .gather(2, rows.positions(x.size(2)))
                .moveAxis(3, 4)
                .merge(4, 6)
                .merge(1, 4);
    }

    private static Value fold(OpContext op, Value x) {
        Patches rows = Patches.along(op, 0);
        Patches columns = Patches.along(op, 1);
        long[] sizes = op.longs("output_sizes");
        Value height = op.builder().scalar(DType.INT64, sizes[0] + rows.before() + rows.after());
        Value width = op.builder().scalar(DType.INT64, sizes[1] + columns.before() + columns.after());
        // As [row tap, column tap, row patch, column patch], like the input.
        Value positions = rows.positions(height)
                .mul(width)
                .unsqueeze(1)
                .unsqueeze(3)
                .add(columns.positions(width).unsqueeze(1));
        x.size(2)
                .eq(positions.size(2).mul(positions.size(3)))
                .require("the number of patches does not fit the output's sizes");
        Value patches = Layers.splitBy(x, 1, Math.multiplyExact(rows.taps(), columns.taps()))
                .merge(2, 4);
        Value zeros = x.literal(0).broadcast(patches.sizes(0, 2), height, width);
        return zeros.merge(2, 4)
                .apply(new IndexOps.Scatter(2, IndexOps.Combine.ADD), positions.flatten(), patches)
                .reshape(zeros.shape())
                .slice(2, rows.before(), rows.before() + sizes[0])
                .slice(3, columns.before(), columns.before() + sizes[1]);
    }
}
