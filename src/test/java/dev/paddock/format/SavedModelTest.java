package dev.paddock.format;

import static dev.paddock.error.ErrorCode.BAD_ARCHIVE;
import static dev.paddock.error.ErrorCode.BAD_MODEL_FILES;
import static dev.paddock.error.ErrorCode.BAD_PARAMETERS;
import static dev.paddock.error.ErrorCode.BAD_PROGRAM;
import static dev.paddock.error.ErrorCode.TOO_LARGE;
import static dev.paddock.format.Uploads.OLD_PROGRAM;
import static dev.paddock.format.Uploads.PROGRAM;
import static dev.paddock.format.Uploads.WEIGHTS;
import static dev.paddock.format.Uploads.assertRefused;
import static dev.paddock.format.Uploads.bytes;
import static dev.paddock.format.Uploads.gzip;
import static dev.paddock.format.Uploads.join;
import static dev.paddock.format.Uploads.tar;
import static dev.paddock.format.Uploads.tensor;
import static dev.paddock.format.Uploads.zip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.program.Declared;
import dev.paddock.program.Limits;
import dev.paddock.tensor.DType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SavedModelTest {
    private static final Map<String, byte[]> PAIR = Map.of("net/a.json", PROGRAM, "net/a.pdiparams", WEIGHTS);

    @AutoClose
    private final Uploads uploads = new Uploads();

    static Stream<Map<String, byte[]>> packings() {
        String json = new String(PROGRAM, UTF_8);
        return Stream.of(
                PAIR,
                Map.of("1", PROGRAM, "2", WEIGHTS, "config.json", bytes("{\"a\":1}")),
                Map.of("a.json", bytes("\ufeff\r\n" + json), "a.pdiparams", WEIGHTS),
                Map.of("a.json", json.getBytes(UTF_16), "a.pdiparams", WEIGHTS),
                Map.of("a.json", PROGRAM, "a.pdmodel", OLD_PROGRAM, "a.pdiparams", WEIGHTS),
                Map.of("a.json", PROGRAM, "a.pdiparams", WEIGHTS, "b.pdiparams", join(tensor(0, 0), tensor(0))),
                Map.of("__model__", OLD_PROGRAM, "w_2", tensor(2), "w_10", tensor(10, 11)),
                Map.of("__model__", OLD_PROGRAM, "w.zip", zip(Map.of("w_2", tensor(2), "w_10", tensor(10, 11)))),
                Map.of("a.json.gz", gzip(PROGRAM), "a.pdiparams.gz", gzip(WEIGHTS)),
                Map.of("net.tar", gzip(tar(PAIR))),
                Map.of("net.zip", zip(Map.of("inner.tar", tar(PAIR), "__MACOSX/a.json", PROGRAM))),
                Map.of("net.zip", zip(Map.of("n\\model", OLD_PROGRAM, "n\\params", WEIGHTS))));
    }

    @ParameterizedTest
    @MethodSource("packings")
    void findsTheModelHoweverItIsPacked(Map<String, byte[]> files) {
        try (SavedModel model = uploads.open(files)) {
            assertThat(Arithmetic.run(model.program(), Map.of("x", 100.0))).containsExactly(112.0);
        }
        assertThat(uploads.scratch).isEmptyDirectory();
    }

    @Test
    void refusesProgramsByNameAndCause() {
        refused(Map.of("a.pdiparams", WEIGHTS), BAD_MODEL_FILES, "no Paddle program", "a.pdiparams");
        refused(Map.of("a.json", PROGRAM, "b.json", PROGRAM), BAD_MODEL_FILES, "a.json", "b.json");
        refused(Map.of("a.json", new byte[0]), BAD_MODEL_FILES, "'a.json' is empty");
        refused(Map.of("a.tar", bytes("<!DOCTYPE html>")), BAD_MODEL_FILES, "'a.tar' is a web page");
        refused(Map.of("a.rar", bytes("Rar!")), BAD_MODEL_FILES, "a.rar", "zip");
        refused(Map.of("a.json", Arrays.copyOf(PROGRAM, 200)), BAD_PROGRAM, "a.json", "cut short");
        refused(Map.of("a.pdmodel", Arrays.copyOf(OLD_PROGRAM, 50)), BAD_PROGRAM, "a.pdmodel", "cut short");
    }

    @Test
    void refusesParametersThatDoNotFit() {
        refused(Map.of("a.json", PROGRAM), BAD_MODEL_FILES, "a.json", ".pdiparams");
        refused(Map.of("__model__", OLD_PROGRAM, "w_2", tensor(2)), BAD_MODEL_FILES, "missing: 'w_10'");
        refused(Map.of("a.json", PROGRAM, "b", WEIGHTS, "c", WEIGHTS), BAD_MODEL_FILES, "'b', 'c'");
        refusedWeights(Arrays.copyOf(WEIGHTS, WEIGHTS.length - 1), "cut short in parameter 'w_2'");
        refusedWeights(tensor(10, 11), "after 1 of the program's 2 parameters");
        refusedWeights(join(WEIGHTS, new byte[3]), "3 bytes are left");
        refusedWeights(join(tensor(2), tensor(10, 11)), "'w_10' as float32 [2], but the file has float32 [1]");
        refusedWeights(bytes("version https://git-lfs.github.com/spec/v1"), "git lfs pull");
    }

    @Test
    void takesTheStoredTypeOfAQuantisedWeight() {
        byte[] int8 = Arrays.copyOf(tensor(0), 25);
        int8[21] = 21;
        int8[24] = -7;
        try (SavedModel model = uploads.open(Map.of("a.json", PROGRAM, "a.pdiparams", join(tensor(10, 11), int8)))) {
            assertThat(model.program().parameters().get(0).variable().type())
                    .isEqualTo(new Declared.Dense(DType.INT8, List.of(1L), 0));
            assertThat(Arithmetic.run(model.program(), Map.of("x", 0.0))).containsExactly(3.0);
        }
    }

    @Test
    void refusesDamagedArchives() {
        byte[] packed = gzip(tar(PAIR));
        refused(Map.of("a.tgz", Arrays.copyOf(packed, packed.length - 4)), BAD_ARCHIVE, "a.tgz", "cut short");
        refused(Map.of("a.zip", zip(Map.of("../a.json", PROGRAM))), BAD_ARCHIVE, "a.zip", "../a.json");
        refused(
                Map.of("a.tgz", gzip(tar(Map.of(Uploads.LONG_NAME, bytes("n".repeat(300_000)), "n", PROGRAM)))),
                BAD_ARCHIVE,
                "a.tgz");
        byte[] zipped = zip(PAIR);
        zipped[new String(zipped, ISO_8859_1).indexOf("PK\1\2") + 16] ^= 1;
        refused(Map.of("a.zip", zipped), BAD_ARCHIVE, "a.zip", "damaged");
    }

    @Test
    void blamesTheDiskForAnArchiveThatItCannotUnpack() {
        List<SourceFile> files = uploads.files(Map.of("a.zip", zip(PAIR)));
        Path notAFolder = files.get(0).content();
        assertRefused(ErrorCode.STORAGE_FAILED, () -> SavedModel.open(files, notAFolder), "net/a.", "disk has room");
    }

    @Test
    void boundsWhatItUnpacks() {
        List<SourceFile> files = uploads.files(Map.of("a.zip", zip(Map.of("b.tar", tar(PAIR)))));
        assertRefused(
                TOO_LARGE,
                () -> SavedModel.open(files, uploads.scratch, Limits.DEFAULT.with(Limit.ARCHIVE_ENTRIES, 3)),
                "files");
        assertRefused(
                TOO_LARGE,
                () -> SavedModel.open(files, uploads.scratch, Limits.DEFAULT.with(Limit.ARCHIVE_DEPTH, 1)),
                "nested");
        assertRefused(
                TOO_LARGE,
                () -> SavedModel.open(files, uploads.scratch, Limits.DEFAULT.with(Limit.UNPACKED_SIZE, 100)),
                "100 bytes");
        assertThat(uploads.scratch).isEmptyDirectory();
    }

    @Test
    void takesThousandsOfParts() {
        Map<String, byte[]> files = new HashMap<>();
        List<Message> variables = new ArrayList<>(Desc.scalars("y"));
        List<Message> ops = new ArrayList<>(List.of(Desc.feed("y", 0)));
        for (int i = 1; i <= 2000; i++) {
            files.put("net/layer/w" + i, tensor(i));
            variables.add(Desc.parameter("layer/w" + i, 1));
            ops.add(Desc.binary("elementwise_add", "y", "y", "layer/w" + i));
        }
        ops.add(Desc.fetch("y", 0));
        files.put("net/__model__", Desc.program(Desc.block(variables, ops)));
        try (SavedModel model = uploads.open(Map.of("net.tar", tar(files)))) {
            assertThat(Arithmetic.run(model.program(), Map.of("y", 0.0))).containsExactly(2000 * 2001 / 2.0);
        }
    }

    @Test
    void opensAFolderOrOneOfItsPrograms() throws IOException {
        Path folder = Files.createDirectory(uploads.folder.resolve("net"));
        Files.write(folder.resolve("a.json"), PROGRAM);
        Files.write(folder.resolve("a.pdiparams"), WEIGHTS);
        Files.writeString(folder.resolve("Inference.yml"), "beside");
        Files.writeString(Files.createDirectory(folder.resolve("a")).resolve("inference.yml"), "below");
        try (SavedModel model = SavedModel.open(folder, uploads.scratch)) {
            assertThat(model.companion("inference.yml").orElseThrow().content()).hasContent("beside");
            assertThat(model.companion("labels.txt")).isEmpty();
        }
        Files.write(folder.resolve("b.pdmodel"), OLD_PROGRAM);
        Files.write(folder.resolve("b.pdiparams"), join(tensor(30, 0), tensor(4)));
        try (SavedModel model = SavedModel.open(folder.resolve("b.pdmodel"), uploads.scratch)) {
            assertThat(Arithmetic.run(model.program(), Map.of("x", 0.0))).containsExactly(34.0);
        }
        assertRefused(BAD_MODEL_FILES, () -> SavedModel.open(folder.resolve("c"), uploads.scratch), "'c' cannot be");
    }

    private void refusedWeights(byte[] weights, String words) {
        refused(Map.of("a.json", PROGRAM, "a.pdiparams", weights), BAD_PARAMETERS, "a.pdiparams", words);
    }

    private void refused(Map<String, byte[]> files, ErrorCode code, String... words) {
        assertRefused(code, () -> uploads.open(files), words);
        assertThat(uploads.scratch).isEmptyDirectory();
    }
}
