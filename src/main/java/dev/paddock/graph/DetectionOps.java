package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Set;

/** Operators that choose among boxes. A box is its corners: left, top, right, bottom. */
public final class DetectionOps {
    private DetectionOps() {}

    /**
     * When a box gives way to a better one: if their intersection over union exceeds the threshold.
     *
     * @param eta while the threshold is above one half, each box that is kept multiplies it by this, if it is below 1
     * @param inPixels whether a box includes its last row and column, which adds 1 to each side
     */
    public record Overlap(double threshold, double eta, boolean inPixels) {}

    /**
     * Which detections take part, and how many remain. A negative limit is none.
     *
     * @param background a class to leave out
     */
    public record Limits(double leastScore, int perClass, int perImage, int background) {}

    /** Takes boxes [count, 4], best first, and gives the indices of those that no earlier survivor overlaps too much. */
    public record Suppress(double threshold) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            checkBoxes(in.get(0));
            return Type.ofRank(DType.INT64, 1);
        }
    }

    /**
     * Takes boxes [images, count, 4] and scores [images, classes, count]; or boxes [rows, classes, 4], scores [rows,
     * classes] and the images' offsets. Gives rows of class, score and box; each one's index among all boxes; and the
     * images' offsets. A box with more than 4 coordinates is a polygon.
     */
    public record SuppressByClass(Limits limits, Overlap overlap) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            return detections(in);
        }
    }

    /** As {@link SuppressByClass}, but overlaps lower a score, and those above {@code leastDecayed} stay, best first. */
    public record DecayByClass(Limits limits, boolean inPixels, double leastDecayed, boolean gaussian, double sigma)
            implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            return detections(in);
        }
    }

    private static List<Type> detections(List<Type> in) {
        Type boxes = in.get(0);
        Type scores = in.get(1);
        Domain.FLOAT.check(boxes, "the box");
        require(
                !boxes.dim(2).isKnown()
                        || Set.of(4L, 8L, 16L, 24L, 32L).contains(boxes.dim(2).value()),
                "the boxes %s must have 4, 8, 16, 24 or 32 coordinates each",
                boxes);
        Domain.checkSame(boxes, scores);
        require(
                !boxes.dim(0).contradicts(scores.dim(0)) && !boxes.dim(1).contradicts(scores.dim(-1)),
                "the scores %s do not fit the boxes %s",
                scores,
                boxes);
        Dim found = Dim.unknown();
        Dim offsets = in.size() > 2 ? in.get(2).dim(0) : scores.dim(0).map(images -> images + 1);
        return List.of(
                Type.of(boxes.dtype(), found, boxes.dim(2).map(width -> width + 2)),
                Type.of(DType.INT64, found),
                Type.of(DType.INT64, offsets));
    }

    /**
     * Moves anchors, clips them to the image, and keeps the best. Takes scores [images, anchors], moves [images, anchors,
     * 4], each image's height, width and, if {@code scaled}, scale, then anchors and variances [anchors, 4]. Gives boxes,
     * their scores and the images' offsets. An image with no box gets one of zeros. A limit below 1 is none.
     */
    public record Propose(int before, int after, Overlap overlap, double leastSide, boolean scaled) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type scores = in.get(0);
            Type images = in.get(2);
            in.forEach(operand -> Domain.checkSame(scores, operand));
            for (Type boxes : List.of(in.get(1), in.get(3), in.get(4))) {
                checkBoxes(boxes);
                require(
                        !boxes.dim(-2).contradicts(scores.dim(1)),
                        "%s does not hold a box for each of %s scores",
                        boxes,
                        scores.dim(1));
            }
            require(
                    !scores.dim(0).contradicts(in.get(1).dim(0))
                            && !scores.dim(0).contradicts(images.dim(0))
                            && (!images.dim(1).isKnown() || images.dim(1).value() >= (scaled ? 3 : 2)),
                    "the scores %s, moves %s and image sizes %s do not fit together",
                    scores,
                    in.get(1),
                    images);
            Dim found = Dim.unknown();
            return List.of(
                    Type.of(scores.dtype(), found, Dim.of(4)),
                    Type.of(scores.dtype(), found, Dim.ONE),
                    Type.of(DType.INT64, scores.dim(0).map(count -> count + 1)));
        }
    }

    /**
     * YOLOv3's loss for each image. Takes predictions [images, masked anchors, 5 + classes, height, width], true boxes
     * [images, count, 4] as centres and sides from 0 to 1, and their classes and weights [images, count].
     *
     * @param anchors the width and height of each
     * @param mask the anchors that these predictions are for
     */
    public record YoloLoss(
            List<Integer> anchors,
            List<Integer> mask,
            double ignoreAbove,
            int downsampling,
            boolean smooth,
            double centreScale)
            implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Type x = in.get(0);
            Type truth = in.get(1);
            checkBoxes(truth);
            Domain.checkSame(x, truth);
            Domain.INDEX.check(in.get(2), "the label");
            require(
                    mask.stream().allMatch(anchor -> anchor >= 0 && anchor < anchors.size() / 2),
                    "the mask %s is not among the anchors",
                    mask);
            require(!x.dim(3).contradicts(x.dim(4)), "its grid must be square, not %s by %s", x.dim(3), x.dim(4));
            for (Type given : in.subList(1, in.size())) {
                require(
                        !given.dim(0).contradicts(x.dim(0)) && !given.dim(1).contradicts(truth.dim(1)),
                        "%s does not fit %s images with the boxes %s",
                        given,
                        x.dim(0),
                        truth);
            }
            return Type.of(x.dtype(), x.dim(0));
        }
    }

    static void checkBoxes(Type boxes) {
        Domain.FLOAT.check(boxes, "the box");
        require(!boxes.dim(-1).contradicts(Dim.of(4)), "the boxes %s must have 4 coordinates each", boxes);
    }
}
