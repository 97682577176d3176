package dev.paddock.format;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Lists the files of a model that lies on disk. */
final class Folders {
    private Folders() {}

    /** Files named from {@code folder} down, in order; at most one more than {@code most}. Links to files count. */
    static List<SourceFile> list(Path folder, int depth, long most) {
        try {
            Path root = folder.toRealPath();
            try (Stream<Path> paths = Files.walk(root, depth)) {
                return paths.filter(Files::isRegularFile)
                        .filter(path -> !Unpacker.isJunk(name(root, path)))
                        .limit(most + 1L)
                        .sorted()
                        .map(path -> new SourceFile(name(root, path), path))
                        .toList();
            }
        } catch (UncheckedIOException e) {
            throw Refusals.unreadable(folder.toString(), new IOException(e));
        } catch (IOException e) {
            throw Refusals.unreadable(folder.toString(), e);
        }
    }

    private static String name(Path root, Path file) {
        return root.relativize(file).toString().replace('\\', '/');
    }
}
