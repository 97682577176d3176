package dev.paddock.task.picture;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;

/** Reads AWT's images a row at a time. Its own conversions would brighten grey and apply colour profiles. */
final class Rasters {
    private Rasters() {}

    static Picture toPicture(BufferedImage image) {
        Picture picture = Picture.black(image.getWidth(), image.getHeight());
        Raster raster = image.getRaster();
        ColorModel model = image.getColorModel();
        if (model instanceof IndexColorModel palette) {
            lookUp(raster, palette, picture);
        } else if (!model.hasAlpha() && isPlainBytes(raster, model)) {
            copyBytes(raster, picture);
        } else if (image.getType() == BufferedImage.TYPE_INT_RGB) {
            unpack(raster, picture);
        } else {
            convert(raster, model, picture);
        }
        return picture;
    }

    private static boolean isPlainBytes(Raster raster, ColorModel model) {
        int space = model.getColorSpace().getType();
        return raster.getTransferType() == DataBuffer.TYPE_BYTE
                && model.getComponentSize(0) == 8
                && raster.getNumDataElements() == model.getNumComponents()
                && (space == ColorSpace.TYPE_RGB || space == ColorSpace.TYPE_GRAY);
    }

    private static void copyBytes(Raster raster, Picture picture) {
        int width = picture.width();
        byte[] out = picture.rgb();
        if (raster.getNumBands() == 3) {
            raster.getDataElements(0, 0, width, picture.height(), out);
            return;
        }
        byte[] row = new byte[width];
        for (int y = 0, to = 0; y < picture.height(); y++) {
            raster.getDataElements(0, y, width, 1, row);
            for (byte grey : row) {
                out[to++] = grey;
                out[to++] = grey;
                out[to++] = grey;
            }
        }
    }

    private static void unpack(Raster raster, Picture picture) {
        byte[] out = picture.rgb();
        int[] row = new int[picture.width()];
        for (int y = 0, to = 0; y < picture.height(); y++) {
            raster.getDataElements(0, y, row.length, 1, row);
            for (int colour : row) {
                out[to++] = (byte) (colour >> 16);
                out[to++] = (byte) (colour >> 8);
                out[to++] = (byte) colour;
            }
        }
    }

    private static void lookUp(Raster raster, IndexColorModel palette, Picture picture) {
        int[] colours = new int[Math.max(palette.getMapSize(), 1 << palette.getPixelSize())];
        for (int i = 0; i < palette.getMapSize(); i++) {
            int alpha = palette.getAlpha(i);
            colours[i] = overWhite(palette.getRed(i), alpha) << 16
                    | overWhite(palette.getGreen(i), alpha) << 8
                    | overWhite(palette.getBlue(i), alpha);
        }
        byte[] out = picture.rgb();
        int bands = raster.getNumBands();
        int[] row = new int[picture.width() * bands];
        for (int y = 0, to = 0; y < picture.height(); y++) {
            raster.getPixels(0, y, picture.width(), 1, row);
            for (int from = 0; from < row.length; from += bands) {
                int colour = colours[row[from]];
                out[to++] = (byte) (colour >> 16);
                out[to++] = (byte) (colour >> 8);
                out[to++] = (byte) colour;
            }
        }
    }

    private static void convert(Raster raster, ColorModel model, Picture picture) {
        int colours = model.getNumColorComponents();
        int space = model.getColorSpace().getType();
        if (space != ColorSpace.TYPE_RGB && space != ColorSpace.TYPE_GRAY && space != ColorSpace.TYPE_CMYK) {
            throw new IllegalArgumentException("its colours are not grey, RGB or CMYK");
        }
        boolean hasAlpha = model.hasAlpha();
        boolean premultiplied = model.isAlphaPremultiplied();
        int bands = raster.getNumBands();
        int channelStep = colours == 1 ? 0 : 1;
        byte[] out = picture.rgb();
        int[] row = new int[picture.width() * bands];
        for (int y = 0, to = 0; y < picture.height(); y++) {
            readLevels(raster, model, y, row);
            for (int from = 0; from < row.length; from += bands) {
                int alpha = hasAlpha ? row[from + colours] : 255;
                for (int channel = 0; channel < 3; channel++) {
                    int level = row[from + channel * channelStep];
                    if (colours == 4) {
                        level = unblackened(255 - level, 255 - row[from + 3]);
                    }
                    out[to++] = (byte) (premultiplied ? Math.min(255, level + 255 - alpha) : overWhite(level, alpha));
                }
            }
        }
    }

    /** One row's samples, each brought to the range of a byte. */
    private static void readLevels(Raster raster, ColorModel model, int y, int[] row) {
        int type = raster.getTransferType();
        if (type == DataBuffer.TYPE_FLOAT || type == DataBuffer.TYPE_DOUBLE) {
            float[] samples = raster.getPixels(0, y, raster.getWidth(), 1, new float[row.length]);
            for (int i = 0; i < row.length; i++) {
                row[i] = clamp(Math.round(samples[i] * 255));
            }
            return;
        }
        raster.getPixels(0, y, raster.getWidth(), 1, row);
        int bands = raster.getNumBands();
        for (int band = 0; band < model.getNumComponents(); band++) {
            int bits = type == DataBuffer.TYPE_SHORT ? 15 : model.getComponentSize(band);
            for (int i = band; bits != 8 && i < row.length; i += bands) {
                int sample = type == DataBuffer.TYPE_SHORT ? Math.max(0, row[i]) : row[i];
                row[i] = bits > 8 ? sample >>> (bits - 8) : sample * 255 / ((1 << bits) - 1);
            }
        }
    }

    /** A colour's level from what its ink and the black ink each leave, 255 being no ink. */
    static int unblackened(int leftByInk, int leftByBlack) {
        return (leftByInk * leftByBlack + 127) / 255;
    }

    static int clamp(int level) {
        return (level & ~255) == 0 ? level : (~level >> 31) & 255;
    }

    private static int overWhite(int level, int alpha) {
        return alpha == 255 ? level : (level * alpha + 255 * (255 - alpha) + 127) / 255;
    }
}
