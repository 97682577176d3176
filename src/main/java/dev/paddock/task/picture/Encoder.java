package dev.paddock.task.picture;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes pictures for replies. */
public final class Encoder {
    private Encoder() {}

    public static byte[] jpeg(Picture picture) {
        return write(imageOver(picture), "jpeg", 0.9f);
    }

    public static byte[] png(Picture picture) {
        return write(imageOver(picture), "png", 0.7f);
    }

    /** A grey PNG of 8 bits, or of 16 if a level is above 255. */
    public static byte[] png(char[] levels, int width, int height) {
        boolean deep = CharBuffer.wrap(levels).chars().anyMatch(level -> level > 255);
        BufferedImage image =
                new BufferedImage(width, height, deep ? BufferedImage.TYPE_USHORT_GRAY : BufferedImage.TYPE_BYTE_GRAY);
        DataBuffer samples = image.getRaster().getDataBuffer();
        for (int i = 0; i < levels.length; i++) {
            samples.setElem(i, levels[i]);
        }
        return write(image, "png", 0.7f);
    }

    /** An AWT image that shares the picture's pixels. */
    static BufferedImage imageOver(Picture picture) {
        DataBuffer pixels = new DataBufferByte(picture.rgb(), picture.rgb().length);
        WritableRaster raster = Raster.createInterleavedRaster(
                pixels, picture.width(), picture.height(), picture.width() * 3, 3, new int[] {0, 1, 2}, null);
        ColorModel model = new ComponentColorModel(
                ColorSpace.getInstance(ColorSpace.CS_sRGB), false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE);
        return new BufferedImage(model, raster, false, null);
    }

    private static byte[] write(BufferedImage image, String format, float quality) {
        ImageWriter writer = ImageIO.getImageWritersByFormatName(format).next();
        ImageWriteParam how = writer.getDefaultWriteParam();
        how.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        how.setCompressionQuality(quality);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream out = new MemoryCacheImageOutputStream(bytes)) {
            writer.setOutput(out);
            writer.write(null, new IIOImage(image, null, null), how);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            writer.dispose();
        }
        return bytes.toByteArray();
    }
}
