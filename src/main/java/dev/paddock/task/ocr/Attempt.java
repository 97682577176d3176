package dev.paddock.task.ocr;

import dev.paddock.task.ocr.Alphabet.Reading;

/**
 * A line, read one way up. The wrong way up, a recognizer gives unsure letters, or only a few.
 *
 * @param margin what the recognizer saw beyond each end, as a share of the line's length
 */
record Attempt(Crop crop, boolean upsideDown, double margin, Reading reading) {
    private static final double SURE = 0.9;
    private static final double CREDIBLE = 0.8;
    /** No script's letters are this many times as wide as its lines are high. */
    private static final double WIDEST_LETTER = 2;

    boolean isDoubtful() {
        return reading.score() < SURE || reading.letters().size() * WIDEST_LETTER < crop.aspect();
    }

    Attempt unlessBeatenBy(Attempt other) {
        return other.reading.score() >= CREDIBLE && other.evidence() > 1.2 * evidence() ? other : this;
    }

    private double evidence() {
        return reading.letters().size() * (reading.score() - 0.5);
    }
}
