package dev.paddock.task.vision;

import dev.paddock.task.Answer;
import dev.paddock.task.Ranking;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Picture;
import java.util.Locale;
import java.util.Map;

/** A picture's best classes. */
public record Classification(Ranking ranking) implements Answer {
    private static final int MOST_DRAWN = 5;

    @Override
    public Map<String, Object> fields() {
        return ranking.fields();
    }

    @Override
    public Picture drawnOn(Picture picture) {
        Canvas canvas = new Canvas(picture);
        for (int place = 0; place < Math.min(MOST_DRAWN, ranking.classIds().size()); place++) {
            double bottom = (place + 1) * canvas.labelHeight();
            if (place == 0 || bottom < picture.height() / 2.0) {
                String text = caption(
                        ranking.labelNames().get(place), ranking.scores().get(place));
                canvas.label(Canvas.colourOf(ranking.classIds().get(place)), text, 0, bottom);
            }
        }
        return canvas.finish();
    }

    static String caption(String label, double score) {
        return String.format(Locale.ROOT, "%s %.2f", label, score);
    }
}
