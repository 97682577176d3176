package dev.paddock.format;

import static dev.paddock.format.Uploads.resource;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Whatever happens to a model's bytes, it loads or is refused with a user's error, and nothing is left behind. */
class DamageTest {
    private static final Pattern JSON_VALUE = Pattern.compile("-?\\d+(?=[,}\\]])|(?<=:)\"[^\"]*\"|\\[[^\\[\\]]*]");
    private static final List<String> OTHER_VALUES = List.of(
            "0",
            "1",
            "4",
            "6",
            "-1",
            "1e99",
            "null",
            "[]",
            "{}",
            "[7]",
            "\"\"",
            "\"p\"",
            "\"1.if\"",
            "\"1.while\"",
            "\"1.add_\"",
            "\"2.yield\"");

    static final byte[] PIR = Uploads.bytes(Pir.program(
            Pir.data(1, "x"),
            Pir.full(2, 1),
            Pir.op(
                    "1.while",
                    List.of(3),
                    List.of(1, 2),
                    "",
                    Pir.block(
                            List.of(-1),
                            Pir.op(
                                    "1.if",
                                    List.of(4),
                                    List.of(1),
                                    "",
                                    Pir.block(List.of(), Pir.op(5, "add_", -1, 1), Pir.give(5)),
                                    Pir.block(List.of(), Pir.op(6, "increment_", 1), Pir.give(-1))),
                            Pir.give(1, 4))),
            Pir.fetch(3, "y", 0)));

    static final byte[] DESC = Desc.program(
            Desc.block(
                    Desc.scalars("x", "y"),
                    List.of(
                            Desc.feed("x", 0),
                            Desc.op("while", "Condition=x", "", Desc.subBlock(1)),
                            Desc.fetch("y", 0))),
            Desc.block(List.of(), List.of(Desc.op("conditional_block", "Cond=x", "", Desc.subBlock(2)))),
            Desc.block(List.of(), List.of(Desc.op("write_to_array", "X=x I=x", "Out=y"))));

    private static final Map<String, byte[]> PAIR = Map.of("a.json", Uploads.PROGRAM, "a.pdiparams", Uploads.WEIGHTS);

    private static final List<Map<String, byte[]>> MODELS = List.of(
            PAIR,
            Map.of("a.pdmodel", Uploads.OLD_PROGRAM, "a.pdiparams", Uploads.WEIGHTS),
            Map.of("a.json", PIR),
            Map.of("a.pdmodel", DESC),
            Map.of("a.json", CheckpointTest.PROGRAM, "a.pdparams", resource("protocol-4.pdparams")),
            Map.of("a.json", CheckpointTest.PROGRAM, "a.pdparams", resource("layer-in-pieces.pdparams")),
            Map.of("a.zip", Uploads.zip(PAIR)),
            Map.of("a.tar", Uploads.tar(PAIR)),
            Map.of("a.tgz", Uploads.gzip(Uploads.tar(PAIR))));

    @Property(seed = "1", tries = 1000)
    void onlyCodedErrorsEscape(@ForAll long seed) {
        Random random = new Random(seed);
        Map<String, byte[]> files = new TreeMap<>(MODELS.get(random.nextInt(MODELS.size())));
        String victim = new ArrayList<>(files.keySet()).get(random.nextInt(files.size()));
        files.computeIfPresent(
                victim,
                (name, bytes) -> name.endsWith(".json") && random.nextInt(4) > 0
                        ? withAnotherValue(bytes, random)
                        : withOtherBytes(bytes, random));
        try (Uploads uploads = new Uploads()) {
            try (SavedModel model = uploads.open(files)) {
                Map<String, String> outputs = model.program().outputs().isEmpty() ? Map.of("y", "%5") : Map.of();
                Program prepared = Surgery.prepare(model.program(), Map.of(), outputs, Map.of());
                prepared.parameters()
                        .forEach(parameter -> assertThat(parameter.data().get()).isNotNull());
                assertThat(model.export(prepared, uploads.folder)).isNotEmpty();
            } catch (PaddockException e) {
                assertThat(e.code().fault()).as(e.getMessage()).isEqualTo(ErrorCode.Fault.USER);
            }
            assertThat(uploads.scratch).isEmptyDirectory();
        }
    }

    @Example
    void aRealOperandOfAResultThatIsDeclaredComplexHasNoImaginaryPart() {
        String amounts = "[{\"#\":\"0.a_i32\",\"D\":1},{\"#\":\"0.a_i32\",\"D\":0}]";
        String program = Pir.program(
                Pir.data(1, "x"),
                Pir.full(2, 7),
                Pir.op("1.pad", List.of(3), List.of(1, 2), Pir.attribute("paddings", "a_array", amounts))
                        .replace(Pir.SCALAR, Pir.dense("c64", 2)),
                Pir.op(4, "imag", 3),
                Pir.op(5, "real", 3),
                Pir.fetch(4, "imaginary", 0),
                Pir.fetch(5, "real", 1));
        try (Uploads uploads = new Uploads();
                Engine engine = Engine.builder().threads(1).build();
                Model model = engine.load(
                        uploads.modelFiles(Uploads.bytes(program)),
                        Settings.defaults().withDevice("cpu"))) {
            assertThat(model.run(Map.of("x", Tensor.zeros(DType.FLOAT32, 1))))
                    .extracting(output -> output.tensor().floats())
                    .containsExactly(new float[] {0, 0}, new float[] {7, 0});
        }
    }

    private static byte[] withAnotherValue(byte[] json, Random random) {
        StringBuilder text = new StringBuilder(new String(json, ISO_8859_1));
        List<MatchResult> values = JSON_VALUE.matcher(text.toString()).results().toList();
        MatchResult value = values.get(random.nextInt(values.size()));
        text.replace(value.start(), value.end(), OTHER_VALUES.get(random.nextInt(OTHER_VALUES.size())));
        return text.toString().getBytes(ISO_8859_1);
    }

    private static byte[] withOtherBytes(byte[] original, Random random) {
        if (random.nextInt(8) == 0) {
            return Arrays.copyOf(original, random.nextInt(original.length));
        }
        byte[] bytes = original.clone();
        for (int count = 1 + random.nextInt(3); count > 0; count--) {
            int at = random.nextInt(bytes.length);
            bytes[at] = (byte) (random.nextBoolean() ? random.nextInt() : bytes[at] ^ (1 << random.nextInt(8)));
        }
        return bytes;
    }
}
