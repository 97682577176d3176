package dev.paddock.inference;

import dev.paddock.engine.Settings;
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
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes a model of each folder and archive in a folder, unless that very content has been imported before. */
final class FolderImporter {
    private static final Logger LOG = LoggerFactory.getLogger(FolderImporter.class);
    private static final Pattern ARCHIVE = Pattern.compile("(?i)(.+?)\\.(zip|tar|tgz|tar\\.gz|gz)");

    private final ModelRegistry registry;

    FolderImporter(ModelRegistry registry) {
        this.registry = registry;
    }

    void importAll(Path folder) {
        if (!Files.isDirectory(folder)) {
            LOG.info("Nothing to import: {} is not a folder", folder);
            return;
        }
        try {
            visibleEntries(folder).forEach(this::importEntry);
        } catch (IOException failure) {
            LOG.error("Could not list {}: {}", folder, failure.toString());
        }
    }

    private void importEntry(Path entry) {
        String name = entry.getFileName().toString();
        Matcher archive = ARCHIVE.matcher(name);
        try {
            if (Files.isDirectory(entry)) {
                Map<String, Path> files = new TreeMap<>();
                collect(entry, "", files);
                importIfNew(name, files);
            } else if (archive.matches()) {
                importIfNew(archive.group(1), Map.of(name, entry));
            } else {
                LOG.info("Not importing {}, which is neither a folder nor an archive", Printable.line(entry));
            }
        } catch (PaddockException refusal) {
            LOG.error("Could not import {}: {}", Printable.line(entry), Printable.line(refusal.getMessage()));
        } catch (IOException | RuntimeException | StackOverflowError failure) {
            LOG.error("Could not import {}", Printable.line(entry), failure);
        }
    }

    private void importIfNew(String model, Map<String, Path> files) throws IOException {
        List<StoredFile> described = new ArrayList<>();
        read(files, (name, content) -> described.add(Hashes.describe(name, content)));
        if (!registry.wasImported(model, described)) {
            registry.addImported(model, claim -> {
                read(files, claim::add);
                return Settings.defaults();
            });
        }
    }

    private static void read(Map<String, Path> files, FileReader reader) throws IOException {
        for (Map.Entry<String, Path> file : files.entrySet()) {
            try (InputStream content = Files.newInputStream(file.getValue())) {
                reader.read(file.getKey(), content);
            }
        }
    }

    /** Follows links, of which download caches and Kubernetes volumes are made. */
    private static void collect(Path folder, String prefix, Map<String, Path> files) throws IOException {
        for (Path entry : visibleEntries(folder)) {
            String name = prefix + entry.getFileName();
            if (Files.isRegularFile(entry)) {
                files.put(name, entry);
            } else if (Files.isDirectory(entry) && !folder.toRealPath().startsWith(entry.toRealPath())) {
                collect(entry, name + "/", files);
            }
        }
    }

    /** Hidden entries, such as {@code .git}, change while the model does not. */
    private static List<Path> visibleEntries(Path folder) throws IOException {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> !entry.getFileName().toString().startsWith("."))
                    .sorted()
                    .toList();
        }
    }

    private interface FileReader {
        void read(String name, InputStream content) throws IOException;
    }
}
