import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.sun.management.ThreadMXBean;
import dev.paddock.engine.Engine;
import dev.paddock.engine.Model;
import dev.paddock.engine.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Loads programs of 2,000 and 20,000 operators, of several shapes and in both formats, and prints the loading thread's
 * CPU time, what it allocated, and what the loaded model keeps: LoadScaling [ROUNDS [SHAPE…]].
 */
public final class LoadScaling {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final List<String> SHAPES =
            List.of("chain", "layers", "convolutions", "wide", "sequences", "fan", "branches");

    public static void main(String[] arguments) throws IOException {
        int rounds = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 3;
        List<String> shapes = arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : SHAPES;
        System.out.println("| Program | Format | CPU, ms | Ratio | Allocated, MB | Ratio | Kept, MB | Ratio |");
        System.out.println("| --- | --- | --- | --- | --- | --- | --- | --- |");
        try (Engine engine = Engine.builder().threads(1).build()) {
            for (String shape : shapes) {
                for (boolean pir : new boolean[] {true, false}) {
                    // The large one goes first, so that the small one does not pay for the JIT.
                    double[] large = measure(engine, new Sketch(shape, 20_000), pir, rounds);
                    double[] small = measure(engine, new Sketch(shape, 2_000), pir, 2 * rounds);
                    System.out.printf("| %s | %s |", shape, pir ? "PIR" : "ProgramDesc");
                    for (int i = 0; i < small.length; i++) {
                        System.out.printf(
                                i < 2 ? " %.0f → %.0f | %.1f |" : " %.1f → %.1f | %.1f |",
                                small[i],
                                large[i],
                                large[i] / small[i]);
                    }
                    System.out.println();
                }
            }
        }
    }

    /** The least of each figure over the rounds. */
    private static double[] measure(Engine engine, Sketch sketch, boolean pir, int rounds) throws IOException {
        Path folder = Files.createTempDirectory("load-scaling");
        Path program = Files.write(folder.resolve(pir ? "m.json" : "m.pdmodel"), pir ? sketch.pir() : sketch.desc());
        Path weights = folder.resolve("m.pdiparams");
        if (!sketch.weights.isEmpty()) {
            Files.write(weights, sketch.parameterFile());
        }
        double[] least = {Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE};
        for (int round = 0; round < rounds; round++) {
            double[] figures = load(engine, folder);
            for (int i = 0; i < least.length; i++) {
                least[i] = Math.min(least[i], figures[i] / 1e6);
            }
        }
        Files.deleteIfExists(weights);
        Files.delete(program);
        Files.delete(folder);
        return least;
    }

    private static double[] load(Engine engine, Path folder) {
        long heap = liveBytes();
        long allocated = THREADS.getCurrentThreadAllocatedBytes();
        long time = THREADS.getCurrentThreadCpuTime();
        try (Model model = engine.load(folder, Settings.defaults().withDevice("cpu"))) {
            model.whyUnbatchable();
            return new double[] {
                THREADS.getCurrentThreadCpuTime() - time,
                THREADS.getCurrentThreadAllocatedBytes() - allocated,
                liveBytes() - heap
            };
        }
    }

    private static long liveBytes() {
        // The serial collector leaves some garbage in place, but for every fourth time.
        for (int i = 0; i < 4; i++) {
            System.gc();
        }
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Values are numbers. An {@code if} gives the tanh or else the relu of its second operand. */
    private record Op(String name, int result, int... operands) {}

    /** A program in neither format. Its tensors are float32 [-1, 4, 8, 8], but for weights and the condition. */
    private static final class Sketch {
        private static final int CONDITION = 1;
        private static final List<Long> IMAGE = List.of(-1L, 4L, 8L, 8L);

        private final List<Integer> inputs = new ArrayList<>(List.of(CONDITION));
        private final Map<Integer, List<Long>> weights = new HashMap<>();
        private final List<Op> ops = new ArrayList<>();
        private final List<Integer> outputs = new ArrayList<>();
        private final int lodLevels;
        private int values = CONDITION;

        Sketch(String shape, int size) {
            lodLevels = shape.equals("sequences") ? 1 : 0;
            int first = input();
            int x = first;
            while (ops.size() < (shape.equals("branches") ? size / 3 : size)) {
                x = switch (shape) {
                    case "chain" -> op("tanh", op("add", x, first));
                    case "layers" -> op("add", x, op("relu", op("add", op("matmul", x, weight(8L, 8L)), weight(8L))));
                    case "convolutions" ->
                        op("relu", op("add", op("conv2d", x, weight(4L, 4L, 1L, 1L)), weight(1L, 4L, 1L, 1L)));
                    case "wide" -> {
                        outputs.add(x);
                        yield op("tanh", op("add", input(), first));
                    }
                    case "sequences" -> {
                        outputs.add(x);
                        yield op("relu", op("tanh", input()));
                    }
                    case "fan" -> op("add", x, op("matmul", first, weight(8L, 8L)));
                    case "branches" -> op("if", CONDITION, x);
                    default -> throw new IllegalArgumentException("The shapes are " + SHAPES);
                };
            }
            outputs.add(x);
        }

        private int input() {
            inputs.add(++values);
            return values;
        }

        private int weight(Long... dims) {
            weights.put(++values, List.of(dims));
            return values;
        }

        private int op(String name, int... operands) {
            values += 3; // Two spare numbers, for the values within an `if`.
            ops.add(new Op(name, values, operands));
            return values;
        }

        private int lodLevels(int value) {
            return value == CONDITION ? 0 : lodLevels;
        }

        private List<Long> dims(int value) {
            return value == CONDITION ? List.of(1L) : weights.getOrDefault(value, IMAGE);
        }

        byte[] parameterFile() throws IOException {
            Map<String, List<Long>> byName = new TreeMap<>();
            weights.forEach((value, dims) -> byName.put("v" + value, dims));
            ByteString.Output file = ByteString.newOutput();
            for (List<Long> dims : byName.values()) {
                ByteString description = tensor(5, dims);
                file.write(ByteBuffer.allocate(20)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putInt(16, description.size())
                        .array());
                description.writeTo(file);
                ByteBuffer elements = ByteBuffer.allocate(
                                (int) (long) dims.stream().reduce(4L, Math::multiplyExact))
                        .order(ByteOrder.LITTLE_ENDIAN);
                while (elements.hasRemaining()) {
                    elements.putFloat(1f / (file.size() + elements.position()));
                }
                file.write(elements.array());
            }
            return file.toByteString().toByteArray();
        }

        byte[] pir() {
            List<String> lines = new ArrayList<>();
            weights.keySet()
                    .forEach(value -> lines.add("{'#':'p','A':[0,1,1,'v" + value + "'],'O':" + result(value) + "}"));
            inputs.forEach(value -> lines.add(pirOp("1.data", text("name", "v" + value), result(value), "")));
            ops.forEach(op -> lines.add(pirOp(op)));
            outputs.forEach(value -> lines.add(pirOp("1.fetch", text("name", "out" + value), "", "", value)));
            return ("{'base_code':{'magic':'pir','version':1},'program':{'regions':[" + region(lines) + "]}}")
                    .replace('\'', '"')
                    .getBytes(StandardCharsets.UTF_8);
        }

        private String pirOp(Op op) {
            if (!op.name.equals("if")) {
                return pirOp(
                        "1." + op.name,
                        op.name.equals("conv2d") ? pirConvolution() : "",
                        result(op.result),
                        "",
                        op.operands);
            }
            String sides =
                    side("tanh", op.result - 1, op.operands[1]) + "," + side("relu", op.result - 2, op.operands[1]);
            return pirOp("1.if", "", result(op.result), sides, CONDITION);
        }

        private String side(String name, int result, int operand) {
            return region(List.of(pirOp(new Op(name, result, operand)), pirOp("2.yield", "", "", "", result)));
        }

        private static String pirConvolution() {
            String pair = "{'N':'%s','AT':{'#':'0.a_array','D':[{'#':'0.a_i32','D':%2$s},{'#':'0.a_i32','D':%2$s}]}}";
            return String.join(
                    ",", pair.formatted("strides", 1), pair.formatted("paddings", 0), pair.formatted("dilations", 1));
        }

        private static String pirOp(String name, String attributes, String results, String regions, int... operands) {
            String read = Arrays.stream(operands)
                    .mapToObj(value -> "{'%':" + value + "}")
                    .collect(Collectors.joining(","));
            return "{'#':'" + name + "','A':[" + attributes + "],'I':[" + read + "],'O':[" + results + "],'regions':["
                    + regions + "]}";
        }

        private String result(int value) {
            return "{'%':" + value + ",'TT':{'#':'0.t_dtensor','D':[{'#':'0.t_" + (value == CONDITION ? "bool" : "f32")
                    + "'}," + dims(value) + ",'NCHW'," + (lodLevels(value) > 0 ? "[[]]" : "[]") + ",0]}}";
        }

        private static String text(String name, String value) {
            return "{'N':'" + name + "','AT':{'#':'0.a_str','D':'" + value + "'}}";
        }

        private static String region(List<String> ops) {
            return "{'blocks':[{'args':[],'ops':[" + String.join(",", ops) + "]}]}";
        }

        byte[] desc() {
            List<ByteString> top = new ArrayList<>(List.of(message(1, 0, 2, -1)));
            List<ByteString> inner = new ArrayList<>();
            for (int value : inputs) {
                top.add(message(3, variable(value), 4, message(2, slot("Out", value), 3, "feed")));
            }
            weights.keySet().forEach(value -> top.add(message(3, variable(value))));
            for (Op op : ops) {
                top.add(message(3, variable(op.result)));
                if (op.name.equals("if")) {
                    // ProgramDesc has no `else`: the block overwrites the other side's value.
                    top.add(message(4, descOp(new Op("relu", op.result, op.operands[1]))));
                    inner.add(message(
                            1,
                            message(1, inner.size() + 1, 2, 0, 4, descOp(new Op("tanh", op.result, op.operands[1])))));
                    top.add(message(
                            4,
                            message(
                                    1,
                                    slot("Cond", CONDITION),
                                    3,
                                    "conditional_block",
                                    4,
                                    message(1, "sub_block", 2, 8, 12, inner.size()),
                                    4,
                                    message(1, "is_scalar_condition", 2, 6, 10, 1))));
                } else {
                    top.add(message(4, descOp(op)));
                }
            }
            outputs.forEach(value -> top.add(message(4, message(1, slot("X", value), 3, "fetch"))));
            return message(1, ByteString.copyFrom(top))
                    .concat(ByteString.copyFrom(inner))
                    .toByteArray();
        }

        private static ByteString descOp(Op op) {
            if (op.name.equals("conv2d")) {
                return message(
                        1,
                        slot("Input", op.operands[0]),
                        1,
                        slot("Filter", op.operands[1]),
                        2,
                        slot("Output", op.result),
                        3,
                        op.name,
                        4,
                        pair("strides", 1),
                        4,
                        pair("paddings", 0),
                        4,
                        pair("dilations", 1));
            }
            String name =
                    Map.of("add", "elementwise_add", "matmul", "matmul_v2").getOrDefault(op.name, op.name);
            ByteString second = op.operands.length > 1 ? message(1, slot("Y", op.operands[1])) : ByteString.EMPTY;
            return second.concat(message(1, slot("X", op.operands[0]), 2, slot("Out", op.result), 3, name));
        }

        private static ByteString pair(String name, int value) {
            return message(1, name, 2, 3, 6, value, 6, value);
        }

        private static ByteString slot(String name, int value) {
            return message(1, name, 2, "v" + value);
        }

        private ByteString variable(int value) {
            ByteString type =
                    message(1, 7, 3, message(1, tensor(value == CONDITION ? 0 : 5, dims(value)), 2, lodLevels(value)));
            return message(1, "v" + value, 2, type, 3, weights.containsKey(value) ? 1 : 0);
        }

        private static ByteString tensor(int dtype, List<Long> dims) {
            return dims.stream().map(size -> message(2, size)).reduce(message(1, dtype), ByteString::concat);
        }

        /** Field numbers, each followed by its value. */
        private static ByteString message(Object... fields) {
            ByteString.Output bytes = ByteString.newOutput();
            CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);
            try {
                for (int i = 0; i < fields.length; i += 2) {
                    if (fields[i + 1] instanceof Number number) {
                        out.writeInt64((int) fields[i], number.longValue());
                    } else {
                        out.writeBytes(
                                (int) fields[i],
                                fields[i + 1] instanceof String text
                                        ? ByteString.copyFromUtf8(text)
                                        : (ByteString) fields[i + 1]);
                    }
                }
                out.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return bytes.toByteString();
        }
    }
}
