package dev.paddock.task.ocr;

import dev.paddock.error.PaddockException;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.document.Document.Allowance;
import dev.paddock.task.ocr.OcrPage.Line;
import dev.paddock.task.picture.Picture;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Reads pages as PaddleX's OCR pipeline does. It belongs to one request, and to that request's thread. */
public final class OcrPipeline {
    /** Lines are padded to a multiple of this, so that those of like length share a batch. */
    private static final int WIDTH_STEP = 32;
    /** The crops that wait for their orientation at once. */
    private static final long MOST_WAITING_BYTES = 8 << 20;

    /** A crop, and two of it with margins, the second turned over. */
    private static final int MOST_COPIES = 8;

    private final Stage detector;
    private final TextDetection detection;
    private final Stage recognizer;
    private final TextRecognition recognition;
    private final Optional<Orienter> lineOrienter;
    private final Optional<Orienter> pageOrienter;
    private final Optional<Unwarping> unwarping;

    /** Refuses a model that does not fit its role. Optional roles may be absent. */
    public OcrPipeline(Map<Role, Stage> stages) {
        detector = Objects.requireNonNull(stages.get(Role.DETECTOR));
        recognizer = Objects.requireNonNull(stages.get(Role.RECOGNIZER));
        detection = cast(stages, Role.DETECTOR, stage ->
                        (TextDetection) stage.task().as(TaskKind.TEXT_DETECTION))
                .orElseThrow();
        recognition = cast(stages, Role.RECOGNIZER, stage ->
                        (TextRecognition) stage.task().as(TaskKind.TEXT_RECOGNITION))
                .orElseThrow();
        lineOrienter = cast(stages, Role.ORIENTATION, Orienter::ofLines);
        pageOrienter = cast(stages, Role.PAGE_ORIENTATION, Orienter::ofPages);
        unwarping = cast(stages, Role.UNWARPING, Unwarping::new);
    }

    private static <T> Optional<T> cast(Map<Role, Stage> stages, Role role, Function<Stage, T> steps) {
        try {
            return Optional.ofNullable(stages.get(role)).map(steps);
        } catch (PaddockException misfit) {
            throw new PaddockException(
                    misfit.code(),
                    "The pipeline's '%s' does not fit. %s".formatted(role.key(), misfit.detail()),
                    misfit.remedy(),
                    misfit);
        }
    }

    /** Reads one page. The allowance is for what is held beside it. */
    public OcrPage read(Picture given, OcrParameters parameters, boolean withWords, Allowance allowance) {
        int angle = pageOrienter
                .map(orienter -> detector.await(orienter.ask(given)))
                .orElse(OcrPage.UNASKED);
        long copies = (long) given.rgb().length * ((angle > 0 ? 1 : 0) + (unwarping.isPresent() ? 1 : 0));
        allowance.reserve(copies);
        Picture turned = angle > 0 ? given.turned(-angle / 90) : given;
        Picture page = unwarping.map(model -> model.flatten(turned)).orElse(turned);

        List<Crop> crops = detection.lines(page, detector, parameters.detection()).stream()
                .flatMap(outline -> Crop.of(outline).stream())
                .toList();
        detector.reserve(0);
        long largest = crops.stream().mapToLong(Crop::bytes).max().orElse(0);
        allowance.reserve(copies + MOST_WAITING_BYTES + MOST_COPIES * largest);
        Sheet sheet = new Sheet(page, parameters.addsMargins(recognition.needsMargins()));
        List<Line> lines = readLines(sheet, crops, withWords, allowance);
        allowance.reserve(copies);
        return new OcrPage(page, angle, lines, parameters.scoreThreshold(), withWords);
    }

    private List<Line> readLines(Sheet sheet, List<Crop> crops, boolean withWords, Allowance allowance) {
        Map<Crop, CompletableFuture<Attempt>> attempts = attempt(sheet, crops, allowance);
        if (lineOrienter.filter(Orienter::isUnreliable).isPresent()) {
            retryDoubtful(attempts, sheet, true, allowance);
        }
        if (sheet.withMargins) {
            // Margins shrink the letters, and narrow ones can then get too few of the recognizer's steps.
            retryDoubtful(attempts, new Sheet(sheet.page, false), false, allowance);
        }
        return crops.stream()
                .map(crop -> lineOf(recognizer.await(Objects.requireNonNull(attempts.get(crop))), withWords))
                .toList();
    }

    private void retryDoubtful(
            Map<Crop, CompletableFuture<Attempt>> attempts, Sheet sheet, boolean turned, Allowance allowance) {
        attempts.replaceAll((crop, attempt) -> {
            Attempt first = recognizer.await(attempt);
            if (!first.isDoubtful() || (!turned && first.margin() == 0)) {
                return attempt;
            }
            allowance.checkDeadline();
            return recognise(sheet, crop, crop.cutFrom(sheet.page), first.upsideDown() != turned)
                    .thenApply(first::unlessBeatenBy);
        });
    }

    /** The longest lines go first, so that the last runs of a page are short and no core idles for long. */
    private Map<Crop, CompletableFuture<Attempt>> attempt(Sheet sheet, List<Crop> crops, Allowance allowance) {
        Map<Crop, CompletableFuture<Attempt>> attempts = new LinkedHashMap<>();
        Deque<Cut> waiting = new ArrayDeque<>();
        long waitingBytes = 0;
        Iterator<Crop> uncut = crops.stream()
                .sorted(Comparator.comparingDouble(Crop::aspect).reversed())
                .iterator();
        while (uncut.hasNext() || !waiting.isEmpty()) {
            allowance.checkDeadline();
            Cut oldest = waiting.peek();
            if (oldest == null || (uncut.hasNext() && !oldest.degrees.isDone() && waitingBytes < MOST_WAITING_BYTES)) {
                Cut cut = cut(sheet.page, uncut.next());
                waiting.add(cut);
                waitingBytes += cut.crop.bytes();
            } else {
                waiting.remove();
                waitingBytes -= oldest.crop.bytes();
                attempts.put(
                        oldest.crop,
                        recognise(sheet, oldest.crop, oldest.picture, recognizer.await(oldest.degrees) != 0));
            }
        }
        return attempts;
    }

    private Cut cut(Picture page, Crop crop) {
        Picture picture = crop.cutFrom(page);
        return new Cut(
                crop,
                picture,
                lineOrienter.map(orienter -> orienter.ask(picture)).orElse(CompletableFuture.completedFuture(0)));
    }

    /** The worker that ran a line decodes it, so that its megabytes of probabilities never wait for this thread. */
    private CompletableFuture<Attempt> recognise(Sheet sheet, Crop crop, Picture tight, boolean upsideDown) {
        int margin = sheet.withMargins ? Margins.of(tight) : 0;
        Picture picture = margin == 0 ? tight : crop.cutFrom(sheet.page, margin, Margins.paper(tight));
        double share = (double) margin / tight.width();
        TextRecognition.Line line = recognition.prepare(upsideDown ? picture.turned(2) : picture, WIDTH_STEP);
        double filled = line.filled();
        return recognizer
                .submit(line.inputs(), outputs -> recognition.read(outputs, filled))
                .thenApply(reading -> new Attempt(crop, upsideDown, share, margin == 0 ? reading : reading.trimmed()));
    }

    private Line lineOf(Attempt attempt, boolean withWords) {
        return new Line(
                attempt.crop().outline(),
                lineOrienter.isEmpty() ? OcrPage.UNASKED : attempt.upsideDown() ? 1 : 0,
                attempt.reading().text(),
                attempt.reading().score(),
                withWords ? Words.of(attempt, recognition.alphabet()) : List.of());
    }

    private record Sheet(Picture page, boolean withMargins) {}

    private record Cut(Crop crop, Picture picture, CompletableFuture<Integer> degrees) {}
}
