package dev.paddock.passes;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.passes.RowFact.Offsets;
import dev.paddock.passes.RowFact.Places;
import dev.paddock.passes.RowFact.Rows;
import dev.paddock.passes.RowFact.Shared;
import dev.paddock.passes.RowFact.Sizes;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Proves that a graph which is run on several requests joined gives each what it would give that request alone. It
 * carries a {@link RowFact} from the inputs to every value, and gives up at the first operator that might break it.
 */
public final class RowProof {
    /** The body of a loop is gone through until its facts settle, which multiplies with nesting. */
    private static final int MOST_STEPS = 2_000_000;

    /** The facts of the outputs, or why there are none. */
    public record Verdict(List<RowFact> outputs, Optional<String> obstacle) {}

    private final Counts counts;
    private final RowRules rowRules;
    private final Map<Origin, PerSequence> trusted = new HashMap<>();
    private int steps;

    /** Each of {@code counts} is a symbol of its own for something that adds up, and is at least 1 in every request. */
    public RowProof(List<Dim> counts, List<PerSequence> operators) {
        operators.forEach(operator -> trusted.put(operator.origin(), operator));
        this.counts = new Counts(counts);
        this.rowRules = new RowRules(this.counts);
    }

    public Verdict prove(Graph graph, List<RowFact> inputs) {
        try {
            return new Verdict(follow(graph, inputs), Optional.empty());
        } catch (Entangled obstacle) {
            return new Verdict(List.of(), Optional.of(obstacle.sentence()));
        }
    }

    /** The number of the count that a size is a multiple of, or -1. */
    public int countOf(Dim size) {
        return counts.indexOf(size);
    }

    private List<RowFact> follow(Graph graph, List<RowFact> inputs) {
        Map<Value, RowFact> facts = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            facts.put(graph.inputs().get(i), inputs.get(i));
        }
        for (Node node : graph.nodes()) {
            try {
                List<RowFact> results = step(node, facts);
                for (int i = 0; i < results.size(); i++) {
                    facts.put(node.outputs().get(i), results.get(i));
                }
            } catch (Entangled obstacle) {
                if (!trust(node, facts)) {
                    throw obstacle.at(node.origin());
                }
            }
        }
        return graph.outputs().stream().map(value -> factOf(value, facts)).toList();
    }

    private List<RowFact> step(Node node, Map<Value, RowFact> facts) {
        Entangled.unless(++steps < MOST_STEPS, "lies in loops that are nested too deeply to follow");
        try {
            return apply(
                    node.op(),
                    node.inputs().stream().map(value -> factOf(value, facts)).toList());
        } catch (Entangled obstacle) {
            throw obstacle;
        } catch (RuntimeException unknown) {
            // Whatever stops the proof, the model can still run alone.
            throw Entangled.because("has operands whose shapes cannot be followed");
        }
    }

    /** Only a value within a trusted operator has none. */
    private static RowFact factOf(Value value, Map<Value, RowFact> facts) {
        RowFact fact = facts.get(value);
        if (fact == null) {
            throw Entangled.because(RowRules.UNPROVED)
                    .at(Objects.requireNonNull(value.node()).origin());
        }
        return fact;
    }

    /** Passes over a node of a {@link PerSequence} operator. Only the operator's results get facts. */
    private boolean trust(Node node, Map<Value, RowFact> facts) {
        PerSequence operator = trusted.get(node.origin());
        Dim rows = operator == null ? null : operator.rowCount(facts).orElse(null);
        if (operator == null || rows == null) {
            return false;
        }
        for (Value value : node.outputs()) {
            Type type = value.type();
            if (operator.results().contains(value) && type.hasRank() && type.rank() > 0) {
                Type fresh = type.withDims(
                        type.dims().stream().map(dim -> dim.map(size -> size)).toList());
                facts.put(value, new Rows(fresh.withDim(0, rows), 0, rows, Dim.ONE));
            }
        }
        return true;
    }

    private List<RowFact> apply(Op op, List<RowFact> in) {
        if (op instanceof ControlOps.If branch) {
            return branch(branch, in);
        } else if (op instanceof ControlOps.While loop) {
            return loop(loop, in);
        }
        Entangled.unless(!(op instanceof ControlOps.Deferred), "needs a rank, size or value that only the run tells");
        boolean pure = op.isRepeatable()
                || op instanceof ArrayOps.ArrayOp
                || op instanceof ControlOps.Absent
                || op instanceof ControlOps.IsSet;
        Entangled.unless(pure, "draws random numbers");
        if (in.stream().allMatch(Shared.class::isInstance)) {
            return shared(op, in);
        }
        Entangled.unless(!(op instanceof ArrayOps.ArrayOp), "keeps rows in a tensor array");
        if (op instanceof ShapeOps.Iota
                || in.stream().anyMatch(fact -> fact instanceof Offsets || fact instanceof Places)) {
            return new SequenceRules(counts).apply(op, in);
        }
        boolean spreads = op instanceof ShapeOps.Broadcast && in.get(0) instanceof Shared;
        return spreads || in.stream().anyMatch(Rows.class::isInstance)
                ? rowRules.apply(op, in)
                : List.of(new SizeRules(counts).apply(op, in));
    }

    private static List<RowFact> shared(Op op, List<RowFact> in) {
        if (op instanceof Constant constant && isTruths(constant.type())) {
            Tensor truths = constant.tensor();
            List<Dim> contents =
                    Arrays.stream(truths.toLongArray()).mapToObj(Dim::of).toList();
            return List.of(new Shared(new Type(DType.BOOL, constant.type().dims(), contents, false)));
        }
        // Only a select on sizes may see the contents of a bool, as no shape rule expects any.
        List<Type> types = in.stream()
                .map(fact -> fact.type().dtype() == DType.BOOL ? fact.type().withoutContents() : fact.type())
                .toList();
        return op.infer(types).stream().<RowFact>map(Shared::new).toList();
    }

    private static boolean isTruths(Type type) {
        return type.dtype() == DType.BOOL
                && type.rank() <= 1
                && type.elementCount().value() <= Type.MAX_CONTENTS;
    }

    private List<RowFact> branch(ControlOps.If op, List<RowFact> in) {
        Entangled.unless(in.get(0) instanceof Shared, "branches on the request's data");
        int split = 1 + op.ifTrue().inputs().size();
        List<Dim> truth = Objects.requireNonNullElse(in.get(0).type().contents(), List.of());
        if (truth.equals(List.of(Dim.ONE))) {
            return follow(op.ifTrue(), in.subList(1, split));
        }
        List<RowFact> yes = follow(op.ifTrue(), in.subList(1, split));
        List<RowFact> no = follow(op.ifFalse(), in.subList(split, in.size()));
        return IntStream.range(0, yes.size())
                .mapToObj(i -> either(yes.get(i), no.get(i)))
                .toList();
    }

    private List<RowFact> loop(ControlOps.While op, List<RowFact> in) {
        String steered = "repeats as often as the request's data says";
        Entangled.unless(in.get(0) instanceof Shared, steered);
        List<RowFact> initial = in.subList(1, in.size());
        List<RowFact> assumed = new ArrayList<>(initial);
        for (int i = 0; i < op.carried(); i++) {
            assumed.set(i, either(initial.get(i), initial.get(i)));
        }
        for (boolean settled = false; !settled; ) {
            Entangled.unless(++steps < MOST_STEPS, RowRules.UNPROVED);
            List<RowFact> next = follow(op.body(), assumed);
            Entangled.unless(next.get(0) instanceof Shared, steered);
            settled = true;
            for (int i = 0; i < op.carried(); i++) {
                RowFact widened = widen(initial.get(i).type(), assumed.get(i), next.get(i + 1));
                settled &= widened.equals(assumed.set(i, widened));
            }
        }
        return assumed.subList(0, op.carried());
    }

    /** A size that already has a symbol of the loop's own keeps it, so that widening comes to an end. */
    private RowFact widen(Type initial, RowFact assumed, RowFact next) {
        RowFact joined = either(assumed, next);
        if (!(joined instanceof Shared || joined instanceof Rows)) {
            return joined;
        }
        Type type = joined.type();
        for (int axis = 0; type.hasRank() && axis < type.rank(); axis++) {
            if (!assumed.type().dim(axis).equals(initial.dim(axis))) {
                type = type.withDim(axis, assumed.type().dim(axis));
            }
        }
        return joined instanceof Rows rows ? rowRules.withType(rows, type) : new Shared(type);
    }

    /** What holds of a value that is the one or the other, by a choice that is the same for all requests. */
    private RowFact either(RowFact a, RowFact b) {
        if (a instanceof Shared && b instanceof Shared) {
            return new Shared(a.type().join(b.type()));
        }
        if (a instanceof Rows x
                && b instanceof Rows y
                && x.axis() == y.axis()
                && x.size().equals(y.size())
                && x.laps().equals(y.laps())) {
            return rowRules.withType(x, x.type().join(y.type()));
        }
        Entangled.unless(a.equals(b), a instanceof Sizes ? SizeRules.LEAK : "lays rows out differently on its paths");
        return a;
    }
}
