package dev.paddock.ops;

import dev.paddock.graph.OperandException;
import dev.paddock.graph.RegionOps;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import java.util.ArrayList;
import java.util.List;

/** Pooling over regions of interest, and deformable convolution. */
final class RegionLowerings {
    private RegionLowerings() {}

    static void register(Lowerings table) {
        table.addMany(
                        "roi_align x boxes boxes_num",
                        op -> crop(
                                op,
                                new RegionOps.AlignedCrop(
                                        height(op),
                                        width(op),
                                        scale(op),
                                        op.integer("sampling_ratio", -1),
                                        op.flag("aligned", false))))
                .legacy("roi_align boxes=ROIs boxes_num=RoisNum");
        table.addMany(
                        "roi_pool x boxes boxes_num -> out arg_max",
                        op -> crop(op, new RegionOps.MaxCrop(height(op), width(op), scale(op))))
                .legacy("roi_pool boxes=ROIs boxes_num=RoisNum");
        table.addMany(
                        "psroi_pool x boxes boxes_num",
                        op -> crop(
                                op,
                                new RegionOps.PositionSensitiveCrop(
                                        height(op), width(op), scale(op), op.integer("output_channels", 1))))
                .legacy("psroi_pool boxes=ROIs boxes_num=RoisNum");
        table.add("deformable_conv x offset filter mask", RegionLowerings::deformable)
                .legacy("deformable_conv x=Input out=Output", "deformable_conv_v1 x=Input out=Output");
    }

    private static int height(OpContext op) {
        return op.integer("pooled_height", 1);
    }

    private static int width(OpContext op) {
        return op.integer("pooled_width", 1);
    }

    private static double scale(OpContext op) {
        return op.number("spatial_scale", 1);
    }

    private static void crop(OpContext op, RegionOps.Crop crop) {
        Value x = op.input("x").transpose(0, 2, 3, 1);
        Sequences images = Sequences.of(op, "boxes", "boxes_num");
        images.count().eq(x.size(0)).or(images.rows().eq(0)).require("it needs a count of boxes for each image");
        Value cells = x.apply(crop, op.input("boxes").withRank(2), images.owners());
        Sequences.result(
                op, "out", cells.transpose(0, 3, 1, 2), op.operand("boxes").lod());
    }

    private static Value deformable(OpContext op) {
        Value filter = op.input("filter").withRank(4);
        int groups = op.integer("groups", 1);
        int moved = op.integer("deformable_groups", 1);
        OperandException.require(
                groups > 0 && filter.dim(0) % groups == 0,
                "the filter %s does not split into %s groups",
                filter,
                groups);
        int taps = filter.dim(2) * filter.dim(3);
        List<Value> operands = new ArrayList<>(List.of(op.input("x").transpose(0, 2, 3, 1)));
        Value moves = op.input("offset").transpose(0, 2, 3, 1);
        operands.add(moves.reshape(moves.sizes(0, 3), moved, taps, 2));
        if (op.has("mask")) {
            Value mask = op.input("mask").transpose(0, 2, 3, 1);
            operands.add(mask.reshape(mask.sizes(0, 3), moved, taps));
        }
        List<Integer> pads = pair(op, "paddings");
        Window window = new Window(pair(op, "strides"), pair(op, "dilations"), pads, pads, false);
        Value patches = op.builder().apply(new RegionOps.MovedPatches(window, filter.dim(2), filter.dim(3)), operands);
        Value rows = patches.reshape(patches.merge(0, 3).size(0), taps, groups, filter.dim(1))
                .transpose(2, 0, 1, 3)
                .merge(2, 4);
        Value weights = filter.reshape(groups, filter.dim(0) / groups, filter.dim(1), taps)
                .transpose(0, 3, 2, 1)
                .merge(1, 3);
        Value product = groups == 1
                ? patches.merge(3, 5).matmul(weights.squeeze(0))
                : rows.matmul(weights).transpose(1, 0, 2).reshape(patches.sizes(0, 3), filter.dim(0));
        return product.transpose(0, 3, 1, 2);
    }

    private static List<Integer> pair(OpContext op, String name) {
        int[] values = op.ints(name);
        OperandException.require(values.length == 2, "its %s must be two numbers, not %s", name, values);
        return List.of(values[0], values[1]);
    }
}
