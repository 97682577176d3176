package dev.paddock.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.paddock.engine.Engine;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class PackedCasesTest {
    private static final Path HOME = Path.of("src/test/conformance");

    private static List<Path> folders = List.of();

    /** A line of {@code known-gaps.txt}. */
    private record Gap(String glob, PathMatcher matcher, String reason) {
        static List<Gap> all() throws IOException {
            return Files.readAllLines(HOME.resolve("known-gaps.txt")).stream()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(Gap::parse)
                    .toList();
        }

        static Gap parse(String line) {
            String[] parts = line.strip().split("\\s+", 2);
            assertThat(parts).as("a glob and a reason").hasSize(2);
            return new Gap(parts[0], FileSystems.getDefault().getPathMatcher("glob:" + parts[0]), parts[1]);
        }

        boolean covers(Path folder) {
            return matcher.matches(Path.of(Case.suiteOf(folder))) || matcher.matches(Path.of(Case.nameOf(folder)));
        }
    }

    @BeforeAll
    static void unpack(@TempDir Path root) throws IOException {
        try (InputStream file = new BufferedInputStream(Files.newInputStream(HOME.resolve("cases.tar.bz2")));
                TarArchiveInputStream archive = new TarArchiveInputStream(new BZip2CompressorInputStream(file))) {
            for (TarArchiveEntry entry = archive.getNextEntry(); entry != null; entry = archive.getNextEntry()) {
                Path target = entry.resolveIn(root);
                Files.createDirectories(target.resolve("..").normalize());
                Files.copy(archive, target);
            }
        }
        folders = Case.foldersUnder(root);
        assertThat(folders).isNotEmpty();
    }

    @TestFactory
    Stream<DynamicTest> everyCaseAnswersAsPaddleDid(@TempDir Path scratch) throws IOException {
        List<Gap> gaps = Gap.all();
        Engine engine = Engine.builder().scratchFolder(scratch).build();
        Examiner examiner = new Examiner(engine, scratch);
        return folders.stream()
                .map(folder -> dynamicTest(Case.nameOf(folder), () -> examine(examiner, folder, gaps)))
                .onClose(engine::close);
    }

    private static void examine(Examiner examiner, Path folder, List<Gap> gaps) throws IOException {
        gaps.stream().filter(gap -> gap.covers(folder)).findFirst().ifPresent(gap -> abort(gap.reason()));
        try {
            examiner.examine(new Case(folder));
        } catch (AssertionError failure) {
            // Surefire's summary shows a dynamic test's number, not its name.
            throw new AssertionError(Case.nameOf(folder) + ": " + failure.getMessage(), failure);
        }
    }

    @Test
    void everyCaseThatIsJudgedBatchableAnswersTheSameMerged(@TempDir Path scratch) throws IOException {
        List<Gap> gaps = Gap.all();
        int merged = 0;
        try (Engine engine = Engine.builder().scratchFolder(scratch).build()) {
            for (Path folder : folders) {
                if (gaps.stream().noneMatch(gap -> gap.covers(folder))) {
                    try {
                        merged += Math.min(
                                1,
                                MergeTrial.of(engine, new Case(folder), scratch).merges());
                    } catch (AssertionError | RuntimeException failure) {
                        throw new AssertionError(Case.nameOf(folder) + ": " + failure.getMessage(), failure);
                    }
                }
            }
        }
        assertThat(merged).as("cases that were merged").isGreaterThan(folders.size() / 3);
    }

    @Test
    void everyKnownGapNamesACase() throws IOException {
        assertThat(Gap.all())
                .filteredOn(gap -> folders.stream().noneMatch(gap::covers))
                .extracting(Gap::glob)
                .isEmpty();
    }
}
