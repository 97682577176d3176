package dev.paddock.ops;

import dev.paddock.graph.Dim;
import dev.paddock.graph.OperandException;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Einstein summation as transposes and matrix products, two operands at a time. */
final class Einsum {
    private static final String ELLIPSIS = "...";

    /** A tensor with a label for each axis: a letter, or a negative number that counts from the end of the ellipsis. */
    private record Term(Value value, List<Integer> labels) {
        Value size(int label) {
            return value.size(labels.indexOf(label));
        }

        /** Takes the diagonal wherever a label repeats. */
        Term distinct() {
            for (int label : labels) {
                int first = labels.indexOf(label);
                int last = labels.lastIndexOf(label);
                if (first != last) {
                    value.size(first).eq(value.size(last)).require("axes with the same label differ in size");
                    List<Integer> rest = new ArrayList<>(labels);
                    rest.remove(last);
                    rest.add(rest.remove(first));
                    return new Term(DiagonalLowerings.diagonal(value, 0, first, last), rest).distinct();
                }
            }
            return this;
        }

        /** Sums over the labels that are not needed. */
        Term keeping(Predicate<Integer> needed) {
            int[] axes = IntStream.range(0, labels.size())
                    .filter(axis -> !needed.test(labels.get(axis)))
                    .toArray();
            return new Term(value.reduce(ReduceOps.Reduction.SUM, axes).squeeze(axes), where(needed));
        }

        List<Integer> where(Predicate<Integer> test) {
            return labels.stream().filter(test).toList();
        }

        /** The axes in this order, with one of size 1 for each label that the term lacks. */
        Value arranged(List<Integer> order) {
            Value moved = value.transpose(order.stream()
                    .filter(labels::contains)
                    .mapToInt(labels::indexOf)
                    .toArray());
            for (int axis = 0; axis < order.size(); axis++) {
                moved = labels.contains(order.get(axis)) ? moved : moved.unsqueeze(axis);
            }
            return moved;
        }

        /** Stretches the axes of size 1 among {@code shared} to the other term's. */
        Term stretchedTo(Term other, List<Integer> shared) {
            if (shared.stream().allMatch(label -> dim(label).equals(other.dim(label)))) {
                return this;
            }
            List<Object> sizes = labels.stream()
                    .<Object>map(label -> shared.contains(label) ? other.size(label) : 1)
                    .toList();
            return new Term(value.broadcast(sizes), labels);
        }

        private Dim dim(int label) {
            return value.type().dim(labels.indexOf(label));
        }
    }

    private Einsum() {}

    static Value of(String equation, List<Value> operands) {
        String[] sides = equation.replace(" ", "").split("->", -1);
        String[] spelled = sides[0].split(",", -1);
        OperandException.require(
                sides.length <= 2 && spelled.length == operands.size(),
                "the equation '%s' does not fit %s operands",
                equation,
                operands.size());
        List<Term> terms = new ArrayList<>();
        for (int i = 0; i < spelled.length; i++) {
            Value operand = spelled[i].contains(ELLIPSIS)
                    ? operands.get(i)
                    : operands.get(i).withRank(spelled[i].length());
            List<Integer> labels = labels(
                    spelled[i],
                    operand.rank() - spelled[i].replace(ELLIPSIS, "").length());
            OperandException.require(labels.size() == operand.rank(), "'%s' does not fit %s", spelled[i], operand);
            terms.add(new Term(operand, labels));
        }
        List<Integer> all =
                terms.stream().flatMap(term -> term.labels().stream()).toList();
        List<Integer> output = sides.length == 2
                ? labels(
                        sides[1],
                        -Math.min(0, all.stream().min(Integer::compare).orElse(0)))
                : all.stream()
                        .filter(label -> label < 0 || Collections.frequency(all, label) == 1)
                        .distinct()
                        .sorted()
                        .toList();
        OperandException.require(
                all.containsAll(output) && Set.copyOf(output).size() == output.size(),
                "the result of '%s' repeats a label or has a new one",
                equation);
        Term result = terms.get(0).distinct();
        for (int i = 1; i < terms.size(); i++) {
            Set<Integer> later = new HashSet<>(output);
            terms.subList(i + 1, terms.size()).forEach(term -> later.addAll(term.labels()));
            result = contract(result, terms.get(i).distinct(), later);
        }
        return result.keeping(output::contains).arranged(output);
    }

    private static List<Integer> labels(String spelled, int ellipsisAxes) {
        OperandException.require(
                spelled.matches("[a-zA-Z]*(\\.\\.\\.[a-zA-Z]*)?"), "'%s' is not a list of labels", spelled);
        return spelled.replace(ELLIPSIS, ".")
                .chars()
                .flatMap(letter -> letter == '.' ? IntStream.range(-ellipsisAxes, 0) : IntStream.of(letter))
                .boxed()
                .toList();
    }

    private static Term contract(Term first, Term second, Set<Integer> later) {
        Term a = first.keeping(label -> later.contains(label) || second.labels().contains(label));
        Term b = second.keeping(label -> later.contains(label) || first.labels().contains(label));
        List<Integer> batch = a.where(label -> b.labels().contains(label) && later.contains(label));
        List<Integer> summed = a.where(label -> !later.contains(label));
        List<Integer> rows = a.where(label -> !b.labels().contains(label));
        List<Integer> columns = b.where(label -> !a.labels().contains(label));
        List<Integer> labels = joined(batch, rows, columns);
        if (summed.isEmpty()) {
            return new Term(a.arranged(labels).mul(b.arranged(labels)), labels);
        }
        Value product = matrices(a.stretchedTo(b, summed), batch, rows, summed)
                .matmul(matrices(b.stretchedTo(a, summed), batch, summed, columns));
        return new Term(
                product.reshape(
                        product.sizes(0, batch.size()),
                        rows.stream().map(a::size).toList(),
                        columns.stream().map(b::size).toList()),
                labels);
    }

    private static Value matrices(Term term, List<Integer> batch, List<Integer> rows, List<Integer> columns) {
        int split = batch.size() + rows.size();
        return term.arranged(joined(batch, rows, columns))
                .merge(split, split + columns.size())
                .merge(batch.size(), split);
    }

    private static List<Integer> joined(List<Integer> first, List<Integer> second, List<Integer> third) {
        return Stream.of(first, second, third).flatMap(List::stream).toList();
    }
}
