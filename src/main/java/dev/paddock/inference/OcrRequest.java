package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.StoredPipeline;
import dev.paddock.task.Options;
import dev.paddock.task.ocr.OcrPage;
import dev.paddock.task.ocr.OcrParameters;
import dev.paddock.task.ocr.OcrPipeline;
import dev.paddock.task.ocr.Role;
import dev.paddock.task.picture.Picture;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One request's use of a pipeline: its stored models and parameters, as the request's options change them. */
public final class OcrRequest {
    public static final String WORD_BOXES = "word_boxes";
    public static final List<String> OPTIONS = Stream.of(
                    Stream.of(WORD_BOXES),
                    Stream.of(Role.values()).filter(Role::isOptional).map(Role::key),
                    OcrParameters.OPTIONS.stream())
            .flatMap(names -> names)
            .toList();

    private final Session session;
    private final Map<Role, String> models = new EnumMap<>(Role.class);
    private final OcrParameters parameters;
    private final boolean withWords;
    private final OcrPipeline pipeline;
    private final Charge scratch;

    public OcrRequest(Session session, StoredPipeline stored, Options options) {
        this.session = session;
        for (Role role : Role.values()) {
            String model = stored.models().get(role);
            if (options.flag(role.key(), model != null)) {
                if (model == null) {
                    throw new PaddockException(
                            ErrorCode.BAD_REQUEST,
                            "The request asks for '%s', but the pipeline '%s' has no model for it."
                                    .formatted(role.key(), stored.name()),
                            "Give the pipeline one under that key, or do not ask for it.");
                }
                models.put(role, model);
            }
        }
        parameters = stored.parameters().with(options);
        withWords = options.flag(WORD_BOXES, false);
        pipeline = SessionStage.assemble(session, models);
        scratch = new Charge(session);
    }

    public boolean uses(Role role) {
        return models.containsKey(role);
    }

    public OcrParameters parameters() {
        return parameters;
    }

    public OcrPage read(Picture page) {
        OcrPage read = pipeline.read(page, parameters, withWords, scratch);
        session.memory().grow(read.heldBytes());
        return read;
    }
}
