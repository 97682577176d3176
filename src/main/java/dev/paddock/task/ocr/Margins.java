package dev.paddock.task.ocr;

import dev.paddock.task.picture.Picture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Room around a line. A DB detector's boxes hug Latin letters, and PaddleOCR's Chinese recognizers leave out most
 * spaces between letters that fill their input's height.
 */
final class Margins {
    /** The share of a crop's height that its ink is to take. */
    private static final double INK = 0.5;

    /** As a share of the height. More would bring in much of the next line. */
    private static final double WIDEST = 0.4;

    /** A row holds ink if it has this share of the edges of the busiest. */
    private static final double FAINTEST = 0.1;

    private Margins() {}

    /** The pixels to add on every side of a level line. */
    static int of(Picture line) {
        long[] edges =
                IntStream.range(0, line.height()).mapToLong(y -> edges(line, y)).toArray();
        double least = FAINTEST * LongStream.of(edges).max().orElse(0);
        long inked = LongStream.of(edges).filter(sum -> sum > least).count();
        return (int) Math.round(Math.max(0, Math.min(WIDEST * line.height(), (inked / INK - line.height()) / 2)));
    }

    /** The red, green and blue of the paper: the medians of a line's first and last rows. */
    static byte[] paper(Picture line) {
        byte[] colour = new byte[3];
        int lastRow = (line.height() - 1) * line.width();
        for (int channel = 0; channel < colour.length; channel++) {
            int[] counts = new int[256];
            for (int x = 0; x < line.width(); x++) {
                counts[line.rgb()[x * 3 + channel] & 255]++;
                counts[line.rgb()[(lastRow + x) * 3 + channel] & 255]++;
            }
            int level = 0;
            for (int seen = counts[0]; seen <= line.width(); seen += counts[level]) {
                level++;
            }
            colour[channel] = (byte) level;
        }
        return colour;
    }

    private static long edges(Picture line, int y) {
        byte[] rgb = line.rgb();
        long sum = 0;
        for (int at = y * line.width() * 3 + 3, end = (y + 1) * line.width() * 3; at < end; at++) {
            sum += Math.abs((rgb[at] & 255) - (rgb[at - 3] & 255));
        }
        return sum;
    }
}
