package dev.paddock.task.vision;

import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.ModelConfig.Dialect;
import dev.paddock.task.config.Section;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.vision.Preprocessor.Padding;
import dev.paddock.task.vision.Preprocessor.Reshaping;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Reads a configuration's pre-processing. The toolkits give the same names different defaults and axis orders. */
final class Steps {
    private static final double[] IMAGENET_MEAN = {0.485, 0.456, 0.406};
    private static final double[] IMAGENET_STD = {0.229, 0.224, 0.225};
    private static final int LONGEST_SIDE = 1 << 15;

    private final TaskKind kind;
    private final Dialect dialect;
    private final ImageInput input;
    private final List<Reshaping> reshapings = new ArrayList<>();
    private final List<Padding> paddings = new ArrayList<>();
    /** So far, a level becomes {@code level * gain + offset}. */
    private final double[] gain;

    private final double[] offset;
    private boolean bgr;

    private Steps(TaskKind kind, Dialect dialect, ImageInput input) {
        this.kind = kind;
        this.dialect = dialect;
        this.input = input;
        this.gain = new double[input.planes()];
        this.offset = new double[input.planes()];
        Arrays.fill(gain, 1);
    }

    static Preprocessor of(TaskKind kind, ModelConfig config, ImageInput input) {
        Steps steps = new Steps(kind, config.dialect(), input);
        steps.bgr = !config.root().text("TransformsMode", "RGB").equals("RGB");
        if (config.steps().isEmpty()) {
            steps.addStandard();
        }
        config.steps().forEach(steps::add);
        if (steps.reshapings.isEmpty() && steps.paddings.isEmpty() && input.isFixed()) {
            steps.resizeTo(input.width(), input.height(), Interpolation.LINEAR);
        }
        return steps.finish();
    }

    private Preprocessor finish() {
        double[] mean = IntStream.range(0, gain.length)
                .mapToDouble(i -> -offset[i] / gain[i])
                .toArray();
        double[] std = DoubleStream.of(gain).map(factor -> 1 / factor).toArray();
        return new Preprocessor(reshapings, new Normalizer(1, mean, std, bgr), paddings);
    }

    private void addStandard() {
        if (kind == TaskKind.IMAGE_CLASSIFICATION && (!input.isFixed() || input.width() == input.height())) {
            int side = input.isFixed() ? input.width() : 224;
            resizeShort((int) Math.rint(side * 256.0 / 224), 0, Interpolation.LINEAR);
            reshapings.add((frame, memory) -> frame.centre(side, side));
        } else if (kind == TaskKind.OBJECT_DETECTION) {
            resizeTo(
                    input.isFixed() ? input.width() : 640, input.isFixed() ? input.height() : 640, Interpolation.CUBIC);
        }
        normalize(Section.empty("Normalize"), 1 / 255.0);
    }

    private void add(Section step) {
        boolean old = dialect == Dialect.PADDLEX_1;
        boolean detection = kind == TaskKind.OBJECT_DETECTION;
        int before = reshapings.size();
        switch (step.name()) {
            case "DecodeImage" ->
                bgr = !step.flag("to_rgb", true) || step.text("img_mode", "RGB").equals("BGR");
            case "ResizeImage" -> resizeImage(step);
            case "Resize" -> resize(step, detection && !old);
            case "ResizeByShort" -> {
                // PaddleX 1 resizes for segmentation by nearest neighbours.
                boolean coarse = old && kind == TaskKind.SEMANTIC_SEGMENTATION;
                int longest = step.integer("max_size", old && kind != TaskKind.IMAGE_CLASSIFICATION ? 1333 : 0);
                resizeShort(side(step, "short_size"), longest, coarse ? Interpolation.NEAREST : Interpolation.LINEAR);
            }
            case "ResizeByLong" -> {
                double side = side(step, "long_size");
                reshapings.add(
                        (frame, memory) -> frame.scaled(side / frame.longSide(), 1, Interpolation.LINEAR, memory));
            }
            case "CropImage", "CenterCrop" -> {
                int[] size = sides(step, step.name().equals("CropImage") ? "size" : "crop_size", 224);
                reshapings.add((frame, memory) -> frame.centre(size[0], size[1]));
            }
            case "NormalizeImage" -> normalizeImage(step);
            case "Normalize" -> normalizeRange(step);
            case "Pad" -> {
                int[] size = sides(step, "size");
                double[] fill = perPlane(step, "fill_value", dialect == Dialect.PADDLEX ? 127.5 : 114);
                paddings.add(new Padding(size[1], size[0], 1, fill));
            }
            case "PadStride" -> padToMultiple(step.integer("stride", dialect == Dialect.PADDLEX ? 32 : 0));
            case "Padding" -> {
                if (step.has("target_size") || !detection) {
                    int[] size = sides(step, "target_size");
                    double[] fill = perPlane(step, "im_padding_value", detection ? 0 : 127.5);
                    paddings.add(new Padding(size[0], size[1], 1, fill));
                } else {
                    padToMultiple(step.integer("coarsest_stride", 1));
                }
            }
            case "Permute" -> bgr = step.flag("to_bgr", bgr);
            case "ToCHWImage" -> {}
            default -> throw step.unsupported();
        }
        if (reshapings.size() > before && !paddings.isEmpty()) {
            throw ModelConfig.misfit("The step '%s' is not supported after padding.".formatted(step.name()));
        }
    }

    private void resizeImage(Section step) {
        Interpolation how = interpolation(step, "interpolation", Interpolation.LINEAR);
        if (step.has("resize_short")) {
            resizeShort(side(step, "resize_short"), 0, how);
        } else {
            int[] size = sides(step, "size");
            resizeTo(size[0], size[1], how);
        }
    }

    private void resize(Section step, boolean heightFirst) {
        boolean paddlex = dialect == Dialect.PADDLEX;
        if (step.has("max_size")) {
            throw step.unsupported("max_size");
        }
        if (paddlex && !heightFirst && step.integers("target_size", -1)[0] == -1) {
            return;
        }
        int[] size = sides(step, "target_size");
        int width = size[heightFirst ? 1 : 0];
        int height = size[heightFirst ? 0 : 1];
        Interpolation how =
                interpolation(step, "interp", paddlex && heightFirst ? Interpolation.CUBIC : Interpolation.LINEAR);
        int divisor = step.has("size_divisor")
                ? side(step, "size_divisor")
                : paddlex && !heightFirst && !step.mentions("size_divisor") ? 32 : 1;
        if (!step.flag("keep_ratio", paddlex ? !heightFirst : dialect == Dialect.PADDLE_DETECTION)) {
            resizeTo(Frame.roundUp(width, divisor), Frame.roundUp(height, divisor), how);
        } else if (dialect == Dialect.PADDLE_DETECTION) {
            reshapings.add((frame, memory) -> {
                double factor = shortFactor(frame, Math.min(width, height), Math.max(width, height));
                return frame.sampled(factor, factor, how, memory);
            });
        } else {
            reshapings.add((frame, memory) -> frame.scaled(frame.factorToFit(width, height), divisor, how, memory));
        }
    }

    private void resizeTo(int width, int height, Interpolation how) {
        reshapings.add((frame, memory) -> frame.resized(width, height, how, memory));
    }

    private void resizeShort(int side, int longest, Interpolation how) {
        reshapings.add((frame, memory) -> frame.scaled(shortFactor(frame, side, longest), 1, how, memory));
    }

    /** Brings the short side to {@code side}, unless the long one would pass a positive {@code longest}. */
    private static double shortFactor(Frame frame, int side, int longest) {
        double factor = (double) side / frame.shortSide();
        boolean tooLong = longest > 0 && Math.rint(factor * frame.longSide()) > longest;
        return tooLong ? (double) longest / frame.longSide() : factor;
    }

    private void padToMultiple(int stride) {
        paddings.add(new Padding(0, 0, Math.max(1, stride), new double[gain.length]));
    }

    private void normalizeImage(Section step) {
        double scale = step.number("scale", step.flag("is_scale", true) ? 1 / 255.0 : 1);
        String type = step.text("norm_type", "mean_std");
        if (type.equals("mean_std") || (type.equals("none") && dialect == Dialect.PADDLEX)) {
            normalize(step, scale);
        } else {
            IntStream.range(0, gain.length).forEach(plane -> map(plane, scale, 0));
        }
    }

    private void normalizeRange(Section step) {
        if (dialect == Dialect.PADDLE_DETECTION) {
            // Only the exports of its static-graph releases have this step, and all their others differ too.
            throw step.unsupported();
        }
        double[] least = perPlane(step, "min_val", 0);
        double[] most = perPlane(step, "max_val", 255);
        for (int plane = 0; plane < gain.length; plane++) {
            if (most[plane] <= least[plane]) {
                throw step.invalid("max_val", "above 'min_val'");
            }
            map(plane, 1 / (most[plane] - least[plane]), -least[plane] / (most[plane] - least[plane]));
        }
        normalize(step, 1);
    }

    private void normalize(Section step, double scale) {
        boolean centred = kind == TaskKind.SEMANTIC_SEGMENTATION || gain.length == 1;
        double[] mean = perPlane(step, "mean", centred ? new double[] {0.5} : IMAGENET_MEAN);
        double[] std = perPlane(step, "std", centred ? new double[] {0.5} : IMAGENET_STD);
        for (int plane = 0; plane < gain.length; plane++) {
            if (std[plane] == 0 || scale == 0) {
                throw step.invalid(scale == 0 ? "scale" : "std", "other than 0");
            }
            map(plane, scale / std[plane], -mean[plane] / std[plane]);
        }
    }

    /** Applies {@code x * factor + shift} to the levels, and to the padding that there is so far. */
    private void map(int plane, double factor, double shift) {
        gain[plane] *= factor;
        offset[plane] = offset[plane] * factor + shift;
        paddings.forEach(padding -> padding.fill()[plane] = padding.fill()[plane] * factor + shift);
    }

    private double[] perPlane(Section step, String key, double... fallback) {
        double[] values = step.numbers(key, fallback);
        if (values.length != gain.length && DoubleStream.of(values).distinct().count() != 1) {
            throw step.invalid(key, "one number for each of the model's %s channels".formatted(gain.length));
        }
        return IntStream.range(0, gain.length)
                .mapToDouble(plane -> values[plane % values.length])
                .toArray();
    }

    private static int side(Section step, String key) {
        int[] sides = sides(step, key);
        if (sides[0] != sides[1]) {
            throw step.invalid(key, "one size");
        }
        return sides[0];
    }

    /** Two sizes, as written; one stands for both. */
    private static int[] sides(Section step, String key, int... fallback) {
        int[] sides = step.integers(key, fallback);
        if (sides.length < 1 || sides.length > 2 || IntStream.of(sides).anyMatch(n -> n < 1 || n > LONGEST_SIDE)) {
            throw step.invalid(key, "one or two sizes from 1 to " + LONGEST_SIDE);
        }
        return new int[] {sides[0], sides[sides.length - 1]};
    }

    private static Interpolation interpolation(Section step, String key, Interpolation fallback) {
        String backend = step.text("backend", "cv2").toLowerCase(Locale.ROOT);
        boolean pillow = backend.equals("pil");
        if (!pillow && !backend.equals("cv2")) {
            throw step.unsupported("backend");
        }
        return switch (step.text(key, fallback.name()).toLowerCase(Locale.ROOT)) {
            case "0", "nearest" -> pillow ? Interpolation.PIL_NEAREST : Interpolation.NEAREST;
            case "1", "linear", "bilinear" -> pillow ? Interpolation.PIL_LINEAR : Interpolation.LINEAR;
            case "2", "cubic", "bicubic" -> pillow ? Interpolation.PIL_CUBIC : Interpolation.CUBIC;
            case "3", "area", "box" -> pillow ? Interpolation.PIL_BOX : Interpolation.AREA;
            case "4", "lanczos", "lanczos4" -> pillow ? Interpolation.PIL_LANCZOS : Interpolation.LANCZOS;
            default -> throw step.unsupported(key);
        };
    }
}
