package dev.paddock.ops;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Operation;
import dev.paddock.program.Program;
import dev.paddock.program.Variable;
import dev.paddock.tensor.DType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** How sequence offsets travel: which inputs take them, which results inherit them, and what is served. */
final class SequenceFlow {
    /** An operand that must be divided into sequences, unless the operator has the operand {@code unless}. */
    private record Need(String operand, String unless) {}

    private static final Map<String, List<Need>> NEEDS = new HashMap<>();
    /** Operators whose results' offsets do not come from their operands'. */
    private static final Set<String> SOURCES = Set.of(
            "lod_reset",
            "sequence_unpad",
            "sequence_pool",
            "im2sequence",
            "generate_proposals",
            "multiclass_nms3",
            "matrix_nms");

    static {
        need(
                "x",
                "",
                "sequence_pool sequence_softmax sequence_conv sequence_concat sequence_reverse sequence_pad sequence_reshape");
        need(
                "x",
                "",
                "sequence_slice sequence_enumerate sequence_erase row_conv add_position_encoding match_matrix_tensor");
        need("x", "", "fusion_seqpool_concat fusion_seqpool_cvm_concat fusion_seqconv_eltadd_relu");
        need("y", "", "sequence_expand sequence_expand_as lod_reset match_matrix_tensor");
        need("ids", "", "sequence_scatter fused_embedding_seq_pool");
        need("input", "", "lstm lstmp gru fusion_lstm fusion_gru box_clip");
        need("x", "", "lod_rank_table lod_tensor_to_array");
        need("scores", "", "beam_search");
        need("input", "input_length", "ctc_align");
        need("emission", "length", "crf_decoding");
        need("hyps", "hyps_length", "edit_distance");
        need("refs", "refs_length", "edit_distance");
        need("boxes", "boxes_num", "roi_align roi_pool psroi_pool");
        need("bboxes", "rois_num", "multiclass_nms3");
        need("fpn_rois", "rois_num", "distribute_fpn_proposals");
        need("multi_level_rois", "multi_level_rois_num", "collect_fpn_proposals");
    }

    private SequenceFlow() {}

    private static void need(String operand, String unless, String operators) {
        for (String name : operators.split(" ", -1)) {
            NEEDS.computeIfAbsent(name, key -> new ArrayList<>()).add(new Need(operand, unless));
        }
    }

    /** The inputs that take offsets though the file declares none: PIR never does, and Paddle never checks. */
    static Set<Variable> undeclaredInputs(Program program) {
        Map<Variable, Operation> makers = new HashMap<>();
        Deque<Variable> open = new ArrayDeque<>();
        for (Operation operation : program.allOperations()) {
            Rule rule =
                    Lowerings.TABLE.find(program.dialect(), operation.name()).orElseThrow();
            if (!SOURCES.contains(rule.name())) {
                operation.allResults().forEach(result -> makers.put(result, operation));
            }
            open.addAll(needed(program.dialect(), rule, operation));
        }
        Set<Variable> reached = new HashSet<>();
        while (!open.isEmpty()) {
            Variable variable = open.pop();
            if (!hasLevels(variable) && reached.add(variable)) {
                Operation maker = makers.get(variable);
                if (maker != null && maker.allOperands().stream().noneMatch(SequenceFlow::hasLevels)) {
                    open.addAll(maker.allOperands());
                }
            }
        }
        reached.removeIf(variable -> rank(variable) == 0);
        return reached;
    }

    private static List<Variable> needed(Dialect dialect, Rule rule, Operation operation) {
        Function<String, List<Variable>> operand =
                name -> rule.slot(name, rule.operands(), operation.operands().keySet())
                        .map(operation::operand)
                        .orElse(List.of());
        List<Variable> needed = new ArrayList<>();
        for (Need need : NEEDS.getOrDefault(rule.name(), List.of())) {
            if (operand.apply(need.unless()).isEmpty()) {
                needed.addAll(operand.apply(need.operand()));
            }
        }
        // Some operators have a padded form, or may take the offsets themselves as an operand.
        switch (rule.name()) {
            case "multiclass_nms3" ->
                needed.removeIf(boxes -> operand.apply("scores").stream().anyMatch(scores -> rank(scores) != 2));
            case "row_conv", "add_position_encoding" -> needed.removeIf(x -> rank(x) == 3);
            case "lod_reset" ->
                needed.removeIf(y -> y.type() instanceof Declared.Dense dense && dense.dtype() == DType.INT32);
            case "sequence_expand" -> needed.addAll(dialect.isPir() ? operand.apply("x") : List.of());
            default -> {}
        }
        return needed;
    }

    private static boolean hasLevels(Variable variable) {
        return variable.type() instanceof Declared.Dense dense && dense.lodLevels() > 0;
    }

    private static int rank(Variable variable) {
        return variable.type() instanceof Declared.Dense dense ? dense.dims().size() : 0;
    }

    /**
     * A result with the offsets of the first operand that surely has as many rows, or else of the first that may have.
     * Whatever uses offsets checks them against the rows, so a wrong guess is a refusal and never a wrong answer.
     */
    static Operand inherit(Operand result, List<Operand> divided) {
        Type type = result.value().type();
        if (divided.isEmpty() || !result.lod().isEmpty() || type.isArray() || (type.hasRank() && type.rank() == 0)) {
            return result;
        }
        Dim rows = rows(result);
        return divided.stream()
                .filter(operand -> rows(operand).equals(rows))
                .findFirst()
                .or(() -> divided.stream()
                        .filter(operand -> !rows(operand).contradicts(rows))
                        .findFirst())
                .map(operand -> result.withLod(operand.lod()))
                .orElse(result);
    }

    private static Dim rows(Operand operand) {
        Type type = operand.value().type();
        return type.hasRank() && type.rank() > 0 ? type.dim(0) : Dim.unknown();
    }

    /** An output as it is served. Offsets that no longer end at its rows give way to one sequence of them all. */
    static Operand served(Operand output) {
        if (output.lod().isEmpty()) {
            return output;
        }
        Builder builder = output.value().builder();
        List<Value> levels =
                output.lod().stream().map(offsets -> offsets.withRank(1)).toList();
        Value rows = builder.vector(output.value().shape(), 1).at(0, 0);
        Value fits = levels.get(levels.size() - 1).at(0, -1).eq(rows);
        return output.withLod(builder.branch(
                fits,
                () -> levels,
                () -> IntStream.range(0, levels.size())
                        .mapToObj(level -> builder.vector(0, level == levels.size() - 1 ? rows : 1))
                        .toList()));
    }
}
