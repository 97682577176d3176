package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.OcrRequest;
import dev.paddock.inference.Pages;
import dev.paddock.inference.Pipelines;
import dev.paddock.inference.SentFile;
import dev.paddock.repository.PipelineJson;
import dev.paddock.repository.StoredPipeline;
import dev.paddock.task.Options;
import dev.paddock.task.document.Document;
import dev.paddock.task.ocr.OcrPage;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** Defining pipelines, and reading pictures and documents with them. */
@RestController
@RequestMapping("/api/pipelines")
public final class PipelinesController {
    private static final int LONGEST_DEFINITION = 64 << 10;
    private static final String DRAW = "draw";
    private static final List<String> OPTIONS =
            Stream.concat(Stream.of(DRAW), OcrRequest.OPTIONS.stream()).toList();

    private final Pipelines pipelines;
    private final InferenceService inference;
    private final ApiLimits limits;
    private final Document.Limits pageLimits;

    PipelinesController(Pipelines pipelines, InferenceService inference, ApiLimits limits, Document.Limits pageLimits) {
        this.pipelines = pipelines;
        this.inference = inference;
        this.limits = limits;
        this.pageLimits = pageLimits;
    }

    @GetMapping
    ResponseEntity<byte[]> list() {
        ObjectNode body = Json.object();
        body.putArray("pipelines").addAll(Json.each(pipelines.all(), PipelineJson::toTree));
        return Json.ok(body);
    }

    @GetMapping("/{name}")
    ResponseEntity<byte[]> describe(@PathVariable String name) {
        return Json.ok(PipelineJson.toTree(pipelines.get(name)));
    }

    @PutMapping("/{name}")
    ResponseEntity<byte[]> put(@PathVariable String name, HttpServletRequest request) throws IOException {
        Query.requireNone(request);
        byte[] json = RequestBody.inMemory(request, limits).readNBytes(LONGEST_DEFINITION + 1);
        if (json.length > LONGEST_DEFINITION) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The definition is longer than %s bytes.".formatted(LONGEST_DEFINITION),
                    "Send only the models' names and the parameters.");
        }
        StoredPipeline pipeline = PipelineJson.parse(name, json);
        HttpStatus status = pipelines.put(pipeline) ? HttpStatus.CREATED : HttpStatus.OK;
        return Json.reply(ResponseEntity.status(status), PipelineJson.toTree(pipeline));
    }

    @DeleteMapping("/{name}")
    ResponseEntity<Void> delete(@PathVariable String name, HttpServletRequest request) {
        Query.requireNone(request);
        pipelines.delete(name);
        return ResponseEntity.noContent().build();
    }

    @PostMapping("/{name}/predict")
    void predict(@PathVariable String name, HttpServletRequest request, HttpServletResponse reply) throws IOException {
        Query query = Query.ofSession(request, OPTIONS);
        Options options = query.options();
        boolean draw = options.flag(DRAW, false);
        StoredPipeline stored = pipelines.get(name);
        SessionReply.send(inference, query.urgency(), reply, session -> {
            OcrRequest ocr = new OcrRequest(session, stored, options);
            Pages pages = new Pages(session, pageLimits);
            List<SentFile> files = new PredictBody(request, limits).files(session.memory());
            return Map.of("results", pages.map(files, draw ? 3 : 1, page -> {
                OcrPage read = ocr.read(page.picture());
                Map<String, Object> result = page.fields(read.picture());
                read.angle().ifPresent(angle -> result.put("angle", angle));
                result.putAll(read.fields());
                if (draw) {
                    result.put("image", pages.encode(read.outlined()));
                }
                return result;
            }));
        });
    }
}
