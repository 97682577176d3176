package dev.paddock.metrics;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The recent steps, finely for five minutes and coarsely for an hour. */
public final class History {
    public static final int FINE_SECONDS = 2;
    public static final int COARSE_SECONDS = 30;

    private static final int FINE_STEPS = 5 * 60 / FINE_SECONDS;
    private static final int COARSE_STEPS = 60 * 60 / COARSE_SECONDS;

    private final List<Step> fine = new ArrayList<>();
    private final List<Step> coarse = new ArrayList<>();
    private int notYetCoarse;

    History() {}

    public synchronized List<Step> lastFiveMinutes() {
        return List.copyOf(fine);
    }

    /** The last step may be shorter than the others. */
    public synchronized List<Step> lastHour() {
        List<Step> steps = new ArrayList<>(coarse);
        if (notYetCoarse > 0) {
            steps.add(Step.join(latest(notYetCoarse)));
        }
        return steps;
    }

    /** Up to five minutes, as one step. */
    public Step last(int seconds) {
        return Step.join(latest(seconds / FINE_SECONDS));
    }

    synchronized void add(Step step) {
        append(fine, step, FINE_STEPS);
        if (++notYetCoarse == COARSE_SECONDS / FINE_SECONDS) {
            append(coarse, Step.join(latest(notYetCoarse)), COARSE_STEPS);
            notYetCoarse = 0;
        }
    }

    /** So that a new model of the same name starts with no past. */
    synchronized void forget(String model) {
        Predicate<Source> others = source -> !source.model().equals(model);
        fine.replaceAll(step -> step.only(others));
        coarse.replaceAll(step -> step.only(others));
    }

    private synchronized List<Step> latest(int count) {
        return List.copyOf(fine.subList(Math.max(fine.size() - count, 0), fine.size()));
    }

    private static void append(List<Step> steps, Step step, int most) {
        steps.add(step);
        if (steps.size() > most) {
            steps.remove(0);
        }
    }
}
