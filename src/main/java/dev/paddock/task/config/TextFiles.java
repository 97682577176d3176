package dev.paddock.task.config;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.Construct;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads a model's small text files: UTF-8, or UTF-16 with its byte-order mark, with any line ending. */
public final class TextFiles {
    private static final int MAX_BYTES = 16 << 20;

    private TextFiles() {}

    /** The lines, untrimmed, less any empty ones at the end. */
    public static List<String> lines(SourceFile file) {
        List<String> lines = read(file).lines().toList();
        int end = lines.size();
        while (end > 0 && lines.get(end - 1).isEmpty()) {
            end--;
        }
        return lines.subList(0, end);
    }

    public static Section yaml(SourceFile file) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(MAX_BYTES);
        DumperOptions unused = new DumperOptions();
        Yaml yaml = new Yaml(new PlainData(options), new Representer(unused), unused, options, new Untyped());
        try {
            if (yaml.load(read(file)) instanceof Map<?, ?> root) {
                return new Section(nameOf(file), "the top level", root);
            }
            throw unreadable(file, "it is not a map of keys to values", null);
        } catch (MarkedYAMLException e) {
            String line = e.getProblemMark() == null
                    ? ""
                    : " at line " + (e.getProblemMark().getLine() + 1);
            throw unreadable(file, "it is not valid YAML%s (%s)".formatted(line, e.getProblem()), e);
        } catch (YAMLException | ClassCastException e) {
            throw unreadable(file, "it is not valid YAML (%s)".formatted(e.getMessage()), e);
        }
    }

    public static Section json(SourceFile file) {
        try {
            if (untyped(JsonMapper.shared().readTree(read(file))) instanceof Map<?, ?> root) {
                return new Section(nameOf(file), "the top level", root);
            }
            throw unreadable(file, "it is not a JSON object", null);
        } catch (JacksonException e) {
            throw unreadable(file, "it is not valid JSON", e);
        }
    }

    /** Without its folders. */
    public static String nameOf(SourceFile file) {
        return file.name().substring(file.name().lastIndexOf('/') + 1);
    }

    private static Object untyped(JsonNode node) {
        if (node.isObject()) {
            Map<String, Object> map = new LinkedHashMap<>();
            node.forEachEntry((key, value) -> map.put(key, untyped(value)));
            return map;
        }
        return node.isArray() ? node.valueStream().map(TextFiles::untyped).toList() : node.asString("");
    }

    static String read(SourceFile file) {
        try {
            if (Files.size(file.content()) > MAX_BYTES) {
                throw unreadable(file, "it is larger than 16 MiB", null);
            }
            StringWriter text = new StringWriter();
            try (Reader reader = new UnicodeReader(Files.newInputStream(file.content()))) {
                reader.transferTo(text);
            }
            if (text.getBuffer().indexOf("\0") >= 0) {
                throw unreadable(file, "it is not UTF-8", null);
            }
            return text.toString();
        } catch (CharacterCodingException e) {
            throw unreadable(file, "it is not UTF-8", e);
        } catch (IOException e) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED,
                    "The file %s cannot be read.".formatted(nameOf(file)),
                    "Check the disk and the file's permissions.",
                    e);
        }
    }

    static PaddockException unreadable(SourceFile file, String why, @Nullable Exception cause) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_TASK,
                "The file %s cannot be read: %s.".formatted(nameOf(file), why),
                "Correct it, save it as UTF-8, and upload the model again.",
                cause);
    }

    /** Leaves every scalar as text. */
    private static final class Untyped extends Resolver {
        @Override
        protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
        }
    }

    /** Builds only text, lists and maps, whatever the tag: Python's exporters write some, such as for tuples. */
    private static final class PlainData extends SafeConstructor {
        PlainData(LoaderOptions options) {
            super(options);
            options.setTagInspector(tag -> true);
        }

        @Override
        protected Construct getConstructor(Node node) {
            Tag plain = switch (node.getNodeId()) {
                case sequence -> Tag.SEQ;
                case mapping -> Tag.MAP;
                case scalar, anchor -> Tag.STR;
            };
            return Objects.requireNonNull(yamlConstructors.get(plain));
        }
    }
}
