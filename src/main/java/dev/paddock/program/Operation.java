package dev.paddock.program;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One Paddle operator, in the file's own spelling.
 *
 * <p>Operands and results sit in slots: ProgramDesc's names ({@code X}, {@code Out}), or PIR's positions ({@code 0},
 * {@code 1}). An omitted operand has no slot. An attribute that names variables becomes a slot of its name.
 *
 * <p>An attribute is a {@link Boolean}, {@link Long}, {@link Double}, {@link String}, or a list of those. A complex
 * number is a list of two doubles. An element type is its name in PIR, and its number in ProgramDesc.
 *
 * <p>Control flow has one form for both formats, in the slots {@link #CONDITION} and {@link #VALUES}:
 *
 * <ul>
 *   <li>{@code if} and {@code conditional_block} have two blocks without arguments, true then false, whose results
 *       become the operator's {@code VALUES}.
 *   <li>{@code while} takes a condition and the first {@code VALUES}. Its block has an argument for each, and gives the
 *       next condition followed by the next values. The last values are the operator's {@code VALUES}.
 *   <li>{@code pylayer} has one block without arguments, whose results become its {@code VALUES}.
 *   <li>{@link #RECURRENT} has one block, which takes a step of each of its {@code inputs} followed by the states, and
 *       gives a step of each of its {@code VALUES} followed by the next states.
 *   <li>{@link #UNSET} gives, in {@code VALUES}, a variable that nothing has written yet: an empty tensor array, or a
 *       tensor that a right program never reads.
 * </ul>
 *
 * <p>A {@code conditional_block} without {@code is_scalar_condition} also has its {@code Input}, whose tensors must all
 * have elements for it to run. An operator that works in place is read as if it did not: later operators use its result.
 * A ProgramDesc operator that changes only part of its output takes that variable's last value as one more operand, in
 * {@link #ARRAY} for {@code write_to_array}.
 *
 * @param name the name in the file, less the prefix of PIR's builtin and Paddle dialects. PIR's builtin {@code combine},
 *     {@code split} and {@code slice} are {@code builtin.combine} and so on, and other dialects keep a prefix too
 */
public record Operation(
        String name,
        Map<String, List<Variable>> operands,
        Map<String, List<Variable>> results,
        Map<String, Object> attributes,
        List<Block> blocks,
        Origin origin) {
    public static final String CONDITION = "condition";
    public static final String VALUES = "values";
    public static final String UNSET = "builtin.unset";
    public static final String RECURRENT = "recurrent";
    public static final String ARRAY = "Array";

    /**
     * Stands for a tensor that a loop overwrites through another name on its first pass only, which values cannot
     * express. {@link Surgery} refuses a program that reads one, so no prepared program holds this operator.
     */
    public static final String CLOBBERED = "builtin.clobbered";

    public Operation {
        operands = Collections.unmodifiableMap(new LinkedHashMap<>(operands));
        results = Collections.unmodifiableMap(new LinkedHashMap<>(results));
        attributes = Collections.unmodifiableMap(new LinkedHashMap<>(attributes));
        blocks = List.copyOf(blocks);
    }

    public List<Variable> operand(String slot) {
        return operands.getOrDefault(slot, List.of());
    }

    public List<Variable> result(String slot) {
        return results.getOrDefault(slot, List.of());
    }

    public boolean isLoop() {
        return name.equals("while") && !blocks.isEmpty();
    }

    public List<Variable> allOperands() {
        return operands.values().stream().flatMap(List::stream).toList();
    }

    public List<Variable> allResults() {
        return results.values().stream().flatMap(List::stream).toList();
    }
}
