package dev.paddock.task;

import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.config.TaskKind;
import dev.paddock.task.ocr.LineOrientation;
import dev.paddock.task.ocr.TextDetection;
import dev.paddock.task.ocr.TextRecognition;
import dev.paddock.task.text.TextModel;
import dev.paddock.task.vision.Classifier;
import dev.paddock.task.vision.Detector;
import dev.paddock.task.vision.Segmenter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A loaded model's task, or the reason why it serves tensors only. It may be used for as long as the model is open. */
public final class ModelTask {
    private final Model model;
    private final Map<TaskKind, Task> roles = new ConcurrentHashMap<>();
    private final List<SourceFile> files;
    private final @Nullable Task task;
    private final @Nullable PaddockException whyNone;

    private ModelTask(Model model, Settings settings) {
        this.model = model;
        this.files = model.files().stream()
                .map(file -> new SourceFile(file.name(), file.content()))
                .toList();
        Task found = null;
        PaddockException refusal = null;
        try {
            found = settings.task().map(TaskKind::of).map(this::build).orElseGet(this::recognise);
        } catch (PaddockException e) {
            boolean cut = !settings.outputs().isEmpty() || !settings.inputs().isEmpty();
            boolean tolerable =
                    e.code() == ErrorCode.UNSUPPORTED_TASK || (cut && e.code() == ErrorCode.BAD_MODEL_FILES);
            if (settings.task().isPresent() || !tolerable) {
                throw e;
            }
            refusal = e;
        }
        this.task = found;
        this.whyNone = refusal;
    }

    /**
     * Refuses the model only if the settings ask for a task that cannot be done, or a dictionary does not fit.
     */
    public static ModelTask of(Model model, Settings settings) {
        return new ModelTask(model, settings);
    }

    /** Its own task, or else that of its role. With neither, throws {@code UNSUPPORTED_TASK} with the reason. */
    public Task require(Optional<TaskKind> role) {
        if (task == null && role.isPresent()) {
            return as(role.get());
        }
        if (task == null) {
            PaddockException why = Objects.requireNonNull(whyNone);
            throw new PaddockException(ErrorCode.UNSUPPORTED_TASK, why.detail(), why.remedy());
        }
        return task;
    }

    /** The task for a role in a pipeline: the model's own, or the standard steps if it came with no configuration. */
    public Task as(TaskKind role) {
        if (task == null) {
            return roles.computeIfAbsent(role, this::build);
        }
        requireSuited(task.kind(), role);
        return task;
    }

    /** What the model's configuration file says. It is read afresh. */
    public ModelConfig config() {
        return ModelConfig.read(files);
    }

    public TaskSummary summary() {
        if (task == null) {
            String why = Objects.requireNonNull(whyNone).getMessage();
            return new TaskSummary(Optional.empty(), List.of(), List.of(), Optional.ofNullable(why));
        }
        return new TaskSummary(Optional.of(task.kind()), task.labels(), optionsOf(task), Optional.empty());
    }

    /** What a request may give in its query. */
    public static List<String> optionsOf(Task task) {
        List<String> options = new ArrayList<>(task instanceof PictureTask ? List.of("draw") : List.of());
        if (task instanceof Classifier) {
            options.add("saliency");
        }
        options.addAll(task.options());
        return List.copyOf(options);
    }

    private Task recognise() {
        ModelConfig config = config();
        TaskKind kind = config.kind();
        if (kind != null) {
            return build(kind, config);
        }
        if (looksLikeRecognizer() && !config.dictionary().isEmpty()) {
            return guessRecognizer(config);
        }
        if (config.companion("vocab.txt").isPresent()) {
            return TextModel.of(null, config, model.inputs(), model.outputs());
        }
        throw new PaddockException(
                ErrorCode.UNSUPPORTED_TASK,
                "No configuration file says how this model takes pictures or text.",
                "Upload it with its inference.yml, infer_cfg.yml, deploy.yaml, model.yml or vocab.txt, or with a"
                        + " 'task' setting; or send tensors to /v2.");
    }

    private boolean looksLikeRecognizer() {
        return Stream.concat(model.inputs().stream(), model.outputs().stream())
                .map(spec -> spec.shape().size())
                .toList()
                .equals(List.of(4, 3));
    }

    /** Only a guess, so a dictionary that does not fit is a reason to serve tensors alone, and not to refuse. */
    private Task guessRecognizer(ModelConfig config) {
        try {
            return build(TaskKind.TEXT_RECOGNITION, config);
        } catch (PaddockException misfit) {
            throw misfit.code() == ErrorCode.BAD_MODEL_FILES
                    ? new PaddockException(ErrorCode.UNSUPPORTED_TASK, misfit.detail(), misfit.remedy(), misfit)
                    : misfit;
        }
    }

    private Task build(TaskKind wanted) {
        ModelConfig config = config();
        TaskKind kind = Objects.requireNonNullElse(config.kind(), wanted);
        requireSuited(kind, wanted);
        return build(kind, config);
    }

    private Task build(TaskKind kind, ModelConfig config) {
        List<TensorSpec> inputs = model.inputs();
        List<TensorSpec> outputs = model.outputs();
        return switch (kind) {
            case IMAGE_CLASSIFICATION -> new Classifier(config, inputs, outputs);
            case OBJECT_DETECTION -> new Detector(config, inputs, outputs);
            case SEMANTIC_SEGMENTATION -> new Segmenter(config, inputs, outputs);
            case TEXT_DETECTION -> new TextDetection(config, inputs, outputs);
            case TEXT_RECOGNITION -> new TextRecognition(config, inputs, outputs);
            case TEXTLINE_ORIENTATION -> new LineOrientation(config, inputs, outputs);
            case TEXT_CLASSIFICATION, TEXT_EMBEDDING -> TextModel.of(kind, config, inputs, outputs);
        };
    }

    /** Newer models of line orientation are configured as plain classifiers. */
    private static void requireSuited(TaskKind kind, TaskKind wanted) {
        if (kind != wanted && !(kind == TaskKind.IMAGE_CLASSIFICATION && wanted == TaskKind.TEXTLINE_ORIENTATION)) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_TASK,
                    "The model is for %s, not %s.".formatted(kind.id(), wanted.id()),
                    "Use a model for %s.".formatted(wanted.id()));
        }
    }
}
