package dev.paddock.task.picture;

import java.awt.image.DataBufferByte;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A JPEG's markers, and the way from its raw samples to RGB. The JDK's reader does only the decompression: its own
 * colour handling is slow, fails on CMYK, and applies profiles that OpenCV ignores.
 */
final class Jpeg {
    /** Each scan of a progressive file costs a pass over the whole picture. Encoders write about ten. */
    private static final int MAX_SCANS = 100;

    private static final int START_OF_SCAN = 0xda;
    private static final byte END_OF_IMAGE = (byte) 0xd9;

    private final byte[] bare;
    private int orientation;
    private int adobeTransform = -1;
    private boolean jfif;
    private boolean progressive;
    private boolean namedRgb;

    Jpeg(byte[] file) throws IOException {
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        kept.write(file, 0, 2);
        int at = 2;
        while (true) {
            while (at + 4 <= file.length && (file[at] != -1 || file[at + 1] == -1 || file[at + 1] == 0)) {
                at++;
            }
            int length = at + 4 > file.length ? 0 : ByteBuffer.wrap(file).getChar(at + 2);
            if (length < 2 || length > file.length - at - 2) {
                throw new EOFException();
            }
            int marker = file[at + 1] & 255;
            if (marker == START_OF_SCAN) {
                break;
            }
            note(marker, file, at + 4, length - 2);
            if (marker < 0xe0) {
                kept.write(file, at, length + 2);
            }
            at += length + 2;
        }
        checkScans(file, at);
        this.bare = Arrays.copyOf(kept.toByteArray(), kept.size() + file.length - at);
        System.arraycopy(file, at, bare, kept.size(), file.length - at);
    }

    /** The file without its metadata, on which readers are apt to fail. */
    byte[] bare() {
        return bare;
    }

    int orientation() {
        return orientation;
    }

    private void note(int marker, byte[] file, int start, int length) throws IOException {
        if (marker == 0xe0 && Exif.has(file, start, "JFIF")) {
            jfif = true;
        } else if (marker == 0xe1 && orientation == 0 && Exif.has(file, start, "Exif")) {
            orientation = Exif.orientation(file, start, length);
        } else if (marker == 0xee && length >= 12 && Exif.has(file, start, "Adobe")) {
            adobeTransform = file[start + 11];
        } else if (marker >= 0xc0 && marker <= 0xcf && marker != 0xc4 && length >= 9) {
            if (marker > 0xc2 || file[start] != 8) {
                throw new IOException("it is lossless, arithmetic-coded or deeper than 8 bits");
            }
            progressive = marker == 0xc2;
            namedRgb = length >= 15 && file[start + 6] == 'R' && file[start + 9] == 'G' && file[start + 12] == 'B';
        }
    }

    /** Stops at the end marker, after which phones append videos and further pictures. */
    private void checkScans(byte[] file, int start) throws IOException {
        int scans = 0;
        for (int at = start; at + 1 < file.length; at++) {
            if (file[at] == -1 && file[at + 1] == END_OF_IMAGE) {
                return;
            }
            if (file[at] == -1 && file[at + 1] == (byte) START_OF_SCAN && ++scans > MAX_SCANS) {
                throw new IOException("it has more than %s scans".formatted(MAX_SCANS));
            }
        }
        if (progressive) {
            // The decoder would give a blurred picture from the scans that are there.
            throw new EOFException();
        }
    }

    Picture toPicture(Raster raster) throws IOException {
        byte[] samples = ((DataBufferByte) raster.getDataBuffer()).getData();
        int bands = raster.getNumBands();
        if (bands == 2 || bands > 4) {
            throw new IOException("it has %s channels".formatted(bands));
        }
        if (bands == 3 ? jfif || adobeTransform > 0 || (adobeTransform < 0 && !namedRgb) : adobeTransform == 2) {
            fromYcc(samples, bands);
        }
        if (bands == 3) {
            return new Picture(raster.getWidth(), raster.getHeight(), samples);
        }
        Picture picture = Picture.black(raster.getWidth(), raster.getHeight());
        byte[] out = picture.rgb();
        if (bands == 1) {
            for (int from = 0, to = 0; to < out.length; from++, to += 3) {
                out[to] = samples[from];
                out[to + 1] = samples[from];
                out[to + 2] = samples[from];
            }
            return picture;
        }
        // Inks are stored inverted, and YCCK inverts the three colours once more.
        int flip = adobeTransform == 2 ? 255 : 0;
        for (int from = 0, to = 0; to < out.length; from += 4) {
            for (int ink = 0; ink < 3; ink++) {
                out[to++] = (byte) Rasters.unblackened((samples[from + ink] & 255) ^ flip, samples[from + 3] & 255);
            }
        }
        return picture;
    }

    /** JFIF's formulas, with 16 bits after the point. */
    private static void fromYcc(byte[] samples, int bands) {
        for (int at = 0; bands > 1 && at + 2 < samples.length; at += bands) {
            int luma = ((samples[at] & 255) << 16) + (1 << 15);
            int blue = (samples[at + 1] & 255) - 128;
            int red = (samples[at + 2] & 255) - 128;
            samples[at] = (byte) Rasters.clamp((luma + 91881 * red) >> 16);
            samples[at + 1] = (byte) Rasters.clamp((luma - 22554 * blue - 46802 * red) >> 16);
            samples[at + 2] = (byte) Rasters.clamp((luma + 116130 * blue) >> 16);
        }
    }
}
