package dev.paddock.ops;

import dev.paddock.graph.Value;
import dev.paddock.program.Dialect;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The table of every Paddle operator that the engine runs. */
public final class Lowerings {
    static final Lowerings TABLE = new Lowerings();

    private final Map<String, Rule> pir = new TreeMap<>();
    private final Map<String, Rule> legacy = new TreeMap<>();
    private final Map<String, Consumer<OpContext>> complex = new HashMap<>();

    private Lowerings() {
        BuiltinLowerings.register(this);
        ControlLowerings.register(this);
        ArrayLowerings.register(this);

        ArithmeticLowerings.register(this);
        UnaryLowerings.register(this);
        LogicLowerings.register(this);
        ReduceLowerings.register(this);
        ScanLowerings.register(this);
        SortLowerings.register(this);
        UniqueLowerings.register(this);
        StatisticLowerings.register(this);

        CreationLowerings.register(this);
        DiagonalLowerings.register(this);
        MatrixLowerings.register(this);
        SolverLowerings.register(this);
        DecompositionLowerings.register(this);
        SignalLowerings.register(this);
        ComplexLowerings.register(this);
        ComplexMathLowerings.register(this);
        RandomLowerings.register(this);
        GeometricLowerings.register(this);

        ShapeLowerings.register(this);
        ArrangeLowerings.register(this);
        SliceLowerings.register(this);
        StrideLowerings.register(this);
        IndexLowerings.register(this);
        ScatterLowerings.register(this);

        ActivationLowerings.register(this);
        ConvLowerings.register(this);
        PoolLowerings.register(this);
        NormLowerings.register(this);
        ResizeLowerings.register(this);
        PadLowerings.register(this);
        GridLowerings.register(this);
        PatchLowerings.register(this);
        LossLowerings.register(this);
        ClassLossLowerings.register(this);
        QuantizeLowerings.register(this);

        RecurrentLowerings.register(this);
        SequenceCellLowerings.register(this);
        SequenceLowerings.register(this);
        StepLowerings.register(this);
        DecodingLowerings.register(this);
        AnchorLowerings.register(this);
        BoxLowerings.register(this);
        SuppressionLowerings.register(this);
        RegionLowerings.register(this);
        RecommenderLowerings.register(this);
        RetiredLowerings.register(this);
        AttentionLowerings.register(this);
        TransformerLowerings.register(this);
    }

    /** The names of the operators that are supported in a format, sorted. */
    public static List<String> names(Dialect.Format format) {
        return List.copyOf((format == Dialect.Format.PIR ? TABLE.pir : TABLE.legacy).keySet());
    }

    /**
     * Adds a PIR operator whose lowering returns its first result.
     *
     * @param signature the name, operands and results, as in {@code "topk x k -> out indices"}; the default result is
     *     {@code out}
     */
    Row add(String signature, Function<OpContext, Value> lowering) {
        return addMany(signature, returning(lowering));
    }

    /** Adds a PIR operator whose lowering sets its results itself. */
    Row addMany(String signature, Consumer<OpContext> lowering) {
        Rule rule = parse(signature, lowering);
        put(pir, rule.name(), rule);
        return new Row(rule);
    }

    /** Starts a row for an operator that PIR lacks; {@link Row#legacy} then gives its spellings. */
    Row old(String signature, Function<OpContext, Value> lowering) {
        return oldMany(signature, returning(lowering));
    }

    Row oldMany(String signature, Consumer<OpContext> lowering) {
        return new Row(parse(signature, lowering));
    }

    /** Adds a PIR operator whose one lowering serves real and complex operands. */
    Row addAnyType(String signature, Consumer<OpContext> lowering) {
        Row row = addMany(signature, lowering);
        complex(row.rule.name(), lowering);
        return row;
    }

    Row oldAnyType(String signature, Consumer<OpContext> lowering) {
        Row row = oldMany(signature, lowering);
        complex(row.rule.name(), lowering);
        return row;
    }

    /** Sets what the row of this name does instead when an operand or result is complex. Others refuse them. */
    void complex(String name, Consumer<OpContext> lowering) {
        put(complex, name, lowering);
    }

    Optional<Consumer<OpContext>> complexLowering(Rule rule) {
        return Optional.ofNullable(complex.get(rule.name()));
    }

    Optional<Rule> find(Dialect dialect, String name) {
        if (name.startsWith("builtin.") || dialect.isPir()) {
            boolean inPlace = name.endsWith("_") && !pir.containsKey(name);
            return Optional.ofNullable(pir.get(inPlace ? name.substring(0, name.length() - 1) : name));
        }
        return Optional.ofNullable(legacy.get(name));
    }

    private static Consumer<OpContext> returning(Function<OpContext, Value> lowering) {
        return op -> op.result(op.rule().results().get(0), lowering.apply(op));
    }

    private static Rule parse(String signature, Consumer<OpContext> lowering) {
        String[] sides = signature.split("->", -1);
        List<String> words = words(sides[0]);
        return new Rule(
                words.get(0),
                words.subList(1, words.size()),
                sides.length > 1 ? words(sides[1]) : List.of("out"),
                Map.of(),
                lowering);
    }

    private static List<String> words(String text) {
        return Arrays.stream(text.split(" ", -1))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static <T> void put(Map<String, T> table, String name, T entry) {
        if (table.put(name, entry) != null) {
            throw new IllegalStateException(name + " is lowered twice.");
        }
    }

    /** An operator in the table, to which ProgramDesc spellings can be added. */
    final class Row {
        private final Rule rule;

        private Row(Rule rule) {
            this.rule = rule;
        }

        /** ProgramDesc has the same names, but for case and underscores in slots. */
        void legacy() {
            legacy(rule.name());
        }

        /** Each is an operator's name and the names that differ: {@code "reshape2 shape=ShapeTensor|Shape"}. */
        void legacy(String... spellings) {
            for (String spelling : spellings) {
                List<String> words = words(spelling);
                Map<String, List<String>> aliases = new HashMap<>();
                for (String alias : words.subList(1, words.size())) {
                    int equals = alias.indexOf('=');
                    aliases.put(
                            alias.substring(0, equals),
                            List.of(alias.substring(equals + 1).split("\\|", -1)));
                }
                put(
                        legacy,
                        words.get(0),
                        new Rule(rule.name(), rule.operands(), rule.results(), aliases, rule.lowering()));
            }
        }
    }
}
