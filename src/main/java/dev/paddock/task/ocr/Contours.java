package dev.paddock.task.ocr;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The borders of a probability map's regions and of their holes, by Suzuki and Abe's border following. */
final class Contours {
    private static final byte EMPTY = 0;
    private static final byte FRESH = 1;
    private static final byte TRACED = 2;
    /** Traced, with the background to its right, so that no hole's border starts there again. */
    private static final byte CLOSED = -1;

    private static final int EAST = 0;
    private static final int WEST = 4;

    /** The mask, in a frame of background that spares every bounds check. */
    private final byte[] cells;

    private final int stride;
    /** The offsets of the eight neighbours, anticlockwise from the east. */
    private final int[] neighbours;

    private Contours(int width, int height) {
        stride = width + 2;
        cells = new byte[Math.multiplyExact(stride, height + 2)];
        neighbours = new int[] {1, 1 - stride, -stride, -1 - stride, -1, stride - 1, stride, stride + 1};
    }

    /** Each border is the pixels at which it turns. They come in OpenCV's order, from the bottom of the map. */
    static List<List<Point>> above(double threshold, ProbabilityMap map, boolean dilated) {
        Contours contours = new Contours(map.width(), map.height());
        contours.mark(map, (float) threshold);
        if (dilated) {
            contours.dilate();
        }
        return contours.traceAll();
    }

    private void mark(ProbabilityMap map, float threshold) {
        float[] values = map.values();
        int width = map.width();
        for (int y = 0; y < map.height(); y++) {
            int from = y * width;
            int to = (y + 1) * stride + 1;
            for (int x = 0; x < width; x++) {
                if (values[from + x] > threshold) {
                    cells[to + x] = FRESH;
                }
            }
        }
    }

    /** Grows the mask by one pixel to the right and downwards. */
    private void dilate() {
        for (int row = cells.length - 2 * stride; row > 0; row -= stride) {
            for (int at = row + stride - 2; at > row; at--) {
                cells[at] = (byte) (cells[at] | cells[at - 1] | cells[at - stride] | cells[at - stride - 1]);
            }
        }
    }

    private List<List<Point>> traceAll() {
        List<List<Point>> borders = new ArrayList<>();
        for (int at = nextChange(stride); at < cells.length; at = nextChange(at + 1)) {
            if (cells[at - 1] == EMPTY && cells[at] == FRESH) {
                borders.add(trace(at, WEST));
            } else if (cells[at - 1] > EMPTY && cells[at] == EMPTY) {
                borders.add(trace(at - 1, EAST));
            }
        }
        Collections.reverse(borders);
        return borders;
    }

    private int nextChange(int from) {
        int skipped = Arrays.mismatch(cells, from, cells.length, cells, from - 1, cells.length - 1);
        return skipped < 0 ? cells.length : from + skipped;
    }

    /** Walks once around the border through {@code start}, whose neighbour towards {@code outside} is background. */
    private List<Point> trace(int start, int outside) {
        int back = (outside + 7) % 8;
        while (back != outside && cells[start + neighbours[back]] == EMPTY) {
            back = (back + 7) % 8;
        }
        if (back == outside) {
            cells[start] = CLOSED;
            return List.of(pointAt(start));
        }
        List<Point> turns = new ArrayList<>();
        int last = start + neighbours[back];
        int at = start;
        while (true) {
            int heading = (back + 1) % 8;
            while (cells[at + neighbours[heading]] == EMPTY) {
                if (heading == EAST) {
                    cells[at] = CLOSED;
                }
                heading = (heading + 1) % 8;
            }
            if (cells[at] == FRESH) {
                cells[at] = TRACED;
            }
            if (heading != (back + 4) % 8) {
                turns.add(pointAt(at));
            }
            if (at == last && at + neighbours[heading] == start) {
                return turns;
            }
            at += neighbours[heading];
            back = (heading + 4) % 8;
        }
    }

    private Point pointAt(int cell) {
        return new Point(cell % stride - 1, cell / stride - 1);
    }
}
