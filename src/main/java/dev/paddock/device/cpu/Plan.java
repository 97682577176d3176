package dev.paddock.device.cpu;

import dev.paddock.device.StepListener;
import dev.paddock.graph.OperandException;
import dev.paddock.program.Origin;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A graph as a list of steps over numbered slots. The first slots are the inputs. */
final class Plan {
    /** {@code lastReads} are the input slots that no later step reads, and {@code unread} the outputs that none does. */
    @SuppressWarnings("ArrayRecordComponent")
    record Step(
            Action action,
            List<Origin> origins,
            String label,
            int[] inputs,
            int[] outputs,
            int[] lastReads,
            int[] unread) {
        Origin origin() {
            return origins.get(0);
        }
    }

    /** Told how long each step took. */
    interface Listener {
        void ran(Step step, Object[] outputs, long nanos);
    }

    /** Charges each step the time since the last one ended, so that a loop is not charged for its body again. */
    private static final class Laps implements Listener {
        private final StepListener listener;
        private boolean begun;
        private long lastEnd;

        Laps(StepListener listener) {
            this.listener = listener;
        }

        @Override
        public void ran(Step step, Object[] outputs, long nanos) {
            listener.ran(step.origins(), begun ? System.nanoTime() - lastEnd : nanos);
            begun = true;
            lastEnd = System.nanoTime();
        }
    }

    /** The listener of the plans that branches and loops run on this thread. */
    private static final ThreadLocal<Listener> NESTED = new ThreadLocal<>();

    private final Object[] constants;
    private final Step[] steps;
    private final int[] unreadInputs;
    private final int[] outputs;

    /** The memory that its last run used, which is the best guess for the next. */
    volatile long usualBytes;

    /** {@code constants} has an entry for every slot, which is null unless the slot is a constant. */
    Plan(Object[] constants, List<Step> steps, int[] unreadInputs, int[] outputs) {
        this.constants = constants;
        this.steps = steps.toArray(new Step[0]);
        this.unreadInputs = unreadInputs;
        this.outputs = outputs;
    }

    /** Gives {@code run} a listener for its outermost plan, which hears the nested ones too. */
    static <T> T timed(StepListener listener, Function<Listener, T> run) {
        Listener laps = new Laps(listener);
        NESTED.set(laps);
        try {
            return run.apply(laps);
        } finally {
            NESTED.remove();
        }
    }

    static boolean isTimed() {
        return NESTED.get() != null;
    }

    /** Takes over one hold on each input, and gives the caller one on each output. */
    Object[] run(Workspace workspace, Object[] inputs) {
        return run(workspace, inputs, NESTED.get());
    }

    Object[] run(Workspace workspace, Object[] inputs, @Nullable Listener listener) {
        Object[] slots = constants.clone();
        System.arraycopy(inputs, 0, slots, 0, inputs.length);
        release(workspace, slots, unreadInputs);
        for (Step step : steps) {
            workspace.checkDeadline();
            long start = listener == null ? 0 : System.nanoTime();
            Object[] operands = pick(slots, step.inputs());
            // Released first, so that the step may write over an operand that dies with it.
            release(workspace, slots, step.lastReads());
            Object[] results;
            try {
                results = step.action().run(workspace, operands);
            } catch (OperandException refusal) {
                throw refusal.at(step.origin());
            }
            for (int i = 0; i < results.length; i++) {
                slots[step.outputs()[i]] = results[i];
            }
            release(workspace, slots, step.unread());
            workspace.sweep();
            if (listener != null) {
                listener.ran(step, results, System.nanoTime() - start);
            }
        }
        Object[] results = pick(slots, outputs);
        for (Object result : results) {
            workspace.retain(result);
        }
        release(workspace, slots, outputs);
        return results;
    }

    private static Object[] pick(Object[] slots, int[] numbers) {
        Object[] picked = new Object[numbers.length];
        for (int i = 0; i < picked.length; i++) {
            picked[i] = slots[numbers[i]];
        }
        return picked;
    }

    /** A slot that is listed twice is released once. */
    private static void release(Workspace workspace, @Nullable Object[] slots, int[] numbers) {
        for (int number : numbers) {
            Object value = slots[number];
            if (value != null) {
                workspace.release(value);
                slots[number] = null;
            }
        }
    }
}
