package dev.paddock.task;

import dev.paddock.task.picture.Picture;
import java.util.Map;

/** What a task found in one picture. Coordinates are that picture's. */
public interface Answer {
    /** Its JSON under PaddleX's keys, in order: text, numbers, arrays of primitives, lists and maps. */
    Map<String, Object> fields();

    /** A copy of the picture that was asked about, with this answer drawn on it. */
    Picture drawnOn(Picture picture);
}
