package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Pages;
import dev.paddock.inference.Session;
import dev.paddock.inference.SessionRunner;
import dev.paddock.task.Answer;
import dev.paddock.task.ModelTask;
import dev.paddock.task.Options;
import dev.paddock.task.Ranking;
import dev.paddock.task.Runner;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.vision.Classifier;
import dev.paddock.task.vision.Detector;
import dev.paddock.task.vision.Segmenter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** The fields and the results of PaddleX's routes for one picture and one model. */
final class PaddleXVision {
    private final PaddleXRequest request;
    private final Session session;
    private final ModelTask tasks;
    private final Runner model;
    private final Pages pages;

    PaddleXVision(PaddleXRequest request, Session session, String model, Pages pages) {
        Session.Target target = session.open(model, null);
        this.request = request;
        this.session = session;
        this.tasks = target.version().requireReady().loaded().task();
        this.model = new SessionRunner(session, target);
        this.pages = pages;
    }

    Map<String, Object> classify() {
        Classifier classifier = (Classifier) tasks.as(TaskKind.IMAGE_CLASSIFICATION);
        Options options = request.options(Map.of("topk", "topk"));
        return answer(picture -> classifier.predict(picture, model, options), (classified, picture) -> {
            Ranking best = classified.ranking();
            List<Map<String, Object>> categories = new ArrayList<>();
            for (int place = 0; place < best.classIds().size(); place++) {
                categories.add(Map.of(
                        "id", best.classIds().get(place),
                        "name", best.labelNames().get(place),
                        "score", best.scores().get(place)));
            }
            return Map.of("categories", categories);
        });
    }

    Map<String, Object> detect() {
        Detector detector = (Detector) tasks.as(TaskKind.OBJECT_DETECTION);
        Optional<Map<Integer, Double>> byClass =
                request.field("threshold").filter(JsonNode::isObject).map(this::thresholds);
        return answer(
                picture -> byClass.isPresent()
                        ? detector.detect(picture, model, byClass.get())
                        : detector.predict(picture, model, request.options(Map.of("threshold", "threshold"))),
                (detected, picture) -> Map.of(
                        "detectedObjects",
                        Json.tree(detected.fields())
                                .get("boxes")
                                .valueStream()
                                .map(PaddleXVision::object)
                                .toList()));
    }

    Map<String, Object> segment() {
        Segmenter segmenter = (Segmenter) tasks.as(TaskKind.SEMANTIC_SEGMENTATION);
        Optional<List<Integer>> size = request.field("targetSize").map(this::size);
        return answer(
                picture -> size.isPresent()
                        ? segmenter.segment(
                                picture, model, size.get().get(0), size.get().get(1))
                        : segmenter.predict(picture, model, Options.NONE),
                (mask, picture) -> Map.of("labelMap", flat(mask), "size", List.of(picture.height(), picture.width())));
    }

    private <A extends Answer> Map<String, Object> answer(
            Function<Picture, A> predict, BiFunction<A, Picture, Map<String, Object>> describe) {
        return pages.map(List.of(request.file()), request.visualize() ? 3 : 1, page -> {
                    if (page.index() > 0) {
                        throw new PaddockException(
                                ErrorCode.BAD_PICTURE,
                                "The file has several pages, and this route answers for one picture.",
                                "Send it to /api/models/NAME/predict, or send a page at a time.");
                    }
                    A answer = predict.apply(page.picture());
                    session.memory().grow(answer.heldBytes());
                    Map<String, Object> result = new LinkedHashMap<>(describe.apply(answer, page.picture()));
                    if (request.visualize()) {
                        result.put("image", pages.encode(answer.drawnOn(page.picture())));
                    }
                    return result;
                })
                .get(0);
    }

    private Map<Integer, Double> thresholds(JsonNode given) {
        Map<Integer, Double> byClass = new HashMap<>();
        given.forEachEntry((id, least) -> {
            if (!id.matches("[0-9]{1,9}")
                    || !least.isNumber()
                    || !(least.asDouble(-1) >= 0 && least.asDouble(-1) <= 1)) {
                throw request.cannotBe("threshold", "a number from 0 to 1, or an object with one for each class id");
            }
            byClass.put(Integer.valueOf(id), least.asDouble());
        });
        return byClass;
    }

    private List<Integer> size(JsonNode given) {
        List<JsonNode> sides = given.isArray() ? given.valueStream().toList() : List.of(given, given);
        if (sides.size() != 2 || !sides.stream().allMatch(JsonNode::isInt)) {
            throw request.cannotBe("targetSize", "a whole number, [width, height], or -1 to keep the picture's size");
        }
        return sides.stream().map(JsonNode::intValue).toList();
    }

    private static JsonNode object(JsonNode box) {
        return Json.object()
                .set("bbox", box.get("coordinate"))
                .set("categoryId", box.get("cls_id"))
                .set("categoryName", box.get("label"))
                .set("score", box.get("score"));
    }

    /** Row after row, made as it is written. */
    private static Iterator<Integer> flat(Answer mask) {
        List<?> planes = (List<?>) Objects.requireNonNull(mask.fields().get("pred"));
        return ((List<?>) planes.get(0))
                .stream().flatMapToInt(row -> IntStream.of((int[]) row)).iterator();
    }
}
