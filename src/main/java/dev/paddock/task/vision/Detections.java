package dev.paddock.task.vision;

import dev.paddock.task.Answer;
import dev.paddock.task.Ranking;
import dev.paddock.task.picture.Canvas;
import dev.paddock.task.picture.Picture;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** The objects in a picture. */
record Detections(List<Box> boxes, List<String> labels) implements Answer {
    @Override
    public Map<String, Object> fields() {
        return Map.of("boxes", boxes.stream().map(this::fieldsOf).toList());
    }

    private Map<String, Object> fieldsOf(Box box) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("cls_id", box.classId());
        fields.put("label", Ranking.nameOf(box.classId(), labels));
        fields.put("score", box.score());
        fields.put(
                "coordinate",
                DoubleStream.of(box.corners()).mapToObj(value -> (float) value).toList());
        return fields;
    }

    @Override
    public Picture drawnOn(Picture picture) {
        Canvas canvas = new Canvas(picture);
        for (Box box : boxes) {
            double[] at = box.corners();
            double[] ring =
                    box.isRotated() ? at : new double[] {at[0], at[1], at[2], at[1], at[2], at[3], at[0], at[3]};
            canvas.outline(Canvas.colourOf(box.classId()), ring);
        }
        for (Box box : boxes) {
            String text = Classification.caption(Ranking.nameOf(box.classId(), labels), box.score());
            canvas.label(Canvas.colourOf(box.classId()), text, box.corners()[0], box.corners()[1]);
        }
        return canvas.finish();
    }
}
