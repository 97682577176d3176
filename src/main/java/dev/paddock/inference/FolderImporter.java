package dev.paddock.inference;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.Hashes;
import dev.paddock.repository.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Imports the models in a folder, unless that very content has been imported before. The folder may be one model, as
 * KServe mounts it; or hold a folder or archive for each, with a folder for each version if it is Triton's.
 */
final class FolderImporter {
    private static final Logger LOG = LoggerFactory.getLogger(FolderImporter.class);

    /** Triton passes over a number with a leading zero too. */
    private static final Pattern VERSION = Pattern.compile("[1-9]\\d*");

    /** The steps for pictures, which may lie beside the versions and serve them all. */
    private static final Pattern SHARED_FILE = Pattern.compile("(?is).*\\.ya?ml");

    /** Enough for a date or a Unix time, and leaves numbers for later uploads. */
    private static final int MOST_VERSION = 2_100_000_000;

    private final ModelRegistry registry;
    private final List<PaddockException> refusals = new ArrayList<>();

    FolderImporter(ModelRegistry registry) {
        this.registry = registry;
    }

    /** With a {@code name}, the folder is that one model, unless it has a folder of that name. */
    void importAll(Path folder, Optional<String> name) {
        if (!Files.exists(folder)) {
            LOG.info("Nothing to import: there is no {}", Printable.line(folder));
            return;
        }
        attempt(folder, () -> {
            if (isOneModel(folder, name)) {
                importModel(name.orElseGet(() -> ModelFolders.modelName(folder)), folder);
            } else {
                ModelFolders.entries(folder).forEach(this::importEntry);
            }
        });
    }

    /** Imports one entry of a folder of models. False if there is none of that name. */
    boolean importNamed(Path folder, String model) throws IOException {
        List<Path> entries = Files.isDirectory(folder) ? ModelFolders.entries(folder) : List.of();
        List<Path> named = entries.stream()
                .filter(entry -> isModel(entry) && ModelFolders.modelName(entry).equals(model))
                .toList();
        named.forEach(this::importEntry);
        if (!refusals.isEmpty()) {
            throw refusals.get(0);
        }
        return !named.isEmpty();
    }

    private static boolean isModel(Path entry) {
        return Files.isDirectory(entry) || ModelFolders.isArchive(ModelFolders.nameOf(entry));
    }

    private static boolean isOneModel(Path folder, Optional<String> name) throws IOException {
        if (!Files.isDirectory(folder)) {
            return true;
        }
        List<Path> entries = ModelFolders.entries(folder);
        List<Path> inner = entries.stream().filter(Files::isDirectory).toList();
        if (name.isPresent()) {
            return inner.stream().map(ModelFolders::nameOf).noneMatch(name.get()::equals);
        }
        // A file that has strayed into a repository must not hide the models around it.
        return Files.isRegularFile(folder.resolve("config.pbtxt"))
                || (hasLooseModel(entries) && inner.stream().noneMatch(FolderImporter::holdsModel));
    }

    private static boolean hasLooseModel(List<Path> entries) {
        return entries.stream()
                .anyMatch(entry -> Files.isRegularFile(entry) && ModelFolders.isModelFile(ModelFolders.nameOf(entry)));
    }

    private static boolean holdsModel(Path folder) {
        try {
            return ModelFolders.files(folder, "").keySet().stream().anyMatch(ModelFolders::isModelFile);
        } catch (IOException unreadable) {
            return false;
        }
    }

    private void importEntry(Path entry) {
        if (isModel(entry)) {
            attempt(entry, () -> importModel(ModelFolders.modelName(entry), entry));
        } else {
            LOG.info("Not importing {}, which is neither a folder nor an archive", Printable.line(entry));
        }
    }

    private void importModel(String model, Path path) throws IOException {
        boolean isFolder = Files.isDirectory(path);
        List<Path> entries = isFolder ? ModelFolders.entries(path) : List.of();
        if (!hasLooseModel(entries) && entries.stream().anyMatch(FolderImporter::isVersion)) {
            importVersions(model, entries);
            return;
        }
        Map<String, Path> files = isFolder ? ModelFolders.files(path, "") : Map.of(ModelFolders.nameOf(path), path);
        if (!registry.wasImported(model, describe(files))) {
            registry.addImported(model, upload(files));
        }
    }

    /** Oldest first, as a model's numbers only rise. */
    private void importVersions(String model, List<Path> entries) {
        NavigableMap<Integer, Version> fresh = new TreeMap<>();
        NavigableSet<Integer> known = new TreeSet<>();
        for (Path folder : entries.stream().filter(FolderImporter::isVersion).toList()) {
            attempt(folder, () -> {
                int number = numberOf(folder);
                Map<String, Path> files = ModelFolders.files(folder, number + "/");
                entries.stream()
                        .filter(FolderImporter::isShared)
                        .forEach(file -> files.put(ModelFolders.nameOf(file), file));
                if (registry.wasImported(model, number, describe(files))) {
                    known.add(number);
                } else {
                    fresh.put(number, new Version(folder, files));
                }
            });
        }
        fresh.forEach((number, version) -> attempt(version.folder(), () -> {
            Integer later = known.higher(number);
            if (later != null) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "It is new or changed, and would become the default in place of version %s.".formatted(later),
                        "Give its folder a number above all the others.");
            }
            registry.addImported(model, number, upload(version.files()));
        }));
    }

    private static boolean isVersion(Path entry) {
        return Files.isDirectory(entry)
                && VERSION.matcher(ModelFolders.nameOf(entry)).matches();
    }

    private static boolean isShared(Path entry) {
        return Files.isRegularFile(entry)
                && SHARED_FILE.matcher(ModelFolders.nameOf(entry)).matches();
    }

    private static int numberOf(Path folder) {
        String digits = ModelFolders.nameOf(folder);
        if (digits.length() > 10 || Long.parseLong(digits) > MOST_VERSION) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "A version's number cannot be above %s.".formatted(MOST_VERSION),
                    "Rename the folder.");
        }
        return Integer.parseInt(digits);
    }

    /** One broken folder must not stop the others. */
    private void attempt(Path what, Step step) {
        PaddockException refusal;
        try {
            step.run();
            return;
        } catch (PaddockException refused) {
            refusal = refused;
        } catch (IOException unreadable) {
            refusal = new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "A file cannot be read (%s).".formatted(unreadable),
                    "Check that the server's user may read it.");
        } catch (RuntimeException | StackOverflowError fault) {
            LOG.error("Importing failed", fault);
            refusal = new PaddockException(
                    ErrorCode.INTERNAL, "Paddock failed through a fault of its own.", "See the server's log.", fault);
        }
        LOG.error("Could not import {}: {}", Printable.line(what), Printable.line(refusal.getMessage()));
        refusals.add(refusal);
    }

    private static List<StoredFile> describe(Map<String, Path> files) throws IOException {
        List<StoredFile> described = new ArrayList<>();
        read(files, (name, content) -> described.add(Hashes.describe(name, content)));
        return described;
    }

    private static Upload upload(Map<String, Path> files) {
        return claim -> {
            read(files, claim::add);
            return Settings.defaults();
        };
    }

    private static void read(Map<String, Path> files, FileReader reader) throws IOException {
        for (Map.Entry<String, Path> file : files.entrySet()) {
            try (InputStream content = Files.newInputStream(file.getValue())) {
                reader.read(file.getKey(), content);
            }
        }
    }

    private record Version(Path folder, Map<String, Path> files) {}

    private interface FileReader {
        void read(String name, InputStream content) throws IOException;
    }

    private interface Step {
        void run() throws IOException;
    }
}
