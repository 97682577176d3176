package dev.paddock.task.document;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.picture.Format;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.PictureFile;

/**
 * A picture, a TIFF of several pages or a PDF, which is decoded a page at a time. Not for two threads at once. A page
 * is whole, or an error.
 */
public interface Document extends AutoCloseable {
    /** Refuses a file with too many pages. Its {@code name} is only ever printed. */
    static Document open(String name, byte[] bytes, Limits limits) {
        Format format = Format.of(bytes);
        Document document = format == Format.PDF
                ? Pdf.open(name, bytes, limits)
                : new Frames(PictureFile.open(name, bytes), limits.pixels());
        try {
            if (document.pages() > limits.pages()) {
                throw new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "The file '%s' has %s pages, which is more than the limit of %s."
                                .formatted(name, document.pages(), limits.pages()),
                        "Split it, or raise paddock.predict.max-pages.");
            }
            return document;
        } catch (RuntimeException refusal) {
            document.close();
            throw refusal;
        }
    }

    int pages();

    /** Decodes a page; the first is 0. */
    Picture page(int index, Allowance allowance);

    @Override
    void close();

    /** The most pixels of a page, or of any one image in a PDF, and the most pages. */
    record Limits(long pixels, int pages) {}

    /** The memory and the time of the request that a page is decoded for. Either method may throw to end it. */
    interface Allowance {
        /** Called before memory is taken, with all that the page then needs: a later call replaces an earlier one. */
        void reserve(long bytes);

        default void checkDeadline() {}
    }
}
