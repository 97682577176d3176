package dev.paddock.task.ocr;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.vision.Classifier;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A classifier that tells which way up a line or a page is. */
final class Orienter {
    /** PaddleOCR 2 turns a line only when its angle classifier is this sure. */
    private static final double SURE = 0.9;

    private final Stage stage;
    private final boolean unreliable;
    private final Function<Picture, Map<String, Tensor>> preparation;
    private final Function<List<Tensor>, Integer> reading;

    private Orienter(
            Stage stage,
            boolean unreliable,
            Function<Picture, Map<String, Tensor>> preparation,
            Function<List<Tensor>, Integer> reading) {
        this.stage = stage;
        this.unreliable = unreliable;
        this.preparation = preparation;
        this.reading = reading;
    }

    static Orienter ofLines(Stage stage) {
        if (stage.task().as(TaskKind.TEXTLINE_ORIENTATION) instanceof LineOrientation old) {
            return new Orienter(
                    stage, true, old::prepare, outputs -> LineOrientation.scores(outputs)[1] > SURE ? 180 : 0);
        }
        Classifier classifier = classifier(stage, "a line orientation classifier", 2);
        return new Orienter(
                stage, false, line -> classifier.prepare(line, stage), outputs -> 180 * best(classifier, outputs));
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
        return new Orienter(
                stage,
                false,
                page -> classifier.prepare(page, stage),
                outputs -> Integer.valueOf(labels.get(best(classifier, outputs))));
    }

    /** PaddleOCR 2's classifier sees a line squeezed into 192 pixels, and errs both ways on long ones. */
    boolean isUnreliable() {
        return unreliable;
    }

    /** The degrees by which the picture must be turned anticlockwise. */
    CompletableFuture<Integer> ask(Picture picture) {
        return stage.submit(preparation.apply(picture)).thenApply(reading);
    }

    private static Classifier classifier(Stage stage, String role, int classes) {
        PictureInput.requireOutput(role, stage.model().outputs(), 1, classes);
        return (Classifier) stage.task().as(TaskKind.IMAGE_CLASSIFICATION);
    }

    private static int best(Classifier classifier, List<Tensor> outputs) {
        return classifier.read(outputs).ranking().classIds().get(0);
    }
}
