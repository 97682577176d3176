package dev.paddock.task.ocr;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.Ranking;
import dev.paddock.tensor.Tensor;
import java.text.Bidi;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What each class of a CTC recognizer stands for: a blank, the dictionary's entries, and mostly a closing space. */
final class Alphabet {
    /** PaddleOCR's dictionaries, by the number of classes of the models that were published with them. */
    private static final Map<Long, String> PUBLISHED = Map.of(
            97L, "ppocr/utils/en_dict.txt",
            3690L, "ppocr/utils/dict/korean_dict.txt",
            6625L, "ppocr/utils/ppocr_keys_v1.txt",
            18_385L, "ppocr/utils/dict/ppocrv5_dict.txt");

    private static final String BRACKETS = "()[]{}<>«»";

    private final List<String> entries;
    private final boolean rightToLeft;

    /** A character, and the step of the model's output at which it starts. */
    record Letter(String text, int step) {}

    /** @param steps how many of the model's steps the line itself fills, without its padding */
    record Reading(String text, float score, List<Letter> letters, double steps) {
        /** Without the spaces that margins were read as. */
        Reading trimmed() {
            int from = 0;
            int to = letters.size();
            while (from < to && letters.get(from).text().isBlank()) {
                from++;
            }
            while (from < to && letters.get(to - 1).text().isBlank()) {
                to--;
            }
            return new Reading(text.strip(), score, letters.subList(from, to), steps);
        }
    }

    /** @param classes -1 if only a run can tell */
    Alphabet(List<String> entries, long classes) {
        if (entries.isEmpty()) {
            String which = PUBLISHED.containsKey(classes)
                    ? "For PaddleOCR's own models of %s classes, that is %s in its repository."
                            .formatted(classes, PUBLISHED.get(classes))
                    : "PaddleOCR's own are under ppocr/utils in its repository.";
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_TASK,
                    "The recognizer came without a dictionary, which says what character each of its classes is.",
                    "Upload it again with the .txt file that it was trained with as a second file. " + which);
        }
        this.entries = entries;
        long arabic = entries.stream().filter(Alphabet::isRightToLeft).count();
        this.rightToLeft = arabic * 5 > entries.size();
        if (classes >= 0) {
            requireClasses(classes);
        }
    }

    int size() {
        return entries.size();
    }

    private void requireClasses(long classes) {
        if (classes != entries.size() + 2L && classes != entries.size() + 1L) {
            throw new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "The dictionary has %s entries, but the model has %s classes, so it needs %s (or %s, if it reads no spaces)."
                            .formatted(entries.size(), classes, classes - 2, classes - 1),
                    "Upload the model with the dictionary that it was trained with.");
        }
    }

    /** Takes each step's likeliest class, then drops repeats and blanks. */
    Reading read(Tensor probabilities, double filled) {
        int steps = probabilities.dim(1);
        int classes = probabilities.dim(2);
        requireClasses(classes);
        float[] values = probabilities.floats();
        List<Letter> letters = new ArrayList<>();
        double total = 0;
        int previous = 0;
        for (int step = 0; step < steps; step++) {
            int best = likeliest(values, step * classes, classes);
            if (!Float.isFinite(values[step * classes + best])) {
                throw Ranking.notFinite();
            }
            if (best != 0 && best != previous) {
                letters.add(new Letter(best > entries.size() ? " " : entries.get(best - 1), step));
                total += values[step * classes + best];
            }
            previous = best;
        }
        String text = letters.stream().map(Letter::text).collect(Collectors.joining());
        float score = letters.isEmpty() ? 0 : (float) (total / letters.size());
        return new Reading(inTypingOrder(text), score, letters, steps * filled);
    }

    /** A model reads from left to right, whichever way its script runs. */
    String inTypingOrder(String seen) {
        if (!rightToLeft || !isRightToLeft(seen)) {
            return seen;
        }
        Bidi bidi = new Bidi(seen, Bidi.DIRECTION_DEFAULT_LEFT_TO_RIGHT);
        byte[] levels = new byte[bidi.getRunCount()];
        String[] runs = new String[levels.length];
        for (int run = 0; run < runs.length; run++) {
            levels[run] = (byte) bidi.getRunLevel(run);
            String text = seen.substring(bidi.getRunStart(run), bidi.getRunLimit(run));
            runs[run] = levels[run] % 2 == 0 ? text : mirrored(text);
        }
        Bidi.reorderVisually(levels, 0, runs, 0, runs.length);
        return String.join("", runs);
    }

    private static String mirrored(String text) {
        StringBuilder turned = new StringBuilder(text).reverse();
        for (int at = 0; at < turned.length(); at++) {
            int bracket = BRACKETS.indexOf(turned.charAt(at));
            if (bracket >= 0) {
                turned.setCharAt(at, BRACKETS.charAt(bracket ^ 1));
            }
        }
        return turned.toString();
    }

    private static boolean isRightToLeft(String text) {
        return Bidi.requiresBidi(text.toCharArray(), 0, text.length());
    }

    private static int likeliest(float[] values, int from, int count) {
        int best = from;
        float highest = values[from];
        for (int at = from + 1; at < from + count; at++) {
            if (values[at] > highest) {
                highest = values[at];
                best = at;
            }
        }
        return best - from;
    }
}
