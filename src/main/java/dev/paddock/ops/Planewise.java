package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.program.Operation;
import dev.paddock.tensor.DType;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Gives an operator its complex form by running its real lowering on one plane of each operand at a time. */
final class Planewise {
    /** A product of n complex operands takes 2ⁿ real products. */
    private static final int MOST_FACTORS = 8;

    private Planewise() {}

    /**
     * For an operator that moves or adds up elements. Its real operands are indices, sizes or factors, except those in
     * {@code elements}: the operands and attributes that hold elements, whose imaginary part is 0 if they are real.
     */
    static void linear(OpContext op, List<String> elements) {
        Map<String, List<Value>> re =
                run(op, op.rule(), operands(op, (slot, operand) -> operand.value()), attributes(op, elements, 0));
        if (!op.dtype("dtype", DType.COMPLEX64).isComplex()) {
            re.forEach((slot, planes) ->
                    op.allResults().put(slot, planes.stream().map(Operand::of).toList()));
            return;
        }
        List<String> slots = elements.stream()
                .flatMap(name -> op
                        .rule()
                        .slot(name, op.rule().operands(), op.allOperands().keySet())
                        .stream())
                .toList();
        Map<String, List<Value>> im = run(
                op,
                op.rule(),
                operands(
                        op,
                        (slot, operand) -> operand.isComplex() || slots.contains(slot)
                                ? Planes.of(operand).im()
                                : operand.value()),
                attributes(op, elements, 1));
        re.forEach((slot, planes) -> op.allResults()
                .put(
                        slot,
                        IntStream.range(0, planes.size())
                                .mapToObj(i -> Operand.complex(
                                        planes.get(i),
                                        Objects.requireNonNull(im.get(slot)).get(i)))
                                .toList()));
    }

    /** Runs a real lowering with a real stand-in for each complex operand, and returns its first result. */
    static Value standingIn(OpContext op, Rule rule, Function<Planes, Value> standIn) {
        Map<String, Object> attributes = new HashMap<>(op.operation().attributes());
        attributes.keySet().removeIf(name -> name.endsWith("dtype"));
        return first(
                op,
                run(
                        op,
                        rule,
                        operands(
                                op,
                                (slot, operand) ->
                                        operand.isComplex() ? standIn.apply(Planes.of(operand)) : operand.value()),
                        attributes));
    }

    /** For an operator that is linear in each of its operands: a sum over every choice of their planes. */
    static void multilinear(OpContext op) {
        long factors = op.allOperands().values().stream()
                .flatMap(List::stream)
                .filter(Operand::isComplex)
                .count();
        if (factors > MOST_FACTORS) {
            throw op.unsupported("on more than " + MOST_FACTORS + " complex operands");
        }
        DType dtype = op.allOperands().values().stream()
                        .flatMap(List::stream)
                        .anyMatch(operand -> operand.value().dtype() == DType.FLOAT64)
                ? DType.FLOAT64
                : DType.FLOAT32;
        Map<Integer, Value> sums = new HashMap<>();
        for (int choice = 0; choice < 1 << factors; choice++) {
            int bits = choice;
            Iterator<Boolean> imaginary = IntStream.range(0, MOST_FACTORS)
                    .mapToObj(i -> (bits >> i & 1) == 1)
                    .iterator();
            Value term = first(
                    op,
                    run(
                            op,
                            op.rule(),
                            operands(
                                    op,
                                    (slot, operand) -> (operand.isComplex() && imaginary.next()
                                                    ? Planes.of(operand).im()
                                                    : operand.value())
                                            .cast(dtype)),
                            op.operation().attributes()));
            int powerOfI = Integer.bitCount(choice) % 4;
            sums.merge(powerOfI % 2, term, powerOfI < 2 ? Value::add : Value::sub);
        }
        new Planes(Objects.requireNonNull(sums.get(0)), sums.get(1))
                .toComplex()
                .setResult(op, op.rule().results().get(0), dtype);
    }

    private static Map<String, List<Operand>> operands(OpContext op, BiFunction<String, Operand, Value> choose) {
        Map<String, List<Operand>> chosen = new LinkedHashMap<>();
        op.allOperands()
                .forEach((slot, list) -> chosen.put(
                        slot,
                        list.stream()
                                .map(operand ->
                                        Operand.of(choose.apply(slot, operand)).withLod(operand.lod()))
                                .toList()));
        return chosen;
    }

    private static Map<String, Object> attributes(OpContext op, List<String> elements, int plane) {
        Map<String, Object> attributes = new HashMap<>(op.operation().attributes());
        attributes.replaceAll((name, value) -> name.endsWith("dtype")
                ? DTypes.of(value)
                        .<Object>map(dtype -> DTypes.real(dtype).toString())
                        .orElse(value)
                : value);
        if (plane == 1 || attributes.get("value") instanceof List) {
            attributes.remove("str_value");
        }
        for (String name : elements) {
            op.rule()
                    .spellings(name)
                    .forEach(spelling -> attributes.computeIfPresent(
                            spelling,
                            (key, value) -> key.endsWith("values") && value instanceof List<?> list
                                    ? list.stream()
                                            .map(number -> part(number, plane))
                                            .toList()
                                    : part(value, plane)));
        }
        return attributes;
    }

    /** A complex attribute is a list of two numbers. */
    static Object part(Object number, int plane) {
        return number instanceof List<?> pair ? pair.get(plane) : plane == 0 ? number : (Object) 0.0;
    }

    private static Map<String, List<Value>> run(
            OpContext op, Rule rule, Map<String, List<Operand>> operands, Map<String, Object> attributes) {
        Operation original = op.operation();
        Operation changed = new Operation(
                original.name(),
                original.operands(),
                original.results(),
                attributes,
                original.blocks(),
                original.origin());
        OpContext real = new OpContext(op.lowerer(), changed, rule, operands);
        rule.lowering().accept(real);
        if (!real.sharesLod()) {
            op.dropLod();
        }
        Map<String, List<Value>> results = new LinkedHashMap<>();
        real.allResults()
                .forEach((slot, list) ->
                        results.put(slot, list.stream().map(Operand::value).toList()));
        return results;
    }

    private static Value first(OpContext op, Map<String, List<Value>> results) {
        Rule rule = op.rule();
        return rule.slot(rule.results().get(0), rule.results(), results.keySet())
                .map(results::get)
                .orElseThrow()
                .get(0);
    }
}
