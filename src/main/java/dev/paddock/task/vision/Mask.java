package dev.paddock.task.vision;

import dev.paddock.task.Answer;
import dev.paddock.task.Ranking;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.nio.CharBuffer;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The class of each pixel of a picture. It keeps only the model's map, and stretches a row when that is asked for. */
final class Mask implements Answer {
    private static final int OPACITY = 128;

    private final char[] map;
    private final int mapWidth;
    private final int[] columns;
    private final int[] rows;
    private final List<String> labels;
    private final boolean asPng;

    /** {@code columns} and {@code rows} give the place in the map of each of the picture's. */
    Mask(char[] map, int mapWidth, int[] columns, int[] rows, List<String> labels, boolean asPng) {
        this.map = map;
        this.mapWidth = mapWidth;
        this.columns = columns;
        this.rows = rows;
        this.labels = labels;
        this.asPng = asPng;
    }

    @Override
    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("classes", classes());
        if (asPng) {
            char[] whole = new char[columns.length * rows.length];
            forEachPixel((pixel, id) -> whole[pixel] = (char) id);
            fields.put("mask", Encoder.png(whole, columns.length, rows.length));
        } else {
            fields.put("pred", List.of(lazyRows()));
        }
        return fields;
    }

    @Override
    public long heldBytes() {
        return asPng ? 0 : (long) Character.BYTES * map.length;
    }

    private List<int[]> lazyRows() {
        return new AbstractList<>() {
            @Override
            public int[] get(int y) {
                int[] row = new int[columns.length];
                Arrays.setAll(row, x -> map[rows[y] * mapWidth + columns[x]]);
                return row;
            }

            @Override
            public int size() {
                return rows.length;
            }
        };
    }

    @Override
    public Picture drawnOn(Picture picture) {
        Canvas canvas = new Canvas(picture);
        int[] counts = counts();
        int[] colours = new int[counts.length];
        Arrays.setAll(colours, Canvas::colourOf);
        forEachPixel((pixel, id) -> canvas.tint(pixel, colours[id], OPACITY));
        double bottom = canvas.labelHeight();
        for (int id = 0; id < counts.length && bottom < picture.height() / 2.0; id++) {
            if (counts[id] > 0) {
                canvas.label(colours[id], Ranking.nameOf(id, labels), 0, bottom);
                bottom += canvas.labelHeight();
            }
        }
        return canvas.finish();
    }

    private List<Map<String, Object>> classes() {
        List<Map<String, Object>> classes = new ArrayList<>();
        int[] counts = counts();
        for (int id = 0; id < counts.length; id++) {
            if (counts[id] > 0) {
                Map<String, Object> fields = new LinkedHashMap<>();
                fields.put("cls_id", id);
                fields.put("label", Ranking.nameOf(id, labels));
                fields.put("pixels", counts[id]);
                fields.put("color", "#%06x".formatted(Canvas.colourOf(id)));
                classes.add(fields);
            }
        }
        return classes;
    }

    private int[] counts() {
        int[] counts = new int[CharBuffer.wrap(map).chars().max().orElse(0) + 1];
        forEachPixel((pixel, id) -> counts[id]++);
        return counts;
    }

    private interface Visitor {
        void visit(int pixel, int classId);
    }

    private void forEachPixel(Visitor visitor) {
        int pixel = 0;
        for (int row : rows) {
            for (int column : columns) {
                visitor.visit(pixel++, map[row * mapWidth + column]);
            }
        }
    }
}
