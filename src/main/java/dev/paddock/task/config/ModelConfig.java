package dev.paddock.task.config;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a model's configuration file says, in one form for all the toolkits that write them.
 *
 * @param kind null if the file names no task, or there is no file
 * @param name the architecture, such as {@code PP-OCRv5_mobile_det}; may be empty
 * @param steps the pre-processing in order; empty if the file has none
 * @param post the post-processing's parameters
 * @param root the whole file
 * @param companions the other files that came with the model, the nearest to its program first
 */
public record ModelConfig(
        @Nullable TaskKind kind,
        Dialect dialect,
        String name,
        List<Section> steps,
        Section post,
        Section root,
        List<SourceFile> companions) {

    /** Who wrote the file. The same step has different defaults in each. */
    public enum Dialect {
        PADDLEX,
        PADDLEX_1,
        PADDLE_DETECTION,
        PADDLE_SEG,
        NONE
    }

    private static final Pattern FILE_NAMES =
            Pattern.compile("(?i)(inference|infer_cfg|deploy|model)( ?\\(\\d+\\))?\\.ya?ml");

    /** From the first of the files that names a task. */
    public static ModelConfig read(List<SourceFile> companions) {
        List<SourceFile> found = named(companions, FILE_NAMES);
        ModelConfig first = null;
        for (SourceFile file : found) {
            ModelConfig config = of(TextFiles.yaml(file), companions);
            if (config.kind() != null) {
                return config;
            }
            first = first == null ? config : first;
        }
        return first == null ? none(companions) : first;
    }

    /** As if no configuration file had come. */
    public static ModelConfig none(List<SourceFile> companions) {
        Section empty = Section.empty("PostProcess");
        return new ModelConfig(null, Dialect.NONE, "", List.of(), empty, empty, companions);
    }

    private static ModelConfig of(Section root, List<SourceFile> files) {
        String name = root.section("Global").text("model_name", "");
        if (root.has("Preprocess")) {
            Dialect dialect = name.isEmpty() ? Dialect.PADDLE_DETECTION : Dialect.PADDLEX;
            String arch = name.isEmpty() ? root.text("arch", "") : name;
            return new ModelConfig(
                    TaskKind.OBJECT_DETECTION, dialect, arch, root.steps("Preprocess"), root, root, files);
        }
        if (root.has("Deploy")) {
            Section deploy = root.section("Deploy");
            Dialect dialect = name.isEmpty() ? Dialect.PADDLE_SEG : Dialect.PADDLEX;
            List<Section> steps = deploy.steps("transforms");
            return new ModelConfig(TaskKind.SEMANTIC_SEGMENTATION, dialect, name, steps, deploy, root, files);
        }
        if (root.has("_Attributes")) {
            if (root.text("version", "").startsWith("2.")) {
                // PaddleX 2 kept the file's form but changed what its steps mean.
                throw root.unsupported("version");
            }
            Section attributes = root.section("_Attributes");
            TaskKind kind = switch (attributes.text("model_type", "")) {
                case "classifier" -> TaskKind.IMAGE_CLASSIFICATION;
                case "detector" -> TaskKind.OBJECT_DETECTION;
                case "segmenter" -> TaskKind.SEMANTIC_SEGMENTATION;
                default -> throw attributes.unsupported("model_type");
            };
            List<Section> steps = root.steps("Transforms");
            return new ModelConfig(kind, Dialect.PADDLEX_1, root.text("Model", ""), steps, attributes, root, files);
        }
        Section post = root.section("PostProcess");
        List<Section> steps = root.section("PreProcess").steps("transform_ops");
        for (String key : List.of("Topk", "MultiLabelThreshOutput")) {
            if (post.mentions(key)) {
                return new ModelConfig(
                        TaskKind.IMAGE_CLASSIFICATION, Dialect.PADDLEX, name, steps, post.section(key), root, files);
            }
        }
        TaskKind kind = switch (post.text("name", "")) {
            case "DBPostProcess" -> TaskKind.TEXT_DETECTION;
            case "CTCLabelDecode" -> TaskKind.TEXT_RECOGNITION;
            case "ClsPostProcess" -> TaskKind.TEXTLINE_ORIENTATION;
            case "" -> null;
            default -> throw post.unsupported("name");
        };
        return new ModelConfig(kind, Dialect.PADDLEX, name, steps, post, root, files);
    }

    /** The refusal of a model that its task's steps do not fit. It can still serve tensors. */
    public static PaddockException misfit(String detail) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_TASK,
                detail,
                "Check the model's files and its 'task' and 'outputs' settings, or send tensors to /v2.");
    }

    public Optional<Section> step(String type) {
        return steps.stream().filter(step -> step.name().equals(type)).findFirst();
    }

    /** Refuses, by name, the first step that is not one of these. */
    public void allowOnly(String... types) {
        for (Section step : steps) {
            if (!List.of(types).contains(step.name())) {
                throw step.unsupported();
            }
        }
    }

    /** The names of the classes, from the configuration or else a label file; empty if there are none. */
    public List<String> labels() {
        return Labels.of(this);
    }

    /** A recogniser's characters, without the blank and the closing space; empty if none came. */
    public List<String> dictionary() {
        return Labels.dictionary(this);
    }

    /** The nearest companion with this name, whatever its case. */
    public Optional<SourceFile> companion(String baseName) {
        return named(companions, Pattern.compile("(?i)" + Pattern.quote(baseName))).stream()
                .findFirst();
    }

    static List<SourceFile> named(List<SourceFile> files, Pattern name) {
        return files.stream()
                .filter(file -> name.matcher(TextFiles.nameOf(file)).matches())
                .toList();
    }
}
