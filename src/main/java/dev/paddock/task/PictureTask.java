package dev.paddock.task;

import dev.paddock.task.picture.Picture;

/** A task that takes a picture. It does its steps on the calling thread, and leaves the picture as it is. */
public interface PictureTask extends Task {
    Answer predict(Picture picture, Runner model, Options options);
}
