package dev.paddock.format;

import static dev.paddock.format.Uploads.bytes;
import static dev.paddock.format.Uploads.gzip;
import static dev.paddock.format.Uploads.zip;

import dev.paddock.tensor.DType;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Models of one file each, which are small to send and large to take in. */
public final class Oversized {
    private Oversized() {}

    /** Gzip members may follow one another, so this is made without ever holding what it unpacks to. */
    public static byte[] repeated(String head, char filler, int megabytes) {
        byte[] megabyte = gzip(bytes(String.valueOf(filler).repeat(1 << 20)));
        return Uploads.join(
                gzip(bytes(head)),
                Uploads.join(Collections.nCopies(megabytes, megabyte).toArray(byte[][]::new)));
    }

    public static byte[] entries(int count) {
        return zip(IntStream.range(0, count).boxed().collect(Collectors.toMap(String::valueOf, unused -> new byte[0])));
    }

    public static byte[] nestedArchives(int depth) {
        return depth == 0 ? Uploads.PROGRAM : zip(Map.of("inner", nestedArchives(depth - 1)));
    }

    public static byte[] operators(int count) {
        return Desc.program(Desc.block(List.of(), Collections.nCopies(count, Desc.op("relu", "", ""))));
    }

    public static byte[] fields(int count) {
        return gzip(Uploads.join(Uploads.OLD_PROGRAM, bytes("xx".repeat(count))));
    }

    public static byte[] pickledDictionaries(int count) {
        byte[] pickle = Uploads.join(new byte[] {(byte) 0x80, 2}, bytes("}".repeat(count) + "."));
        return zip(Map.of("a.json", CheckpointTest.PROGRAM, "a.pdparams", pickle));
    }

    public static byte[] nestedBranches(int depth) {
        return Desc.program(IntStream.rangeClosed(0, depth)
                .mapToObj(level -> Desc.block(
                        List.of(),
                        level == depth
                                ? List.of()
                                : List.of(Desc.op("conditional_block", "Cond=x", "", Desc.subBlock(level + 1)))))
                .toArray(Message[]::new));
    }

    /** A PIR program that begins rightly, and goes on with {@code rest}. */
    public static byte[] json(String rest) {
        return gzip(bytes("{\"base_code\":{\"magic\":\"pir\",\"version\":1},\"program\":" + rest + "}"));
    }

    public static byte[] parameter(int elements) {
        ByteArrayOutputStream record = new ByteArrayOutputStream();
        Uploads.unchecked(() -> {
            TensorRecords.writeHeader(DType.FLOAT32, List.of((long) elements), record);
            return record;
        });
        byte[] program = Desc.program(Desc.block(List.of(Desc.parameter("w", elements)), List.of(Desc.fetch("w", 0))));
        return zip(Map.of(
                "a.pdmodel", program, "a.pdiparams", Uploads.join(record.toByteArray(), new byte[4 * elements])));
    }

    /** Adds {@code count} different constants of that many elements to its input. */
    public static byte[] constants(int count, long elements) {
        List<Message> ops = new ArrayList<>(List.of(Desc.feed("x", 0)));
        for (int i = 0; i < count; i++) {
            ops.add(fill("c", i + 1, elements));
            ops.add(Desc.binary("elementwise_add", "x", "x", "c"));
        }
        ops.add(Desc.fetch("x", 0));
        return Desc.program(Desc.block(List.of(Desc.variable("x", 0, -1), Desc.variable("c", 0, elements)), ops));
    }

    /** Its one constant takes 10^11 multiplications. */
    public static byte[] slowConstant() {
        List<Message> ops = List.of(
                fill("image", 1, 1, 1, 1024, 1024),
                fill("filter", 2, 1, 1, 512, 512),
                Desc.op(
                        "conv2d",
                        "Input=image Filter=filter",
                        "Output=y",
                        integers("strides", 1, 1),
                        integers("paddings", 0, 0),
                        integers("dilations", 1, 1)),
                Desc.fetch("y", 0));
        return Desc.program(Desc.block(Desc.scalars("image", "filter", "y"), ops));
    }

    /** From {@code x} of shape [n, 1], makes an n by n matrix, and gives the sum of its cumulative sums as {@code y}. */
    public static byte[] outerProduct() {
        List<Message> ops = List.of(
                Desc.feed("x", 0),
                Desc.op("matmul_v2", "X=x Y=x", "Out=y", Desc.integer("trans_y", 1)),
                Desc.op("cumsum", "X=y", "Out=y", Desc.integer("axis", 0)),
                Desc.op("reduce_sum", "X=y", "Out=y", integers("dim", 0, 1)),
                Desc.fetch("y", 0));
        return Desc.program(Desc.block(List.of(Desc.variable("x", 0, -1, 1), Desc.variable("y", 0, 1)), ops));
    }

    /** Loops for as long as {@code x} is not 0, which is for ever. */
    public static byte[] endless() {
        return Desc.program(
                Desc.block(
                        List.of(Desc.variable("x", 0, 1), Desc.variable("y", 0, 1)),
                        List.of(
                                Desc.feed("x", 0),
                                fill("y", 0, 1),
                                Desc.op("while", "Condition=x", "", Desc.subBlock(1)),
                                Desc.fetch("y", 0))),
                Desc.block(List.of(), List.of(Desc.binary("elementwise_add", "y", "y", "x"))));
    }

    private static Message fill(String name, long value, long... shape) {
        return Desc.op(
                "fill_constant",
                "",
                "Out=" + name,
                Desc.integer("value", value),
                Desc.integer("dtype", 5),
                integers("shape", shape));
    }

    private static Message integers(String name, long... values) {
        return Proto.Attr.LONGS
                .named(name)
                .withIntegers(
                        Proto.Attr.LONGS.field, LongStream.of(values).boxed().toList());
    }
}
