package dev.paddock.inference;

import dev.paddock.engine.Explainer;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.Reservation;
import dev.paddock.task.Answer;
import dev.paddock.task.ModelTask;
import dev.paddock.task.Options;
import dev.paddock.task.PictureTask;
import dev.paddock.task.Task;
import dev.paddock.task.TextTask;
import dev.paddock.task.TextTask.Text;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.document.Document;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.vision.Classifier;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers pictures and texts with one model's task. A request is one {@link Session}, whatever it holds. */
public final class Predictions {
    /** A request's body, which is read only once the model is known to take it. It charges what it holds. */
    public interface Body {
        List<SentFile> files(Reservation memory) throws IOException;

        List<Text> texts(Reservation memory) throws IOException;
    }

    /** Takes the results while their memory is still charged. */
    public interface Reply {
        void send(StoredVersion version, TaskKind kind, List<Map<String, Object>> results) throws IOException;
    }

    private final InferenceService inference;
    private final Pipelines pipelines;
    private final Document.Limits limits;

    public Predictions(InferenceService inference, Pipelines pipelines, Document.Limits limits) {
        this.pipelines = pipelines;
        this.inference = inference;
        this.limits = limits;
    }

    public void predict(
            String model, @Nullable String version, Urgency urgency, Options options, Body body, Reply reply)
            throws IOException {
        try (Session session = inference.begin(urgency)) {
            Session.Target target = session.open(model, version);
            Task task;
            List<Map<String, Object>> results;
            try {
                ModelTask tasks = target.version().requireReady().loaded().task();
                task = tasks.require(pipelines.taskOf(model));
                requireHeeded(options, task.kind(), ModelTask.optionsOf(task));
                results = task instanceof TextTask text
                        ? text.predict(body.texts(session.memory()), new SessionRunner(session, target), options)
                        : answer(session, target, (PictureTask) task, body.files(session.memory()), options);
            } catch (IOException | RuntimeException failure) {
                session.failed(failure);
                throw failure;
            }
            session.succeeded();
            reply.send(target.version().stored(), task.kind(), results);
        }
    }

    private List<Map<String, Object>> answer(
            Session session, Session.Target target, PictureTask task, List<SentFile> files, Options options) {
        boolean draw = options.flag("draw", false);
        boolean saliency = options.flag("saliency", false);
        SessionRunner model = new SessionRunner(session, target);
        Pages pages = new Pages(session, limits);
        return pages.map(files, draw || saliency ? 3 : 1, page -> {
            session.checkDeadline();
            Picture picture = page.picture();
            Answer answer = task.predict(picture, model, options);
            Map<String, Object> result = page.fields(picture);
            result.putAll(answer.fields());
            session.memory().grow(answer.heldBytes() + encodedBytes(result));
            if (draw) {
                result.put("image", pages.encode(answer.drawnOn(picture)));
            }
            if (saliency && task instanceof Classifier classifier) {
                result.put("saliency", pages.encode(classifier.saliency(picture, model, explainerOf(target))));
            }
            return result;
        });
    }

    private static Explainer explainerOf(Session.Target target) {
        return new Explainer(target.model(), (inputs, how) -> Session.await(target.submit(inputs, how.outputs())));
    }

    private static long encodedBytes(Map<String, Object> result) {
        return result.values().stream()
                .mapToLong(value -> value instanceof byte[] encoded ? encoded.length : 0)
                .sum();
    }

    private static void requireHeeded(Options options, TaskKind kind, List<String> heeded) {
        for (String name : options.values().keySet()) {
            if (!heeded.contains(name)) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "This model's %s has no option '%s'.".formatted(kind.id(), name),
                        "Use only %s.".formatted(Names.list(heeded)));
            }
        }
    }
}
