package dev.paddock.task.ocr;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.vision.Classifier;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** A classifier that tells which way up a line or a page is. */
final class Orienter {
    /** PaddleOCR 2 turns a line only when its angle classifier is this sure. */
    private static final double SURE = 0.9;

    /** The mean over several windows of a line that turns it. Most lines are upright. */
    private static final double LIKELY = 0.6;

    private final boolean unreliable;
    private final Function<Picture, CompletableFuture<Integer>> question;

    private Orienter(boolean unreliable, Function<Picture, CompletableFuture<Integer>> question) {
        this.unreliable = unreliable;
        this.question = question;
    }

    static Orienter ofLines(Stage stage) {
        if (stage.task().as(TaskKind.TEXTLINE_ORIENTATION) instanceof LineOrientation old) {
            return new Orienter(true, line -> vote(old, stage, line));
        }
        return of(classifier(stage, "a line orientation classifier", 2), stage, id -> 180 * id);
    }

    private static Orienter of(Classifier classifier, Stage stage, IntUnaryOperator degrees) {
        return new Orienter(
                false,
                picture -> stage.submit(
                        classifier.prepare(picture, stage),
                        outputs -> degrees.applyAsInt(
                                classifier.read(outputs).ranking().classIds().get(0))));
    }

    private static CompletableFuture<Integer> vote(LineOrientation old, Stage stage, Picture line) {
        List<Picture> windows = old.windows(line);
        double needed = windows.size() == 1 ? SURE : LIKELY * windows.size();
        CompletableFuture<Double> total = CompletableFuture.completedFuture(0.0);
        for (Picture window : windows) {
            total = total.thenCombine(
                    stage.submit(old.prepare(window), outputs -> LineOrientation.scores(outputs)[1]),
                    (sum, upsideDown) -> sum + upsideDown);
        }
        return total.thenApply(sum -> sum > needed ? 180 : 0);
    }

    /** Its labels are angles; without labels, its classes are 0, 90, 180 and 270 degrees. */
    static Orienter ofPages(Stage stage) {
        Classifier classifier = classifier(stage, "a page orientation classifier", 4);
        List<String> angles = List.of("0", "90", "180", "270");
        List<String> labels = classifier.labels().isEmpty() ? angles : classifier.labels();
        if (!angles.containsAll(labels)) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_TASK,
                    "A page orientation classifier has the labels %s, not %s."
                            .formatted(Names.list(angles), Names.list(labels)),
                    "Use a model such as PP-LCNet_x1_0_doc_ori.");
        }
        return of(classifier, stage, id -> Integer.parseInt(labels.get(id)));
    }

    /** PaddleOCR 2's classifier errs both ways, above all on Latin letters. */
    boolean isUnreliable() {
        return unreliable;
    }

    /** The degrees by which the picture must be turned anticlockwise. */
    CompletableFuture<Integer> ask(Picture picture) {
        return question.apply(picture);
    }

    private static Classifier classifier(Stage stage, String role, int classes) {
        PictureInput.requireOutput(role, stage.model().outputs(), 1, classes);
        return (Classifier) stage.task().as(TaskKind.IMAGE_CLASSIFICATION);
    }
}
