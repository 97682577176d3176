package dev.paddock.ops;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How one spelling of an operator is lowered. A lowering asks for operands, attributes and results by PIR's names, and the
 * rule finds them in the file's.
 *
 * @param name the name of the lowering, shared by its spellings
 * @param operands PIR's operands, by position
 * @param results PIR's results, by position
 * @param aliases for a name, the ProgramDesc slots and attributes to try first, in order
 */
record Rule(
        String name,
        List<String> operands,
        List<String> results,
        Map<String, List<String>> aliases,
        Consumer<OpContext> lowering) {
    /** The spellings to try for a name. */
    List<String> spellings(String wanted) {
        List<String> spellings = new ArrayList<>(aliases.getOrDefault(wanted, List.of()));
        spellings.add(wanted);
        return spellings;
    }

    /** The slot among {@code slots} that a name stands for, given PIR's {@code positions}. */
    Optional<String> slot(String wanted, List<String> positions, Set<String> slots) {
        String position = Integer.toString(positions.indexOf(wanted));
        if (slots.contains(position)) {
            return Optional.of(position);
        }
        return spellings(wanted).stream()
                .flatMap(spelling -> slots.stream().filter(slot -> matches(spelling, slot)))
                .findFirst();
    }

    /** A PIR position's name; any other slot's own. */
    String operandName(String slot) {
        return IntStream.range(0, operands.size())
                .filter(position -> slot.equals(Integer.toString(position)))
                .mapToObj(operands::get)
                .findFirst()
                .orElse(slot);
    }

    /** Whether any name of this rule could stand for an operand slot. */
    boolean knows(String slot) {
        return IntStream.range(0, operands.size()).anyMatch(position -> slot.equals(Integer.toString(position)))
                || Stream.concat(operands.stream(), aliases.values().stream().flatMap(List::stream))
                        .anyMatch(spelling -> matches(spelling, slot));
    }

    /** {@code size_tensor} matches {@code SizeTensor}. */
    private static boolean matches(String spelling, String slot) {
        return spelling.replace("_", "").equalsIgnoreCase(slot.replace("_", ""));
    }
}
