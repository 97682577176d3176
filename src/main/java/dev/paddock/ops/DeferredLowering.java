package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.NotStatic;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Variable;
import dev.paddock.tensor.Tensor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lowers one operator during a run. It takes as fixed as little as the lowering turns out to ask for: first the ranks of
 * the operands, then their sizes or values. So one graph serves as many runs, and passes of a loop, as it can.
 */
final class DeferredLowering implements ControlOps.Specializer {
    /** The inputs whose sizes, and those whose values, are taken as fixed. */
    private record Pins(Set<Integer> sizes, Set<Integer> values) {}

    /** The order in which sizes are fixed. Lists of sizes and indices come before the data, which a loop may grow. */
    private static final List<Predicate<Tensor>> LIKELY_TO_MATTER =
            List.of(Type::followsContents, tensor -> Type.isIndex(tensor.dtype()), tensor -> true);

    private final Operation operation;
    private final Rule rule;
    private final Dialect dialect;
    private final Set<Variable> read;
    private final Map<String, List<Operand>> operands;
    /** The parts of the operands that are not constants. */
    private final List<Value> inputs;
    /** The result slots that anything reads. */
    private final Map<String, List<Declared>> results = new LinkedHashMap<>();

    private volatile Pins pins = new Pins(Set.of(), Set.of());

    private DeferredLowering(OpContext op) {
        operation = op.operation();
        rule = op.rule();
        dialect = op.dialect();
        operands = op.allOperands();
        read = operation.allResults().stream().filter(op.lowerer()::isRead).collect(Collectors.toSet());
        inputs = operands.values().stream()
                .flatMap(List::stream)
                .flatMap(operand -> operand.parts().stream())
                .filter(part -> !part.isConstant())
                .distinct()
                .toList();
        operation.results().forEach((slot, variables) -> {
            if (variables.stream().anyMatch(read::contains)) {
                results.put(
                        slot,
                        variables.stream()
                                .flatMap(variable -> Lowerer.members(variable).stream())
                                .toList());
            }
        });
    }

    /** Sets the operator's results to those of a deferred node. Their ranks are unknown, as files misstate them. */
    static void defer(OpContext op) {
        DeferredLowering deferred = new DeferredLowering(op);
        List<Type> types = new ArrayList<>();
        deferred.results.values().forEach(slot -> slot.forEach(declared -> types.addAll(deferred.partTypes(declared))));
        Iterator<Value> parts = op.builder()
                .applyAll(new ControlOps.Deferred(deferred, types), deferred.inputs)
                .iterator();
        op.allResults().clear();
        deferred.results.forEach((slot, members) -> op.allResults()
                .put(
                        slot,
                        members.stream()
                                .map(declared -> deferred.partTypes(declared).size() == 2
                                        ? Operand.complex(parts.next(), parts.next())
                                        : Operand.of(parts.next()))
                                .toList()));
    }

    private List<Type> partTypes(Declared declared) {
        if (declared instanceof Declared.Dense dense) {
            return Collections.nCopies(dense.dtype().isComplex() ? 2 : 1, Type.unranked(DTypes.real(dense.dtype())));
        } else if (declared instanceof Declared.TensorArray array) {
            return List.of(Type.array(array.dtype()));
        }
        throw Lowerer.unsupported(operation, "with a result that is not a dense tensor");
    }

    @Override
    public Object key(List<@Nullable Tensor> actual) {
        return key(pins, actual);
    }

    private static Object key(Pins pins, List<@Nullable Tensor> actual) {
        List<Object> key = new ArrayList<>(List.of(pins));
        for (int i = 0; i < actual.size(); i++) {
            Tensor tensor = actual.get(i);
            if (tensor == null) {
                continue;
            }
            boolean byValue = pins.values().contains(i);
            key.add(byValue || pins.sizes().contains(i) ? Arrays.toString(tensor.shape()) : tensor.rank());
            for (int at = 0; byValue && at < tensor.size(); at++) {
                key.add(tensor.dtype().isFloat() ? Double.doubleToLongBits(tensor.getDouble(at)) : tensor.getLong(at));
            }
        }
        return key;
    }

    @Override
    public ControlOps.Specialized specialize(List<@Nullable Tensor> actual) {
        Pins tried = pins;
        while (true) {
            Lowerer lowerer = new Lowerer(dialect, read);
            List<Value> arguments = new ArrayList<>();
            try {
                Graph graph = lower(lowerer, arguments, tried, actual);
                pins = tried;
                return new ControlOps.Specialized(key(tried, actual), graph);
            } catch (NotStatic unknown) {
                tried = pinMore(tried, unknown, arguments, actual);
            } catch (OperandException refusal) {
                throw refusal.at(operation.origin());
            }
        }
    }

    private Graph lower(Lowerer lowerer, List<Value> arguments, Pins fixed, List<@Nullable Tensor> actual) {
        Builder builder = lowerer.builder();
        Map<Value, Value> replacements = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            Tensor tensor = actual.get(i);
            Type type = inputs.get(i).type();
            if (tensor != null && (fixed.sizes().contains(i) || !type.hasRank())) {
                type = fixed.sizes().contains(i) ? Type.of(tensor) : Type.ofRank(tensor.dtype(), tensor.rank());
            }
            arguments.add(builder.input(type.withoutContents()));
            replacements.put(
                    inputs.get(i),
                    tensor != null && fixed.values().contains(i) ? builder.constant(tensor.copy()) : arguments.get(i));
        }
        Map<String, List<Operand>> local = new LinkedHashMap<>();
        operands.forEach((slot, list) -> local.put(
                slot,
                list.stream()
                        .map(operand -> operand.map(part -> part.op() instanceof Constant constant
                                ? builder.apply(constant)
                                : Objects.requireNonNull(replacements.get(part))))
                        .toList()));
        OpContext op = new OpContext(lowerer, operation, rule, local);
        lowerer.run(op);
        List<Value> outputs = new ArrayList<>();
        results.forEach((slot, members) -> {
            List<Operand> made = op.allResults().get(slot);
            if (made == null) {
                throw Lowerer.unsupported(operation, "with its result " + slot + " in use");
            }
            OperandException.require(
                    made.size() == members.size(),
                    "it has %s results where the file lists %s",
                    made.size(),
                    members.size());
            for (int i = 0; i < made.size(); i++) {
                List<Type> types = partTypes(members.get(i));
                Operand result = lowerer.withDeclaredRank(made.get(i), members.get(i));
                outputs.add(result.value().cast(types.get(0).dtype()));
                if (types.size() == 2) {
                    outputs.add(Planes.of(result).im().cast(types.get(1).dtype()));
                }
            }
        });
        return builder.finish(outputs);
    }

    private Pins pinMore(Pins tried, NotStatic unknown, List<Value> arguments, List<@Nullable Tensor> actual) {
        Set<Integer> values = new HashSet<>(tried.values());
        Set<Value> seen = new HashSet<>();
        Deque<Value> open = new ArrayDeque<>(unknown.value().stream().toList());
        while (!open.isEmpty()) {
            Value value = open.pop();
            Node node = value.node();
            if (node == null) {
                values.add(arguments.indexOf(value));
            } else if (!(node.op() instanceof ShapeOps.ShapeOf) && seen.add(value)) {
                open.addAll(node.inputs());
            }
        }
        if (!values.equals(tried.values())) {
            return new Pins(tried.sizes(), Set.copyOf(values));
        }
        for (Predicate<Tensor> kind : LIKELY_TO_MATTER) {
            Set<Integer> sizes = with(tried.sizes(), actual, kind);
            if (!sizes.equals(tried.sizes())) {
                return new Pins(sizes, tried.values());
            }
        }
        // A size still unknown must come from the elements of some small operand.
        Pins last = new Pins(tried.sizes(), with(values, actual, tensor -> tensor.size() <= Type.MAX_CONTENTS));
        if (last.equals(tried)) {
            throw Lowerer.unsupported(operation, "with sizes that depend on its data in this way");
        }
        return last;
    }

    private static Set<Integer> with(Set<Integer> pinned, List<@Nullable Tensor> actual, Predicate<Tensor> kind) {
        Set<Integer> more = new HashSet<>(pinned);
        for (int i = 0; i < actual.size(); i++) {
            Tensor tensor = actual.get(i);
            if (tensor != null && kind.test(tensor)) {
                more.add(i);
            }
        }
        return Set.copyOf(more);
    }
}
