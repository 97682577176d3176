package dev.paddock.device.cuda;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the environment says about GPUs.
 *
 * @param folders where to look for NVIDIA's libraries, ahead of the system's own places
 * @param kernelCache where compiled kernels are kept between starts
 * @param memoryShare how much of each GPU's memory weights and runs may take
 */
public record GpuOptions(List<Path> folders, Path kernelCache, double memoryShare) {
    private static final String DEFAULT_SHARE = "0.9";

    public static GpuOptions of(Map<String, String> environment) {
        List<Path> folders = Arrays.stream(
                        environment.getOrDefault("PADDOCK_CUDA_PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of)
                .toList();
        String cache = environment.getOrDefault("PADDOCK_CUDA_CACHE", "");
        return new GpuOptions(
                folders,
                cache.isEmpty()
                        ? Path.of(System.getProperty("user.home"), ".cache", "paddock", "kernels")
                        : Path.of(cache),
                share(environment.getOrDefault("PADDOCK_CUDA_MEMORY", DEFAULT_SHARE)));
    }

    private static double share(String text) {
        if (!text.matches("1(\\.0*)?|0?\\.0*[1-9]\\d*")) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "PADDOCK_CUDA_MEMORY is '" + text + "', which is no share of a GPU's memory.",
                    "Set it to a number above 0 and up to 1, such as " + DEFAULT_SHARE + ".");
        }
        return Double.parseDouble(text);
    }

    /** A library in one of the folders, or under one as NVIDIA's Python packages lay it out. */
    Optional<Path> find(String file) {
        return folders.stream()
                .flatMap(folder -> Stream.concat(
                        Stream.of(folder),
                        Stream.of("cu13", "cudnn", "cublas", "cuda_nvrtc")
                                .map(name -> folder.resolve("nvidia/" + name + "/lib"))))
                .map(folder -> folder.resolve(file).toAbsolutePath())
                .filter(Files::isRegularFile)
                .findFirst();
    }
}
