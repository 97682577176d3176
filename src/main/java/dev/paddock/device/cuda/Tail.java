package dev.paddock.device.cuda;

import dev.paddock.graph.Fused;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The element-wise steps that follow an operator in its kernel.
 *
 * @param operands the formula's registers after the first
 * @param steps what the formula was made of, for a library that can do some of them itself
 */
record Tail(Formula formula, List<Datum> operands, List<Fused.Step> steps) {
    static final Tail NONE = new Tail(Formula.COPY, List.of(), List.of());

    /** The same, after adding a bias along the last axis. */
    Tail afterBias(@Nullable Datum bias) {
        return bias == null
                ? this
                : new Tail(
                        formula.afterAdding(operands.size() + 1),
                        Stream.concat(operands.stream(), Stream.of(bias)).toList(),
                        List.of());
    }

    /** How the result is stored, if the operator alone would store its own as {@code head}. */
    Storage storage(Storage head) {
        boolean widened =
                operands.stream().anyMatch(operand -> operand.storage() == Storage.FLOAT && !operand.isConstant());
        return widened ? Storage.FLOAT : head;
    }

    /** The chain of a kernel that makes each element of {@code out}. */
    Chain into(Run run, Datum out) {
        List<Layout> layouts =
                operands.stream().map(operand -> Layout.of(operand, out.shape)).toList();
        return new Chain(
                run, out.shape, Layout.of(out), layouts, formula, out.storage().wideType());
    }

    /** Runs in a kernel of its own, over a library's fresh output. */
    Datum over(Run run, Datum head) {
        if (formula.equals(Formula.COPY)) {
            return head;
        }
        Storage storage = storage(head.storage());
        return apply(run, head, storage == head.storage() ? head : run.allocate(storage, head.shape));
    }

    /** Runs in a kernel of its own. {@code head} broadcasts to {@code out}. */
    Datum apply(Run run, Datum head, Datum out) {
        return Copies.map(
                run, formula, Stream.concat(Stream.of(head), operands.stream()).toList(), out);
    }
}
