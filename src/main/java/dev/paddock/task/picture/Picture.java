package dev.paddock.task.picture;

import dev.paddock.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.util.Objects;

/** An upright, opaque picture: rows of red, green and blue bytes, with no gaps. It shares the array that it is given. */
public final class Picture {
    private final int width;
    private final int height;
    private final byte[] rgb;

    public Picture(int width, int height, byte[] rgb) {
        if (width < 1 || height < 1 || rgb.length != 3L * width * height) {
            throw new IllegalArgumentException(
                    "%s bytes are not a picture of %s by %s.".formatted(rgb.length, width, height));
        }
        this.width = width;
        this.height = height;
        this.rgb = rgb;
    }

    public static Picture black(int width, int height) {
        return new Picture(width, height, new byte[Tensor.sizeOf(height, width, 3)]);
    }

    /** Takes the stored samples as they are, with no colour management, and lays what is transparent over white. */
    public static Picture of(BufferedImage image) {
        return Rasters.toPicture(image);
    }

    public int width() {
        return width;
    }

    public int height() {
        return height;
    }

    /** The backing array: channel c of the pixel (x, y) is at {@code (y * width + x) * 3 + c}. */
    public byte[] rgb() {
        return rgb;
    }

    public Picture crop(int left, int top, int newWidth, int newHeight) {
        Objects.checkFromIndexSize(left, newWidth, width);
        Objects.checkFromIndexSize(top, newHeight, height);
        Picture part = black(newWidth, newHeight);
        for (int y = 0; y < newHeight; y++) {
            System.arraycopy(rgb, ((top + y) * width + left) * 3, part.rgb, y * newWidth * 3, newWidth * 3);
        }
        return part;
    }

    /** This picture at the top left of a black one that is no smaller. */
    public Picture padded(int newWidth, int newHeight) {
        Picture whole = black(newWidth, newHeight);
        for (int y = 0; y < height; y++) {
            System.arraycopy(rgb, y * width * 3, whole.rgb, y * newWidth * 3, width * 3);
        }
        return whole;
    }

    /** Turned clockwise by a number of quarter turns, which may be negative. */
    public Picture turned(int quarters) {
        return upright(new int[] {1, 6, 3, 8}[Math.floorMod(quarters, 4)]);
    }

    /** Undoes one of the eight orientations of EXIF and TIFF. Any other number changes nothing. */
    Picture upright(int orientation) {
        int lastRow = (height - 1) * width;
        return switch (orientation) {
            case 2 -> gathered(width, height, width - 1, -1, width);
            case 3 -> gathered(width, height, lastRow + width - 1, -1, -width);
            case 4 -> gathered(width, height, lastRow, 1, -width);
            case 5 -> gathered(height, width, 0, width, 1);
            case 6 -> gathered(height, width, lastRow, -width, 1);
            case 7 -> gathered(height, width, lastRow + width - 1, -width, -1);
            case 8 -> gathered(height, width, width - 1, width, -1);
            default -> this;
        };
    }

    private Picture gathered(int newWidth, int newHeight, int origin, int stepX, int stepY) {
        byte[] out = new byte[rgb.length];
        // Narrow strips keep the source rows of a quarter turn in the cache.
        int strip = Math.abs(stepX) == 1 ? newWidth : 64;
        for (int left = 0; left < newWidth; left += strip) {
            int right = Math.min(newWidth, left + strip);
            for (int y = 0; y < newHeight; y++) {
                int from = (origin + y * stepY + left * stepX) * 3;
                for (int to = (y * newWidth + left) * 3; to < (y * newWidth + right) * 3; to += 3) {
                    out[to] = rgb[from];
                    out[to + 1] = rgb[from + 1];
                    out[to + 2] = rgb[from + 2];
                    from += stepX * 3;
                }
            }
        }
        return new Picture(newWidth, newHeight, out);
    }
}
