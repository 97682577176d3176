package dev.paddock.task.ocr;

import dev.paddock.task.ocr.Words.Word;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Picture;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;

/** What the pipeline read on one page. */
public final class OcrPage {
    /** For an angle that no model was asked about. */
    static final int UNASKED = -1;

    private final Picture picture;
    private final int angle;
    private final List<Line> found;
    private final List<Line> kept;
    private final boolean withWords;

    /** @param upsideDown 1, 0 or {@link #UNASKED} */
    record Line(Quad outline, int upsideDown, String text, float score, List<Word> words) {}

    OcrPage(Picture picture, int angle, List<Line> found, double leastScore, boolean withWords) {
        this.picture = picture;
        this.angle = angle;
        this.found = found;
        this.kept = found.stream().filter(line -> line.score() >= leastScore).toList();
        this.withWords = withWords;
    }

    /** The page that coordinates refer to, after any turning and unwarping. */
    public Picture picture() {
        return picture;
    }

    /** How many degrees the page was turned anticlockwise, if a model was asked. */
    public OptionalInt angle() {
        return angle == UNASKED ? OptionalInt.empty() : OptionalInt.of(angle);
    }

    /** The lines in reading order, under PaddleX's keys. */
    public Map<String, Object> fields() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("rec_texts", each(kept, Line::text));
        fields.put("rec_scores", each(kept, Line::score));
        fields.put("rec_polys", each(kept, line -> line.outline().polygon()));
        fields.put("rec_boxes", each(kept, line -> line.outline().bounds()));
        fields.put("dt_polys", each(found, line -> line.outline().polygon()));
        fields.put("textline_orientation_angles", each(found, Line::upsideDown));
        if (withWords) {
            fields.put("text_word", each(kept, line -> each(line.words(), Word::text)));
            fields.put("text_word_boxes", each(kept, line -> each(line.words(), Word::box)));
        }
        return fields;
    }

    /** The page with each line outlined. */
    public Picture outlined() {
        Canvas canvas = new Canvas(picture);
        for (int index = 0; index < kept.size(); index++) {
            canvas.outline(Canvas.colourOf(index), kept.get(index).outline().coordinates());
        }
        return canvas.finish();
    }

    /** The outlined page, and to its right a white one with the text that was read, each line in its place. */
    public Picture besideItsText() {
        Picture both = outlined().padded(2 * picture.width(), picture.height());
        for (int y = 0; y < both.height(); y++) {
            Arrays.fill(both.rgb(), (2 * y + 1) * picture.width() * 3, (2 * y + 2) * picture.width() * 3, (byte) 255);
        }
        Canvas canvas = new Canvas(both);
        for (Line line : kept) {
            double[] corners = line.outline().coordinates();
            // A line that runs downwards starts at its top right.
            int first = Crop.of(line.outline()).filter(Crop::isVertical).isPresent() ? 2 : 0;
            double[] place = new double[corners.length];
            Arrays.setAll(place, at -> corners[(at + first) % corners.length] + (at % 2 == 0 ? picture.width() : 0));
            canvas.write(0, line.text(), place);
        }
        return canvas.finish();
    }

    /** Roughly what its {@link #fields} keep. */
    public long heldBytes() {
        return found.stream()
                .mapToLong(line -> 1000 + 200L * line.words().size())
                .sum();
    }

    private static <T, R> List<R> each(List<T> items, Function<T, R> part) {
        return items.stream().map(part).toList();
    }
}
