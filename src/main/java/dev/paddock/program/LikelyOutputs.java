package dev.paddock.program;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Guesses what a user would want from a program that fetches nothing, such as a training checkpoint. */
public final class LikelyOutputs {
    private static final Pattern LOSS = Pattern.compile("cross_entropy|loss|warpctc|square_error|linear_chain_crf");
    private static final Set<String> GRADIENT_SEEDS = Set.of("full_like", "fill_any_like");
    private static final List<String> PREDICTION_SLOTS = List.of("Logits", "X", "Input", "Emission", "Predicted", "0");
    private static final List<String> MAIN_RESULT_SLOTS = List.of("Out", "Y", "Output", "Loss", "0");

    private LikelyOutputs() {}

    /** What each loss takes as its prediction, then the values that the forward pass computes and does not use. */
    public static List<String> of(Program program) {
        Set<Object> fromInputs = new Dependencies(program)
                .downstreamOf(program.inputs().stream().map(Port::variable).toList());
        List<Variable> predictions = new ArrayList<>();
        List<Variable> computed = new ArrayList<>();
        Set<Variable> used = new HashSet<>();
        for (Operation operation : program.operations()) {
            if (operation.name().endsWith("_grad")) {
                break;
            }
            if (GRADIENT_SEEDS.contains(operation.name())) {
                continue;
            }
            if (LOSS.matcher(operation.name()).find()) {
                PREDICTION_SLOTS.stream()
                        .flatMap(slot -> operation.operand(slot).stream())
                        .limit(1)
                        .forEach(predictions::add);
            }
            used.addAll(operation.allOperands());
            MAIN_RESULT_SLOTS.stream()
                    .flatMap(slot -> operation.result(slot).stream())
                    .limit(1)
                    .forEach(computed::add);
        }
        computed.stream().filter(value -> !used.contains(value)).forEach(predictions::add);
        return predictions.stream()
                .filter(fromInputs::contains)
                .map(Variable::name)
                .distinct()
                .toList();
    }
}
