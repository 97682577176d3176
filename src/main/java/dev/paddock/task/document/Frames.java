package dev.paddock.task.document;

import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.PictureFile;

/** The pages of a picture's file. */
final class Frames implements Document {
    private final PictureFile file;
    private final long mostPixels;

    Frames(PictureFile file, long mostPixels) {
        this.file = file;
        this.mostPixels = mostPixels;
    }

    @Override
    public int pages() {
        return file.pages();
    }

    @Override
    public Picture page(int index, Allowance allowance) {
        allowance.checkDeadline();
        allowance.reserve(file.decodingBytes(index, mostPixels));
        return file.decode(index, mostPixels);
    }

    @Override
    public void close() {
        file.close();
    }
}
