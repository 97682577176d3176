package dev.paddock.format;

import static dev.paddock.format.Uploads.unchecked;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import dev.paddock.engine.Engine;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.error.PaddockException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;

/** Jazzer's targets among the readers of models. {@code .ci/checks/fuzz} runs them. */
public final class Fuzz {
    private static final Uploads UPLOADS = new Uploads();
    private static final Engine ENGINE = Engine.builder()
            .threads(1)
            .limit(Limit.PROGRAM_OPERATORS, 5000)
            .limit(Limit.FOLDING_SIZE, 16 << 20)
            .limit(Limit.FOLDING_TIME, 10_000)
            .build();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(UPLOADS::close));
    }

    private Fuzz() {}

    /** Writes each target's first inputs into a folder of its name, and the cases that {@link Edits} works on. */
    public static void main(String[] arguments) throws IOException {
        Path root = Path.of(arguments[0]);
        seed(root, "Pir", Uploads.PROGRAM);
        seed(root, "Pir", DamageTest.PIR);
        seed(root, "ProgramDesc", Uploads.OLD_PROGRAM);
        seed(root, "ProgramDesc", DamageTest.DESC);
        seed(root, "Parameters", Uploads.WEIGHTS);
        for (String name : List.of("protocol-2", "protocol-3", "protocol-4", "layer-in-pieces")) {
            seed(root, "Pickles", Uploads.resource(name + ".pdparams"));
        }
        Map<String, Map<String, byte[]>> cases = new TreeMap<>();
        try (TarArchiveInputStream tar = new TarArchiveInputStream(new BZip2CompressorInputStream(
                new BufferedInputStream(Files.newInputStream(Path.of("src/test/conformance/cases.tar.bz2")))))) {
            for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
                String[] parts = entry.getName().split("/model\\.", -1);
                if (parts.length == 2) {
                    cases.computeIfAbsent(parts[0], unused -> new HashMap<>()).put(parts[1], tar.readAllBytes());
                }
            }
        }
        Path folder = Files.createDirectories(root.resolve("cases"));
        int count = 0;
        for (Map<String, byte[]> files : cases.values()) {
            byte[] program = files.getOrDefault("json", files.get("pdmodel"));
            if (program != null && program.length < 16_000) {
                Files.write(folder.resolve(count + ".program"), program);
                if (files.containsKey("pdiparams")) {
                    Files.write(folder.resolve(count + ".pdiparams"), files.get("pdiparams"));
                } else if (count % 40 == 0) {
                    seed(root, program[0] == '{' ? "Pir" : "ProgramDesc", program);
                }
                count++;
            }
        }
        Files.createDirectories(root.resolve("Edits"));
    }

    private static void seed(Path root, String target, byte[] input) throws IOException {
        Files.write(Files.createDirectories(root.resolve(target)).resolve("seed" + Arrays.hashCode(input)), input);
    }

    /** The one failure allowed is a coded error that blames the input. */
    public static void expectOnlyRefusals(Runnable action) {
        try {
            action.run();
        } catch (PaddockException refusal) {
            if (refusal.code().fault() != ErrorCode.Fault.USER) {
                throw refusal;
            }
        }
    }

    private static ModelFile file(String name, byte[] content) {
        return new ModelFile(name, unchecked(() -> Files.write(UPLOADS.folder.resolve(name), content)));
    }

    private static void load(List<ModelFile> files) {
        expectOnlyRefusals(
                () -> ENGINE.load(files, Settings.defaults().withDevice("cpu")).close());
    }

    private static void readParameters(ModelFile... given) {
        List<SourceFile> files = Stream.of(given)
                .map(file -> new SourceFile(file.name(), file.content()))
                .toList();
        expectOnlyRefusals(() -> {
            try (SavedModel model = SavedModel.open(files, UPLOADS.scratch)) {
                model.program().parameters().forEach(parameter -> expectOnlyRefusals(parameter.data()::get));
            }
        });
    }

    public static final class Pir {
        private static final ModelFile WEIGHTS = file("a.pdiparams", Uploads.WEIGHTS);

        public static void fuzzerTestOneInput(byte[] input) {
            load(List.of(file("a.json", input), WEIGHTS));
        }
    }

    public static final class ProgramDesc {
        private static final ModelFile WEIGHTS = file("a.pdiparams", Uploads.WEIGHTS);

        public static void fuzzerTestOneInput(byte[] input) {
            load(List.of(file("a.pdmodel", input), WEIGHTS));
        }
    }

    public static final class Parameters {
        /** Its sizes are left open, so that the file's are believed. */
        private static final ModelFile PROGRAM = file(
                "a.pdmodel",
                Desc.program(Desc.block(
                        List.of(Desc.parameter("a", -1), Desc.parameter("b", -1)), List.of(Desc.fetch("a", 0)))));

        public static void fuzzerTestOneInput(byte[] input) {
            readParameters(PROGRAM, file("a.pdiparams", input));
        }
    }

    public static final class Pickles {
        private static final ModelFile PROGRAM = file("a.json", CheckpointTest.PROGRAM);

        public static void fuzzerTestOneInput(byte[] input) {
            readParameters(PROGRAM, file("a.pdparams", input));
        }
    }

    /**
     * Changed bytes seldom leave a program that parses, so here the input is a script: two bytes choose a recorded case,
     * and each three after them make one well-formed edit.
     */
    public static final class Edits {
        private static final Path CASES = Path.of(System.getProperty("cases", "cases"));
        private static final int COUNT =
                Objects.requireNonNull(CASES.toFile().list((in, name) -> name.endsWith(".program"))).length;
        private static final long[] NUMBERS = {
            0,
            1,
            2,
            3,
            4,
            5,
            7,
            -1,
            -2,
            -7,
            100,
            70_000,
            Integer.MAX_VALUE,
            Integer.MIN_VALUE,
            Long.MAX_VALUE,
            Long.MIN_VALUE
        };
        /** An operand's number, an attribute's tag, an element type, a list of numbers or attributes, or a value. */
        private static final Pattern PLACE = Pattern.compile(
                "(?<=\"%\":)\\d+(?=})|\"0\\.t_(?:f|i|b|c|u)\\w+\"|(?<=\"D\":|},)\\[[-\\d,]*]|(?<=\"D\":)\\[(?:\\{\"#\":\"0.a_i\\d+\",\"D\":-?\\d+},?)+]"
                        + "|(?<=\"D\":)(?:-?[\\d.]+|\"\\w*\")(?=})");

        private static final List<String> TYPES = List.of("f32", "f64", "f16", "i32", "i64", "bool", "c64", "ui8");

        public static void fuzzerTestOneInput(byte[] input) throws IOException {
            if (input.length < 5) {
                return;
            }
            ByteBuffer script = ByteBuffer.wrap(input);
            int chosen = Math.floorMod(Short.toUnsignedInt(script.getShort()) * 7919, COUNT);
            byte[] program = Files.readAllBytes(CASES.resolve(chosen + ".program"));
            while (script.remaining() >= 3) {
                int place = Short.toUnsignedInt(script.getShort());
                int how = Byte.toUnsignedInt(script.get());
                program = program[0] == '{' ? editPir(program, place, how) : editDesc(program, place, how);
            }
            Path weights = CASES.resolve(chosen + ".pdiparams");
            ModelFile edited = file("a.program", program);
            load(Files.exists(weights) ? List.of(edited, new ModelFile("a.pdiparams", weights)) : List.of(edited));
        }

        private static byte[] editPir(byte[] program, int place, int how) {
            String json = new String(program, ISO_8859_1);
            List<MatchResult> places = PLACE.matcher(json)
                    .results()
                    .filter(found -> !found.group().equals("[]"))
                    .toList();
            if (places.isEmpty()) {
                return program;
            }
            MatchResult at = places.get(place % places.size());
            String old = at.group();
            String value;
            if (old.startsWith("\"0.t_")) {
                value = "\"0.t_" + TYPES.get(how % TYPES.size()) + '"';
            } else if (old.startsWith("[")) {
                List<Long> numbers = Pattern.compile("(?<=[\\[,:])-?\\d+")
                        .matcher(old)
                        .results()
                        .map(found -> Long.valueOf(found.group()))
                        .toList();
                String form = old.contains("{") ? "{\"#\":\"0.a_i64\",\"D\":%s}" : "%s";
                value = edited(numbers, how).stream().map(form::formatted).collect(Collectors.joining(",", "[", "]"));
            } else {
                value = old.startsWith("\"")
                        ? (how % 2 == 0 ? "\"\"" : "\"other\"")
                        : String.valueOf(NUMBERS[how % NUMBERS.length]);
            }
            return (json.substring(0, at.start()) + value + json.substring(at.end())).getBytes(ISO_8859_1);
        }

        private static byte[] editDesc(byte[] program, int place, int how) {
            return editOne(
                            Message.parse(ByteString.copyFrom(program)),
                            Proto.PROGRAM_BLOCKS,
                            place / 7,
                            block -> switch (place % 4) {
                                case 0 ->
                                    editOne(block, Proto.BLOCK_VARS, place / 4, variable -> editType(variable, how));
                                case 1 ->
                                    editOne(
                                            block,
                                            Proto.BLOCK_OPS,
                                            place / 4,
                                            op -> editOne(op, Proto.OP_INPUTS + how % 2, place / 64, slot -> {
                                                List<String> names = slot.texts(Proto.SLOT_VARS);
                                                return slot.withTexts(
                                                        Proto.SLOT_VARS,
                                                        how < 128
                                                                ? List.of()
                                                                : Stream.concat(names.stream(), names.stream())
                                                                        .toList());
                                            }));
                                default ->
                                    editOne(
                                            block,
                                            Proto.BLOCK_OPS,
                                            place / 4,
                                            op -> editOne(
                                                    op,
                                                    Proto.OP_ATTRS,
                                                    place / 64,
                                                    attribute -> editAttribute(attribute, how)));
                            })
                    .toBytes()
                    .toByteArray();
        }

        private static Message editType(Message variable, int how) {
            return editOne(
                    variable,
                    Proto.VAR_TYPE,
                    0,
                    type -> editOne(
                            type,
                            Proto.TYPE_DENSE,
                            0,
                            dense -> editOne(
                                    dense,
                                    Proto.DENSE_TENSOR,
                                    0,
                                    tensor -> how >= 224
                                            ? tensor.with(Proto.TENSOR_DTYPE, how - 224)
                                            : tensor.withIntegers(
                                                    Proto.TENSOR_DIMS,
                                                    edited(tensor.integers(Proto.TENSOR_DIMS), how)))));
        }

        private static Message editAttribute(Message attribute, int how) {
            Proto.Attr type = Proto.Attr.of(attribute);
            return switch (how >= 224 ? Proto.Attr.SCALAR : type) {
                case INT, LONG, BOOLEAN, BLOCK -> attribute.with(type.field, NUMBERS[how % NUMBERS.length]);
                case INTS, LONGS -> attribute.withIntegers(type.field, edited(attribute.integers(type.field), how));
                case STRING -> attribute.with(type.field, how % 2 == 0 ? "" : "other");
                default -> attribute.with(Proto.ATTR_TYPE, how % Proto.Attr.values().length);
            };
        }

        private static Message editOne(Message parent, int field, int place, UnaryOperator<Message> edit) {
            List<Message> children = new ArrayList<>(parent.messages(field));
            if (!children.isEmpty()) {
                children.set(place % children.size(), edit.apply(children.get(place % children.size())));
            }
            return parent.withMessages(field, children);
        }

        /** Shortens or lengthens a list, or changes one of its numbers. */
        private static List<Long> edited(List<Long> numbers, int how) {
            List<Long> result = new ArrayList<>(numbers);
            long number = NUMBERS[how % NUMBERS.length];
            int choice = how / NUMBERS.length;
            if (result.isEmpty() || choice % 4 == 0) {
                result.add(number);
            } else if (choice % 4 == 1) {
                return result.subList(0, how % result.size());
            } else {
                result.set(choice / 2 % result.size(), number);
            }
            return result;
        }
    }
}
