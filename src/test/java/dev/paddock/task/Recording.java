package dev.paddock.task;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.PaddockException;
import dev.paddock.format.Npy;
import dev.paddock.format.SourceFile;
import dev.paddock.task.config.ModelConfig;
import dev.paddock.task.picture.Picture;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** An archive that a script in {@code src/test/tasks} made with the real toolkits. It stays open. */
public final class Recording {
    private static final Map<String, FileSystem> OPEN = new ConcurrentHashMap<>();

    private Recording() {}

    public static Path root(String archive) {
        return OPEN.computeIfAbsent(
                        archive,
                        name -> io(
                                () -> FileSystems.newFileSystem(Path.of("src/test/resources/dev/paddock/task", name))))
                .getPath("/");
    }

    public static List<Path> list(Path folder) {
        return io(() -> {
            try (Stream<Path> files = Files.list(folder)) {
                return files.sorted().toList();
            }
        });
    }

    public static byte[] bytes(Path file) {
        return io(() -> Files.readAllBytes(file));
    }

    public static Picture picture(Path npy) {
        Tensor pixels = Npy.read(npy);
        return new Picture(pixels.dim(1), pixels.dim(0), (byte[]) pixels.array());
    }

    public static ModelConfig config(Path folder) {
        return ModelConfig.read(list(folder).stream()
                .map(file -> new SourceFile(file.getFileName().toString(), file))
                .toList());
    }

    /** Of a folder that is given these files: a name, then its text, and so on. */
    public static ModelConfig config(Path parent, String... namesAndTexts) {
        return io(() -> {
            Path folder = Files.createTempDirectory(parent, "model");
            for (int i = 0; i < namesAndTexts.length; i += 2) {
                Files.writeString(folder.resolve(namesAndTexts[i]), namesAndTexts[i + 1]);
            }
            return config(folder);
        });
    }

    public static TensorSpec spec(String name, DType type, long... shape) {
        return new TensorSpec(name, type, LongStream.of(shape).boxed().toList(), 0);
    }

    private static <T> T io(Callable<T> action) {
        try {
            return action.call();
        } catch (PaddockException refusal) {
            throw refusal;
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
