package dev.paddock.task.config;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.SourceFile;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the names of a model's classes, or a recogniser's characters. */
final class Labels {
    private static final Pattern LABEL_FILES = Pattern.compile("(?i).*(label|class).*\\.txt|.*\\.names");
    private static final Pattern DICTIONARIES = Pattern.compile("(?i).*(dict|keys|char).*\\.txt");
    private static final Pattern OTHER_TEXT = Pattern.compile("(?i)(?!readme|licen[sc]e|notice|requirements).*\\.txt");
    private static final Pattern NUMBERED = Pattern.compile("(\\d{1,9})[ \\t]+(.+)");

    private Labels() {}

    static List<String> of(ModelConfig config) {
        for (String key : List.of("label_list", "labels")) {
            if (config.post().has(key)) {
                return config.post().texts(key);
            }
        }
        return only(config, "label list", LABEL_FILES).map(Labels::read).orElse(List.of());
    }

    static List<String> dictionary(ModelConfig config) {
        if (config.post().has("character_dict")) {
            return config.post().texts("character_dict");
        }
        return only(config, "dictionary", DICTIONARIES)
                .or(() -> only(config, "dictionary", OTHER_TEXT))
                .map(TextFiles::lines)
                .orElse(List.of());
    }

    /** A name on each line, or, as PaddleClas writes them, a class's number and its name. */
    private static List<String> read(SourceFile file) {
        List<String> lines =
                TextFiles.read(file).strip().lines().map(String::strip).toList();
        if (lines.isEmpty()) {
            throw TextFiles.unreadable(file, "it is empty", null);
        }
        if (lines.contains("")) {
            throw TextFiles.unreadable(file, "line %s is empty".formatted(lines.indexOf("") + 1), null);
        }
        SortedMap<Integer, String> numbered = new TreeMap<>();
        for (String line : lines) {
            Matcher parts = NUMBERED.matcher(line);
            if (!parts.matches() || numbered.put(Integer.valueOf(parts.group(1)), parts.group(2)) != null) {
                return lines;
            }
        }
        return numbered.lastKey() == lines.size() - 1 ? List.copyOf(numbered.values()) : lines;
    }

    /** Refuses to choose between two in one folder. */
    private static Optional<SourceFile> only(ModelConfig config, String what, Pattern name) {
        List<SourceFile> found = ModelConfig.named(config.companions(), name);
        if (found.size() > 1 && folderOf(found.get(0)).equals(folderOf(found.get(1)))) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_TASK,
                    "Both %s and %s could be the model's %s."
                            .formatted(TextFiles.nameOf(found.get(0)), TextFiles.nameOf(found.get(1)), what),
                    "Upload the model with only one of them.");
        }
        return found.stream().findFirst();
    }

    private static String folderOf(SourceFile file) {
        return file.name().substring(0, file.name().lastIndexOf('/') + 1);
    }
}
