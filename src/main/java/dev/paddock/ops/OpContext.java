package dev.paddock.ops;

import dev.paddock.error.PaddockException;
import dev.paddock.graph.Builder;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One Paddle operator as its lowering sees it. Paddle lets many attributes come as tensors instead, so the getters of
 * numbers look for an operand of the name first. Those that return plain Java values throw {@link NotStatic} if it is
 * only known at run time, which defers the lowering; {@link #vector} and {@link #scalar} never need to.
 */
final class OpContext {
    private static final int OPERANDS_DESCRIBED = 6;

    private final Lowerer lowerer;
    private final Operation operation;
    private final Rule rule;
    /** By slot; a slot with nothing in it is left out. */
    private final Map<String, List<Operand>> operands;

    private final Map<String, List<Operand>> results = new LinkedHashMap<>();
    private final Set<String> slotsRead = new HashSet<>();
    private boolean sharesLod = true;
    private boolean defined;

    OpContext(Lowerer lowerer, Operation operation, Rule rule, Map<String, List<Operand>> operands) {
        this.lowerer = lowerer;
        this.operation = operation;
        this.rule = rule;
        this.operands = operands;
    }

    Builder builder() {
        return lowerer.builder();
    }

    Lowerer lowerer() {
        return lowerer;
    }

    Dialect dialect() {
        return lowerer.dialect();
    }

    boolean isBeforePaddle3() {
        return !dialect().isPir() && dialect().version() < 3_000_000;
    }

    Operation operation() {
        return operation;
    }

    Rule rule() {
        return rule;
    }

    // Operands

    /** Whether there is an operand of this name. */
    boolean has(String name) {
        return !operands(name).isEmpty();
    }

    /** The tensors in a slot or a PIR list, with their sequence offsets and imaginary parts. */
    List<Operand> operands(String name) {
        Optional<String> slot = rule.slot(name, rule.operands(), operands.keySet());
        slot.ifPresent(slotsRead::add);
        return slot.map(operands::get).orElse(List.of());
    }

    Operand operand(String name) {
        List<Operand> found = operands(name);
        OperandException.require(found.size() == 1, "it needs one operand '%s', but has %s", name, found.size());
        return found.get(0);
    }

    Value input(String name) {
        return operand(name).value();
    }

    Optional<Value> optionalInput(String name) {
        return has(name) ? Optional.of(input(name)) : Optional.empty();
    }

    List<Value> inputs(String name) {
        return operands(name).stream().map(Operand::value).toList();
    }

    // Attributes, which may come as operands

    Optional<Object> attribute(String name) {
        return rule.spellings(name).stream()
                .map(operation.attributes()::get)
                .filter(Objects::nonNull)
                .findFirst();
    }

    /** The numbers in an operand, or else in an attribute, each a {@link Long} or a {@link Double}. */
    private List<Number> known(String name) {
        List<Number> numbers = new ArrayList<>();
        if (has(name)) {
            for (Value part : inputs(name)) {
                Tensor tensor = part.constant();
                for (int i = 0; i < tensor.size(); i++) {
                    numbers.add(tensor.dtype().isFloat() ? (Number) tensor.getDouble(i) : (Number) tensor.getLong(i));
                }
            }
            return numbers;
        }
        Object attribute = attribute(name).orElse(List.of());
        for (Object element : attribute instanceof List<?> list ? list : List.of(attribute)) {
            if (element instanceof Number number) {
                numbers.add(number);
            } else if (element instanceof Boolean flag) {
                numbers.add(flag ? 1L : 0L);
            } else {
                throw new OperandException("its attribute '%s' is %s, not a number", name, attribute);
            }
        }
        return numbers;
    }

    private Number first(String name, Number fallback) {
        List<Number> numbers = known(name);
        return numbers.isEmpty() ? fallback : numbers.get(0);
    }

    boolean flag(String name, boolean fallback) {
        return first(name, fallback ? 1 : 0).doubleValue() != 0;
    }

    int integer(String name, int fallback) {
        return saturate(longValue(name, fallback));
    }

    long longValue(String name, long fallback) {
        return first(name, fallback).longValue();
    }

    double number(String name, double fallback) {
        return first(name, fallback).doubleValue();
    }

    /** Empty if there is no such attribute. */
    int[] ints(String name) {
        return Arrays.stream(longs(name)).mapToInt(OpContext::saturate).toArray();
    }

    long[] longs(String name) {
        return known(name).stream().mapToLong(Number::longValue).toArray();
    }

    double[] numbers(String name) {
        return known(name).stream().mapToDouble(Number::doubleValue).toArray();
    }

    private static int saturate(long value) {
        return (int) Math.max(Integer.MIN_VALUE, Math.min(value, Integer.MAX_VALUE));
    }

    String text(String name, String fallback) {
        return attribute(name).map(Object::toString).orElse(fallback);
    }

    /** A text attribute that must be one of the choices, in any case; the first is the default. */
    String choice(String name, String... choices) {
        String found = text(name, choices[0]);
        return Arrays.stream(choices)
                .filter(found::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> unsupported("with " + name + " = '" + found + "'"));
    }

    DType dtype(String name, DType fallback) {
        return attribute(name)
                .filter(attribute -> !DTypes.isUndefined(attribute))
                .map(attribute ->
                        DTypes.of(attribute).orElseThrow(() -> unsupported("with the element type " + attribute)))
                .orElse(fallback);
    }

    /** An int64 vector, from a tensor, a list of tensors or an attribute. */
    Value vector(String name) {
        return has(name) ? builder().vector(inputs(name)) : builder().vector(longs(name));
    }

    /** A number with no axes, from a tensor or an attribute. */
    Value scalar(String name, DType dtype, double fallback) {
        if (has(name)) {
            return input(name).scalar().cast(dtype);
        }
        Number number = first(name, fallback);
        return number instanceof Long whole
                ? builder().scalar(dtype, whole.longValue())
                : builder().scalar(dtype, number.doubleValue());
    }

    /** Whether the channels are the last axis rather than the second. */
    boolean channelsLast() {
        return choice("data_format", "NCHW", "NCDHW", "NCL", "NCW", "NC", "AnyLayout", "NHWC", "NDHWC", "NLC", "NWC")
                .matches("N.+C");
    }

    // Results

    private List<Variable> resultVariables(String name) {
        return rule.slot(name, rule.results(), operation.results().keySet())
                .map(operation::result)
                .orElse(List.of());
    }

    /** Whether anything reads this result. One that is not read need not be set. */
    boolean wants(String name) {
        return resultVariables(name).stream().anyMatch(lowerer::isRead);
    }

    /** What the file says of the tensors in a result: one entry for each, if it is a list. */
    List<Declared> declared(String name) {
        return resultVariables(name).stream()
                .flatMap(variable -> Lowerer.members(variable).stream())
                .toList();
    }

    void result(String name, Value value) {
        results(name, List.of(value));
    }

    void results(String name, List<Value> values) {
        resultOperands(name, values.stream().map(Operand::of).toList());
    }

    void resultOperands(String name, List<Operand> values) {
        rule.slot(name, rule.results(), operation.results().keySet()).ifPresent(slot -> results.put(slot, values));
    }

    /** By default a result has the sequences of the first operand with any. This says that the rows are others. */
    void dropLod() {
        sharesLod = false;
    }

    /** Says that the lowering has given the result variables their values itself, by {@link Lowerer#define}. */
    void markDefined() {
        defined = true;
    }

    /** The error to throw for a form that is not handled; {@code form} continues "Operator X is not supported". */
    PaddockException unsupported(String form) {
        return Lowerer.unsupported(operation, form);
    }

    // For the lowerer

    /** For an error: core operators speak of roles, so this gives the file's names. */
    String describeOperands() {
        String described = operands.entrySet().stream()
                .limit(OPERANDS_DESCRIBED)
                .map(slot -> "'" + rule.operandName(slot.getKey()) + "' is "
                        + (slot.getValue().size() == 1
                                ? slot.getValue().get(0).value()
                                : "a list of " + slot.getValue().size()))
                .collect(Collectors.joining(", "));
        return described.isEmpty() ? "" : " Its operand " + described + ".";
    }

    Map<String, List<Operand>> allOperands() {
        return operands;
    }

    Map<String, List<Operand>> allResults() {
        return results;
    }

    boolean isDefined() {
        return defined;
    }

    boolean sharesLod() {
        return sharesLod;
    }

    /** Runs the lowering. An operand that it does not know of is refused, since ignoring it might change the answer. */
    void lower() {
        boolean complex = operands.values().stream().flatMap(List::stream).anyMatch(Operand::isComplex)
                || operation.allResults().stream()
                        .filter(lowerer::isRead)
                        .flatMap(variable -> Lowerer.members(variable).stream())
                        .anyMatch(type -> type instanceof Declared.Dense dense
                                && dense.dtype().isComplex());
        if (complex && operation.blocks().isEmpty() && !operation.name().startsWith("builtin.")) {
            Lowerings.TABLE
                    .complexLowering(rule)
                    .orElseThrow(() -> unsupported("on complex numbers"))
                    .accept(this);
        } else {
            rule.lowering().accept(this);
        }
        for (String slot : operands.keySet()) {
            if (!slotsRead.contains(slot) && !rule.knows(slot)) {
                throw unsupported("with the operand " + slot);
            }
        }
    }
}
