package dev.paddock.task.picture;

import com.twelvemonkeys.imageio.metadata.Entry;
import com.twelvemonkeys.imageio.metadata.tiff.TIFF;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageMetadata;
import com.twelvemonkeys.imageio.plugins.tiff.TIFFImageReaderSpi;
import com.twelvemonkeys.imageio.plugins.webp.WebPImageReaderSpi;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.awt.image.BufferedImage;
import java.awt.image.SampleModel;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import org.jspecify.annotations.Nullable;

/**
 * A picture's file, opened so that its size is known before memory is taken for its pixels. Not for two threads at
 * once. Every failure is a {@code BAD_PICTURE} or {@code TOO_LARGE} that names the file.
 */
public final class PictureFile implements AutoCloseable {
    /** The decoders' warnings that mean pixels are missing, which they would leave grey. */
    private static final Pattern LOST_PIXELS =
            Pattern.compile("(?i)premature end of data|bad huffman code|instead of RST");

    private static final int WEBP_FLAGS = 20;
    private static final int WEBP_HAS_PROFILE = 0x20;

    private final String name;
    private final Format format;
    private final byte[] bytes;
    private final @Nullable Jpeg jpeg;
    private final ImageReader reader;
    private @Nullable String loss;

    private PictureFile(String name, Format format, byte[] bytes) throws IOException {
        this.name = name;
        this.format = format;
        this.bytes = bytes;
        this.jpeg = format == Format.JPEG ? new Jpeg(bytes) : null;
        this.reader = switch (format) {
            case JPEG, PNG, GIF, BMP -> readerOfJdk(format);
            case WEBP -> new WebPImageReaderSpi().createReaderInstance();
            case TIFF -> new TIFFImageReaderSpi().createReaderInstance();
            default ->
                throw new PaddockException(
                        ErrorCode.BAD_PICTURE,
                        "The file '%s' is %s.".formatted(name, format.description),
                        "Send a JPEG, PNG, WebP, BMP, TIFF or GIF.");
        };
        byte[] input = jpeg != null ? jpeg.bare() : format == Format.WEBP ? bareWebp(bytes) : bytes;
        reader.setInput(new ByteInput(input), false, format != Format.TIFF);
        reader.addIIOReadWarningListener((source, warning) -> {
            if (LOST_PIXELS.matcher(warning).find()) {
                loss = warning;
            }
        });
    }

    /** Recognises the format by the bytes. The name is only ever printed. */
    public static PictureFile open(String name, byte[] bytes) {
        Format format = Format.of(bytes);
        return guarded(name, format, () -> new PictureFile(name, format, bytes));
    }

    /** The first picture of a file. */
    public static Picture decode(String name, byte[] bytes, long maxPixels) {
        try (PictureFile file = open(name, bytes)) {
            return file.decode(0, maxPixels);
        }
    }

    /** More than one only for a TIFF: an animation counts as its first frame. */
    public int pages() {
        return format == Format.TIFF ? guarded(name, format, () -> reader.getNumImages(true)) : 1;
    }

    /** A page's width times its height, from its header. Refuses one with more than {@code maxPixels}. */
    public long pixels(int page, long maxPixels) {
        int width = guarded(name, format, () -> reader.getWidth(page));
        int height = guarded(name, format, () -> reader.getHeight(page));
        if (width < 1 || height < 1) {
            throw damaged(name, format, new IOException("it has no pixels"));
        }
        if ((long) width * height > maxPixels) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The picture '%s' is %s by %s, which is more than the limit of %s pixels."
                            .formatted(name, width, height, maxPixels),
                    "Scale it down, or raise paddock.predict.max-pixels.");
        }
        return (long) width * height;
    }

    /** The most memory that decoding a page takes at once: the decoder's samples, the picture, and its turned copy. */
    public long decodingBytes(int page, long maxPixels) {
        long pixels = pixels(page, maxPixels);
        if (format != Format.TIFF && format != Format.PNG) {
            return pixels * 10;
        }
        SampleModel samples =
                guarded(name, format, () -> reader.getRawImageType(page).getSampleModel());
        return pixels * (6 + (IntStream.of(samples.getSampleSize()).sum() + 7) / 8);
    }

    public Picture decode(int page, long maxPixels) {
        pixels(page, maxPixels);
        return guarded(name, format, () -> {
            loss = null;
            Picture stored = jpeg == null ? Picture.of(read(page)) : jpeg.toPicture(reader.readRaster(page, null));
            if (loss != null) {
                throw new IOException("it is cut short or damaged");
            }
            return stored.upright(orientation(page));
        });
    }

    @Override
    public void close() {
        reader.dispose();
    }

    private BufferedImage read(int page) throws IOException {
        ImageReadParam raw = reader.getDefaultReadParam();
        if (format == Format.TIFF) {
            raw.setDestinationType(reader.getRawImageType(page));
        }
        return reader.read(page, raw);
    }

    private int orientation(int page) throws IOException {
        if (jpeg != null) {
            return jpeg.orientation();
        }
        if (format == Format.TIFF) {
            Entry entry = ((TIFFImageMetadata) reader.getImageMetadata(page)).getTIFFField(TIFF.TAG_ORIENTATION);
            return entry != null && entry.getValue() instanceof Number number ? number.intValue() : 1;
        }
        return format == Format.PNG ? Exif.ofPng(bytes) : format == Format.WEBP ? Exif.ofWebp(bytes) : 1;
    }

    /** The decoder would apply a colour profile, which OpenCV does not, and would not notice a missing end. */
    private static byte[] bareWebp(byte[] file) throws EOFException {
        int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(4);
        if (Integer.toUnsignedLong(length) + 8 > file.length) {
            throw new EOFException();
        }
        if (!Exif.has(file, 12, "VP8X")) {
            return file;
        }
        byte[] bare = file.clone();
        bare[WEBP_FLAGS] = (byte) (bare[WEBP_FLAGS] & ~WEBP_HAS_PROFILE);
        return bare;
    }

    private static ImageReader readerOfJdk(Format format) {
        Iterator<ImageReader> readers = ImageIO.getImageReadersByFormatName(format.name());
        ImageReader reader = readers.next();
        while (!Objects.equals(reader.getClass().getModule(), ImageIO.class.getModule())) {
            reader = readers.next();
        }
        return reader;
    }

    /** Decoders meet damage with every kind of unchecked exception. */
    private static <T> T guarded(String name, Format format, Callable<T> decoding) {
        try {
            return decoding.call();
        } catch (PaddockException e) {
            throw e;
        } catch (Exception | StackOverflowError e) {
            throw damaged(name, format, e);
        } catch (OutOfMemoryError e) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "There is not enough memory to decode '%s'.".formatted(name),
                    "Check that the file is not damaged, or scale it down.",
                    e);
        }
    }

    private static PaddockException damaged(String name, Format format, Throwable cause) {
        String why = "it is cut short or damaged";
        if (!(cause instanceof EOFException || cause.getCause() instanceof EOFException)
                && (cause instanceof IOException || cause instanceof IllegalArgumentException)) {
            why = Objects.requireNonNullElse(cause.getMessage(), why).replaceAll("[.!]+$", "");
        }
        return new PaddockException(
                ErrorCode.BAD_PICTURE,
                "The file '%s' is %s that cannot be decoded: %s.".formatted(name, format.description, why),
                "Send the whole file, or save it again as a JPEG or PNG.",
                cause);
    }
}
