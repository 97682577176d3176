package dev.paddock.device.cuda;

import dev.paddock.graph.OperandException;
import dev.paddock.program.Origin;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A graph as steps over numbered slots, the first of which are its inputs. Each step sizes its outputs as it runs. */
final class Plan {
    /** Its inputs are held while it runs. */
    interface Action {
        List<Datum> run(Run run, List<Datum> inputs);
    }

    /** {@code dying} are the slots that nothing reads after it. */
    record Step(
            Action action, List<Origin> origins, List<Integer> inputs, List<Integer> outputs, List<Integer> dying) {}

    private final @Nullable Datum[] constants;
    private final List<Step> steps;
    private final List<Integer> outputs;

    /** {@code constants} has an entry for every slot, which is null unless the slot is a constant. */
    Plan(@Nullable Datum[] constants, List<Step> steps, List<Integer> outputs) {
        this.constants = constants;
        this.steps = steps;
        this.outputs = outputs;
    }

    /** Gives the caller a hold on each output. */
    List<Datum> run(Run run, List<Datum> inputs) {
        @Nullable Datum[] slots = constants.clone();
        for (int i = 0; i < inputs.size(); i++) {
            slots[i] = run.retain(inputs.get(i));
        }
        for (Step step : steps) {
            run.deadline.check();
            List<Datum> results = take(run, step, pick(slots, step.inputs()));
            for (int i = 0; i < results.size(); i++) {
                slots[step.outputs().get(i)] = run.retain(results.get(i));
            }
            pick(slots, step.dying()).forEach(run::release);
            step.dying().forEach(slot -> slots[slot] = null);
            run.endStep(step.origins());
        }
        List<Datum> results = pick(slots, outputs);
        results.forEach(run::retain);
        Arrays.stream(slots).filter(Objects::nonNull).forEach(run::release);
        return results;
    }

    private static List<Datum> take(Run run, Step step, List<Datum> operands) {
        try {
            return step.action().run(run, operands);
        } catch (OperandException refusal) {
            run.settle(); // An earlier step's refusal comes first.
            throw refusal.at(step.origins().get(0));
        }
    }

    private static List<Datum> pick(@Nullable Datum[] slots, List<Integer> numbers) {
        List<Datum> picked = new ArrayList<>(numbers.size());
        numbers.forEach(number -> picked.add(Objects.requireNonNull(slots[number])));
        return picked;
    }
}
