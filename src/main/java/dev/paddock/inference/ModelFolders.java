package dev.paddock.inference;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How models lie on a disk, judged by the names of their files. */
public final class ModelFolders {
    private static final Pattern ARCHIVE = Pattern.compile("(?i)(.+?)\\.(zip|tar|tgz|tar\\.gz|gz)");
    private static final Pattern MODEL_FILE =
            Pattern.compile("(?is)(.*/)?(.*\\.(pdmodel|pdiparams)|__model__(\\.json)?|(inference|model)\\.json)");

    private ModelFolders() {}

    /** The name of a folder, or of an archive less its ending. A loose file has that of its folder. */
    public static String modelName(Path path) {
        Path whole = path.toAbsolutePath().normalize();
        Matcher archive = ARCHIVE.matcher(nameOf(whole));
        if (Files.isDirectory(whole)) {
            return nameOf(whole);
        }
        return archive.matches() ? archive.group(1) : nameOf(Objects.requireNonNull(whole.getParent()));
    }

    /** Whether the name is one that Paddle gives a program or its parameters. */
    public static boolean isModelFile(String name) {
        return MODEL_FILE.matcher(name).matches();
    }

    public static boolean isArchive(String name) {
        return ARCHIVE.matcher(name).matches();
    }

    /** Every file below a folder, by its path from there. Links are followed: download caches are made of them. */
    public static Map<String, Path> files(Path folder, String prefix) throws IOException {
        Map<String, Path> files = new TreeMap<>();
        collect(folder, prefix, new HashSet<>(), files);
        return files;
    }

    /** Hidden entries, such as {@code .git}, change while the model does not. */
    static List<Path> entries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !nameOf(entry).matches("(?s)\\..*|lost\\+found|__MACOSX"))
                    .sorted()
                    .toList();
        }
    }

    static String nameOf(Path path) {
        return Objects.toString(path.getFileName(), "");
    }

    private static void collect(Path folder, String prefix, Set<Path> seen, Map<String, Path> files)
            throws IOException {
        Path real = folder.toRealPath();
        if (!seen.add(real)) {
            return;
        }
        for (Path entry : entries(folder)) {
            if (Files.isRegularFile(entry)) {
                files.put(prefix + nameOf(entry), entry);
            } else if (Files.isDirectory(entry) && !real.startsWith(entry.toRealPath())) {
                collect(entry, prefix + nameOf(entry) + "/", seen, files);
            }
        }
    }
}
