package dev.paddock.task;

import dev.paddock.task.picture.Picture;
import java.util.Map;

/** What a task found in one picture. Coordinates are that picture's. */
public interface Answer {
    /** Its JSON under PaddleX's keys, in order: text, numbers, arrays, lists and maps. Bytes are sent as base64. */
    Map<String, Object> fields();

    /** The memory that its fields keep, if that grows with the picture. */
    default long heldBytes() {
        return 0;
    }

    /** A copy of the picture that was asked about, with this answer drawn on it. */
    Picture drawnOn(Picture picture);
}
