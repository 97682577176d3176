package dev.paddock.task.ocr;

import dev.paddock.task.ocr.Alphabet.Letter;
import dev.paddock.task.ocr.Alphabet.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Splits a line as PaddleX does: into runs of Latin letters and digits, runs of other signs, and single Chinese
 * characters. A word's place comes from the steps at which the model read it.
 */
final class Words {
    private enum Script {
        LATIN,
        CHINESE,
        OTHER
    }

    /** @param box left, top, right and bottom */
    record Word(String text, List<Integer> box) {}

    private final Crop crop;
    private final boolean upsideDown;
    private final double margin;
    private final Reading reading;

    private Words(Attempt attempt) {
        this.crop = attempt.crop();
        this.upsideDown = attempt.upsideDown();
        this.margin = attempt.margin();
        this.reading = attempt.reading();
    }

    static List<Word> of(Attempt attempt, Alphabet alphabet) {
        Reading reading = attempt.reading();
        Words line = new Words(attempt);
        List<List<Letter>> runs = runs(reading.letters());
        double pitch = runs.stream()
                .filter(run -> run.size() > 1 && isChinese(run.get(0)))
                .mapToDouble(run -> (run.get(run.size() - 1).step() - run.get(0).step() + 1.0) / (run.size() - 1))
                .average()
                .orElse(reading.steps() / reading.letters().size());
        List<Word> words = new ArrayList<>();
        for (List<Letter> run : runs) {
            if (isChinese(run.get(0))) {
                for (Letter letter : run) {
                    double centre = letter.step() + 0.5;
                    words.add(new Word(letter.text(), line.box(centre - pitch / 2, centre + pitch / 2)));
                }
            } else {
                String text =
                        alphabet.inTypingOrder(run.stream().map(Letter::text).collect(Collectors.joining()));
                words.add(new Word(
                        text,
                        line.box(run.get(0).step(), run.get(run.size() - 1).step() + 1)));
            }
        }
        return words;
    }

    private static List<List<Letter>> runs(List<Letter> letters) {
        List<List<Letter>> runs = new ArrayList<>();
        Script previous = null;
        for (int at = 0; at < letters.size(); at++) {
            Letter letter = letters.get(at);
            boolean digitFollows =
                    at + 1 < letters.size() && letters.get(at + 1).text().matches("[0-9]");
            boolean joins = letter.text().equals("-") || (letter.text().equals(".") && digitFollows);
            Script script = letter.text().matches("[a-zA-Z0-9]+") || (joins && previous == Script.LATIN)
                    ? Script.LATIN
                    : isChinese(letter) ? Script.CHINESE : Script.OTHER;
            if (script != previous) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(letter);
            previous = script;
        }
        return runs;
    }

    private static boolean isChinese(Letter letter) {
        return letter.text().matches("[\\u4e00-\\u9fff]");
    }

    /** The bounds of the slice of the line between two steps. */
    private List<Integer> box(double firstStep, double lastStep) {
        Quad line = crop.outline();
        Point nearEnd = crop.isVertical() ? line.bottomLeft() : line.topRight();
        Point farStart = crop.isVertical() ? line.topRight() : line.bottomLeft();
        return new Quad(
                        between(line.topLeft(), nearEnd, firstStep),
                        between(line.topLeft(), nearEnd, lastStep),
                        between(farStart, line.bottomRight(), lastStep),
                        between(farStart, line.bottomRight(), firstStep))
                .bounds();
    }

    private Point between(Point start, Point end, double step) {
        double read = Math.max(0, Math.min(step / reading.steps() * (1 + 2 * margin) - margin, 1));
        double share = upsideDown ? 1 - read : read;
        return new Point(
                (int) (start.x() + (end.x() - start.x()) * share), (int) (start.y() + (end.y() - start.y()) * share));
    }
}
