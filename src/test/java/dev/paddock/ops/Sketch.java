package dev.paddock.ops;

import static dev.paddock.program.Operation.CONDITION;
import static dev.paddock.program.Operation.VALUES;

import dev.paddock.device.Deadline;
import dev.paddock.device.cpu.CpuBackend;
import dev.paddock.graph.Graph;
import dev.paddock.program.Block;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/** Writes a small PIR program in code, and runs it on the CPU. Results are declared as float32 unless they say otherwise. */
final class Sketch {
    private static final long MEMORY = 8 << 20;

    private final List<Port> inputs = new ArrayList<>();
    private List<Operation> operations = new ArrayList<>();

    static Variable variable(DType dtype, long... dims) {
        return new Variable(
                "v", new Declared.Dense(dtype, Arrays.stream(dims).boxed().toList(), 0));
    }

    Variable input(DType dtype, long... dims) {
        return input(variable(dtype, dims));
    }

    Variable input(Variable variable) {
        inputs.add(new Port("x" + inputs.size(), variable));
        return variable;
    }

    Variable op(String name, Variable... operands) {
        return op(name, Map.of(), operands);
    }

    Variable op(String name, Map<String, Object> attributes, Variable... operands) {
        Map<String, List<Variable>> slots = new LinkedHashMap<>();
        Arrays.stream(operands).forEach(operand -> slots.put(Integer.toString(slots.size()), List.of(operand)));
        Variable result = variable(DType.FLOAT32);
        add(name, slots, Map.of("0", List.of(result)), attributes, List.of());
        return result;
    }

    Variable integers(long... values) {
        return op(
                "full_int_array", Map.of("value", Arrays.stream(values).boxed().toList()));
    }

    Variable pair(Variable first, Variable second) {
        Variable result = new Variable("pair", new Declared.Tuple(List.of(first.type(), second.type())));
        add(
                "builtin.combine",
                Map.of("0", List.of(first), "1", List.of(second)),
                Map.of("0", List.of(result)),
                Map.of(),
                List.of());
        return result;
    }

    Variable unset() {
        Variable result = variable(DType.FLOAT32);
        add(Operation.UNSET, Map.of(), Map.of(VALUES, List.of(result)), Map.of(), List.of());
        return result;
    }

    Variable branch(Variable condition, Supplier<Variable> ifTrue, Supplier<Variable> ifFalse) {
        Variable result = variable(DType.FLOAT32);
        List<Block> blocks =
                List.of(block(List.of(), () -> List.of(ifTrue.get())), block(List.of(), () -> List.of(ifFalse.get())));
        add("if", Map.of(CONDITION, List.of(condition)), Map.of(VALUES, List.of(result)), Map.of(), blocks);
        return result;
    }

    /** Applies {@code step} to the number of the pass and the value so far, {@code count} times. */
    Variable repeat(Variable count, Variable first, BinaryOperator<Variable> step) {
        Variable pass = variable(DType.INT64);
        Variable carried = variable(DType.FLOAT32);
        Variable result = variable(DType.FLOAT32);
        Variable zero = integers(0);
        Variable condition = op("less_than", zero, count);
        Block body = block(List.of(pass, carried), () -> {
            Variable next = op("add", pass, integers(1));
            return List.of(op("less_than", next, count), next, step.apply(pass, carried));
        });
        add(
                "while",
                Map.of(CONDITION, List.of(condition), VALUES, List.of(zero, first)),
                Map.of(VALUES, List.of(variable(DType.INT64), result)),
                Map.of(),
                List.of(body));
        return result;
    }

    private Block block(List<Variable> arguments, Supplier<List<Variable>> build) {
        List<Operation> outer = operations;
        operations = new ArrayList<>();
        List<Variable> results = build.get();
        Block block = new Block(arguments, operations, results);
        operations = outer;
        return block;
    }

    private void add(
            String name,
            Map<String, List<Variable>> operands,
            Map<String, List<Variable>> results,
            Map<String, Object> attributes,
            List<Block> blocks) {
        operations.add(
                new Operation(name, operands, results, attributes, blocks, new Origin(name, 0, operations.size(), "")));
    }

    Graph lower(Variable output) {
        return Lowerer.lower(new Program(
                        new Dialect(Dialect.Format.PIR, 4),
                        inputs,
                        List.of(),
                        operations,
                        List.of(new Port("out", output))))
                .graph();
    }

    /** The output, followed by its sequence offsets. */
    List<Tensor> run(Variable output, Deadline deadline, Tensor... arguments) {
        try (CpuBackend backend = new CpuBackend(1, MEMORY, CpuBackend.Mode.PLAIN)) {
            return backend.compile(lower(output)).run(List.of(arguments), deadline);
        }
    }

    double[] run(Variable output, Tensor... arguments) {
        return run(output, Deadline.NONE, arguments).get(0).toDoubleArray();
    }

    static Tensor floats(float... values) {
        return Tensor.of(values, values.length);
    }

    static Tensor longs(long... values) {
        return Tensor.of(values, values.length);
    }

    static Tensor flag(boolean value) {
        Tensor tensor = Tensor.zeros(DType.BOOL);
        tensor.setLong(0, value ? 1 : 0);
        return tensor;
    }
}
