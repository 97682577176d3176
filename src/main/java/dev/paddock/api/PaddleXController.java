package dev.paddock.api;

import static dev.paddock.api.PaddleXEnvelope.LOG_ID;

import dev.paddock.inference.InferenceService;
import dev.paddock.inference.Pages;
import dev.paddock.inference.Pipelines;
import dev.paddock.inference.Session;
import dev.paddock.task.document.Document;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** PaddleX's own routes, in its envelope, so that its clients work unchanged. */
@RestController
public final class PaddleXController {
    /** The {@code paddock.paddlex.*} settings: the pipeline or the model behind each route. */
    public record Bindings(
            String ocr, String objectDetection, String imageClassification, String semanticSegmentation) {}

    private interface Route {
        Map<String, Object> result(PaddleXRequest request, Session session, Pages pages);
    }

    private final Bindings bindings;
    private final Pipelines pipelines;
    private final InferenceService inference;
    private final ApiLimits limits;
    private final Document.Limits pageLimits;

    PaddleXController(
            Bindings bindings,
            Pipelines pipelines,
            InferenceService inference,
            ApiLimits limits,
            Document.Limits pageLimits) {
        this.bindings = bindings;
        this.pipelines = pipelines;
        this.inference = inference;
        this.limits = limits;
        this.pageLimits = pageLimits;
    }

    @GetMapping("/health")
    ResponseEntity<byte[]> health(HttpServletRequest request) {
        return Json.ok(PaddleXEnvelope.of(request, 0, "Healthy"));
    }

    @PostMapping("/ocr")
    void ocr(HttpServletRequest request, HttpServletResponse reply) throws IOException {
        answer(
                request,
                reply,
                "file",
                PaddleXOcr.FIELDS,
                (body, session, pages) -> new PaddleXOcr(body, session, pipelines.get(bindings.ocr()), pages).result());
    }

    @PostMapping("/object-detection")
    void detect(HttpServletRequest request, HttpServletResponse reply) throws IOException {
        answer(
                request,
                reply,
                "image",
                List.of("threshold"),
                (body, session, pages) -> new PaddleXVision(body, session, bindings.objectDetection(), pages).detect());
    }

    @PostMapping("/image-classification")
    void classify(HttpServletRequest request, HttpServletResponse reply) throws IOException {
        answer(
                request,
                reply,
                "image",
                List.of("topk"),
                (body, session, pages) ->
                        new PaddleXVision(body, session, bindings.imageClassification(), pages).classify());
    }

    @PostMapping("/semantic-segmentation")
    void segment(HttpServletRequest request, HttpServletResponse reply) throws IOException {
        answer(
                request,
                reply,
                "image",
                List.of("targetSize"),
                (body, session, pages) ->
                        new PaddleXVision(body, session, bindings.semanticSegmentation(), pages).segment());
    }

    private void answer(
            HttpServletRequest request, HttpServletResponse reply, String fileField, List<String> fields, Route route)
            throws IOException {
        Query query = Query.ofSession(request, List.of());
        List<String> known =
                Stream.concat(fields.stream(), Stream.of("visualize", LOG_ID)).toList();
        SessionReply.send(inference, query.urgency(), reply, session -> {
            RequestBody sent = RequestBody.inMemory(request, limits);
            PaddleXRequest body =
                    new PaddleXRequest(PredictBody.readAll(sent, session.memory()), fileField, known, session.memory());
            session.memory().shrink(sent.knownLength());
            body.field(LOG_ID)
                    .ifPresent(id -> request.setAttribute(
                            LOG_ID, id.stringValueOpt().orElseThrow(() -> body.cannotBe(LOG_ID, "a string"))));
            Map<String, Object> result = route.result(body, session, new Pages(session, pageLimits));
            return PaddleXEnvelope.of(request, 0, "Success").putPOJO("result", result);
        });
    }
}
