package dev.paddock.task.ocr;

import static dev.paddock.task.ocr.DetectionParameters.STRIDE;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.picture.Picture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Maps a picture whole if the detector has the memory for that, and otherwise in overlapping bands. Shrinking it
 * instead would lose small print.
 */
final class Bands {
    /** The rows above and below a band that the detector sees for context. */
    private static final int MARGIN = 4 * STRIDE;

    /** Remembered, so that each page does not start with a run that must fail. */
    private final AtomicLong fewestPixelsRefused = new AtomicLong(Long.MAX_VALUE);

    ProbabilityMap map(Picture picture, Function<Picture, ProbabilityMap> detector) {
        int height = picture.height();
        long tooMany = fewestPixelsRefused.get();
        for (int count = 1; ; count++) {
            int rows = (height + count * STRIDE - 1) / (count * STRIDE) * STRIDE;
            long pixels = (long) picture.width() * Math.min(height, rows + Math.min(count - 1, 2) * MARGIN);
            boolean lastTry = rows <= 2 * MARGIN;
            if (pixels >= tooMany && !lastTry) {
                continue;
            }
            try {
                ProbabilityMap map = count == 1 ? detector.apply(picture) : stitch(picture, rows, detector);
                fewestPixelsRefused.accumulateAndGet(tooMany, Math::min);
                return map;
            } catch (PaddockException refusal) {
                if (refusal.code() != ErrorCode.TOO_LARGE || lastTry) {
                    throw refusal;
                }
                tooMany = pixels;
            }
        }
    }

    private static ProbabilityMap stitch(Picture picture, int rows, Function<Picture, ProbabilityMap> detector) {
        int width = picture.width();
        int height = picture.height();
        float[] values = new float[width * height];
        for (int top = 0; top < height; top += rows) {
            int from = Math.max(0, top - MARGIN);
            int seen = Math.min(height, top + rows + MARGIN) - from;
            ProbabilityMap band = detector.apply(picture.crop(0, from, width, seen));
            if (band.width() != width || band.height() != seen) {
                throw new PaddockException(
                        ErrorCode.UNSUPPORTED_TASK,
                        "The picture is too large for the detector's memory, and its map is not of its input's size, so it cannot take bands.",
                        "Lower max_side_limit, or give Paddock more memory.");
            }
            System.arraycopy(
                    band.values(), (top - from) * width, values, top * width, Math.min(rows, height - top) * width);
        }
        return new ProbabilityMap(values, width, height);
    }
}
