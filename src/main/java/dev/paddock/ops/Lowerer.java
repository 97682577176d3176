package dev.paddock.ops;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.Graph;
import dev.paddock.graph.NotStatic;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Block;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Limits;
import dev.paddock.program.Operation;
import dev.paddock.program.Origin;
import dev.paddock.program.Parameter;
import dev.paddock.program.Port;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lowers a whole program, an operator at a time. */
public final class Lowerer {
    /** A loop's body is lowered again as its types widen, which multiplies with nesting. */
    private static final int MOST_LOWERINGS_OF_A_BLOCK = 2000;

    private final IdentityHashMap<Block, Integer> timesLowered = new IdentityHashMap<>();
    private final LoweringBudget budget;
    private final Builder builder;
    private final Dialect dialect;
    private final Set<Variable> read;
    /** A variable is one operand, or several if it is a list, or none if it is unset. */
    private final Map<Variable, List<Operand>> values = new HashMap<>();

    Lowerer(Dialect dialect, Set<Variable> read) {
        this(dialect, read, Limits.DEFAULT);
    }

    private Lowerer(Dialect dialect, Set<Variable> read, Limits limits) {
        this.budget = new LoweringBudget(limits);
        this.builder = new Builder(budget);
        this.dialect = dialect;
        this.read = read;
    }

    public static LoweredProgram lower(Program program) {
        return lower(program, List.of());
    }

    /** The parameters in {@code fed} become the graph's last inputs instead of constants, as their gradients need. */
    public static LoweredProgram lower(Program program, List<Parameter> fed) {
        Set<Variable> read = new HashSet<>();
        Set<String> missing = new TreeSet<>();
        program.outputs().forEach(port -> read.add(port.variable()));
        survey(program.dialect(), program.operations(), read, missing);
        if (!missing.isEmpty()) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_OPERATOR,
                    "The model needs operators that Paddock does not have: " + String.join(", ", missing) + ".",
                    "Export it without them, or cut them off with the 'inputs' and 'outputs' settings.");
        }
        return new Lowerer(program.dialect(), read, program.limits()).lowerAll(program, fed);
    }

    private static void survey(Dialect dialect, List<Operation> operations, Set<Variable> read, Set<String> missing) {
        for (Operation operation : operations) {
            read.addAll(operation.allOperands());
            if (Lowerings.TABLE.find(dialect, operation.name()).isEmpty()) {
                missing.add(operation.name());
            }
            for (Block block : operation.blocks()) {
                read.addAll(block.results());
                survey(dialect, block.operations(), read, missing);
            }
        }
    }

    private LoweredProgram lowerAll(Program program, List<Parameter> fed) {
        List<LoweredProgram.Endpoint> inputs = new ArrayList<>();
        Set<Variable> divided = SequenceFlow.undeclaredInputs(program);
        int position = 0;
        for (Port port : program.inputs()) {
            if (!(port.variable().type() instanceof Declared.Dense type)
                    || type.dtype().isComplex()) {
                throw unservable(port);
            }
            Value value = builder.input(Type.ofSizes(type.dtype(), type.dims()));
            List<Value> lod = Stream.generate(() -> builder.input(Type.ofRank(DType.INT64, 1)))
                    .limit(divided.contains(port.variable()) ? 1 : type.lodLevels())
                    .toList();
            values.put(port.variable(), List.of(Operand.of(value).withLod(lod)));
            inputs.add(endpoint(port, position, value, lod.size()));
            position += 1 + lod.size();
        }
        program.parameters().forEach(parameter -> values.put(parameter.variable(), List.of(load(parameter))));
        for (Parameter parameter : fed) {
            Type type = valueOf(parameter.variable()).get(0).value().type();
            values.put(parameter.variable(), List.of(Operand.of(builder.input(type))));
        }
        program.operations().forEach(this::lower);
        List<LoweredProgram.Endpoint> outputs = new ArrayList<>();
        List<Value> results = new ArrayList<>();
        for (Port port : program.outputs()) {
            List<Operand> found = valueOf(port.variable());
            if (found.size() != 1
                    || found.get(0).isComplex()
                    || found.get(0).value().type().isArray()) {
                throw unservable(port);
            }
            outputs.add(endpoint(
                    port,
                    results.size(),
                    found.get(0).value(),
                    found.get(0).lod().size()));
            results.addAll(SequenceFlow.served(found.get(0)).parts());
        }
        Graph graph = builder.finish(results);
        budget.finish(graph, program.parameters());
        return new LoweredProgram(graph, inputs, outputs, SequenceOperators.of(program, this));
    }

    private static LoweredProgram.Endpoint endpoint(Port port, int position, Value value, int lodLevels) {
        List<Long> shape = value.type().hasRank()
                ? value.type().dims().stream()
                        .map(dim -> dim.isKnown() ? dim.value() : -1)
                        .toList()
                : port.variable().type() instanceof Declared.Dense dense
                        ? Collections.nCopies(dense.dims().size(), -1L)
                        : List.of(-1L);
        return new LoweredProgram.Endpoint(port.name(), position, value.dtype(), shape, lodLevels);
    }

    private static PaddockException unservable(Port port) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_OPERATOR,
                "'" + port.name() + "' is not one dense tensor of real numbers, so it cannot be an input or output.",
                "Choose other values with the 'inputs' and 'outputs' settings.");
    }

    private Operand load(Parameter parameter) {
        Declared.Dense declared = (Declared.Dense) parameter.variable().type();
        List<Long> dims = new ArrayList<>(declared.dims());
        if (declared.dtype().isComplex()) {
            dims.add(2L);
        }
        Type type = Type.ofSizes(DTypes.real(declared.dtype()), dims);
        builder.origin(new Origin("parameter", 0, 0, parameter.name()));
        Value value = builder.apply(
                type.isStatic()
                        ? Constant.lazy(type, 1, parameter.data())
                        : Constant.of(parameter.data().get()));
        return declared.dtype().isComplex() ? Operand.complex(value.at(-1, 0), value.at(-1, 1)) : Operand.of(value);
    }

    Builder builder() {
        return builder;
    }

    Dialect dialect() {
        return dialect;
    }

    boolean isRead(Variable variable) {
        return read.contains(variable);
    }

    List<Operand> valueOf(Variable variable) {
        return values.getOrDefault(variable, List.of());
    }

    void define(Variable variable, List<Operand> operands) {
        values.put(variable, operands);
    }

    /** Lowers a nested block in the builder's current scope, and returns what each of its results became. */
    List<List<Operand>> lowerBlock(Block block, List<List<Operand>> arguments) {
        Origin outer = builder.origin();
        if (timesLowered.merge(block, 1, Integer::sum) > MOST_LOWERINGS_OF_A_BLOCK) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_OPERATOR,
                    "Operator " + outer + " lies within too many loops that change their shapes.",
                    "Export the model with fewer nested loops.");
        }
        for (int i = 0; i < arguments.size(); i++) {
            values.put(block.arguments().get(i), arguments.get(i));
        }
        block.operations().forEach(this::lower);
        builder.origin(outer);
        return block.results().stream().map(this::valueOf).toList();
    }

    private void lower(Operation operation) {
        Map<String, List<Operand>> operands = new LinkedHashMap<>();
        operation
                .operands()
                .forEach((slot, variables) -> operands.put(
                        slot,
                        variables.stream()
                                .flatMap(variable -> valueOf(variable).stream())
                                .toList()));
        operands.values().removeIf(List::isEmpty);
        OpContext op = new OpContext(
                this, operation, Lowerings.TABLE.find(dialect, operation.name()).orElseThrow(), operands);
        try {
            run(op);
        } catch (NotStatic unknown) {
            if (!operation.blocks().isEmpty()) {
                throw unsupported(operation, "with operands whose shapes only a run can tell");
            }
            builder.origin(operation.origin());
            DeferredLowering.defer(op);
        }
        if (op.isDefined()) {
            return;
        }
        List<Operand> divided = operands.values().stream()
                .flatMap(List::stream)
                .filter(operand -> op.sharesLod() && !operand.lod().isEmpty())
                .toList();
        operation
                .results()
                .forEach((slot, variables) ->
                        bind(operation, slot, variables, op.allResults().get(slot), divided));
    }

    /** Runs a lowering, naming its operator in whatever goes wrong. */
    void run(OpContext op) {
        Origin origin = op.operation().origin();
        builder.origin(origin);
        try {
            op.lower();
        } catch (OperandException refusal) {
            throw refusal.at(origin, op.describeOperands());
        } catch (IndexOutOfBoundsException
                | ArithmeticException
                | IllegalArgumentException
                | NegativeArraySizeException
                | NoSuchElementException malformed) {
            // Lowerings index and count by a file's numbers freely; those that do not fit are the user's to mend.
            throw new PaddockException(
                    ErrorCode.BAD_PROGRAM,
                    "Operator " + origin + " has attributes that do not fit its operands.",
                    "Export the model again.",
                    malformed);
        } catch (OutOfMemoryError exhausted) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "There is not enough memory to lower operator " + origin + ".",
                    "Check its attributes and shapes, or give Java a larger heap with -Xmx.",
                    exhausted);
        }
    }

    private void bind(
            Operation operation,
            String slot,
            List<Variable> variables,
            @Nullable List<Operand> made,
            List<Operand> divided) {
        if (made == null) {
            if (variables.stream().anyMatch(this::isRead)) {
                throw unsupported(operation, "with its result " + slot + " in use");
            }
            return;
        }
        int next = 0;
        for (Variable variable : variables) {
            List<Declared> members = members(variable);
            List<Operand> bound = new ArrayList<>();
            for (int i = 0; i < members.size() && !made.isEmpty(); i++) {
                if (next == made.size()) {
                    throw new OperandException("it has %s results where the file lists more", made.size())
                            .at(operation.origin());
                }
                Operand operand = withDeclaredRank(made.get(next++), members.get(i));
                bound.add(SequenceFlow.inherit(operand, divided));
            }
            values.put(variable, bound);
        }
    }

    /** Before Paddle 2.5 a scalar had the shape [1], and only the declaration tells which a file means. */
    Operand withDeclaredRank(Operand operand, Declared declared) {
        Type type = operand.value().type();
        boolean oldScalar = !dialect.isPir()
                && dialect.version() < 2_005_000
                && type.hasRank()
                && type.rank() == 0
                && declared instanceof Declared.Dense dense
                && dense.dims().equals(List.of(1L));
        return oldScalar ? operand.map(Value::flatten) : operand;
    }

    /** The declared types of the tensors that a variable holds. */
    static List<Declared> members(Variable variable) {
        return variable.type() instanceof Declared.Tuple tuple ? tuple.elements() : List.of(variable.type());
    }

    static PaddockException unsupported(Operation operation, String form) {
        return new PaddockException(
                ErrorCode.UNSUPPORTED_OPERATOR,
                "Operator " + operation.origin() + " is not supported " + form + ".",
                "Export the model without it, or cut it off with the 'inputs' and 'outputs' settings.");
    }
}
