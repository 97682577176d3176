package dev.paddock.task.document;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.document.Document.Allowance;
import dev.paddock.task.picture.Format;
import dev.paddock.task.picture.PictureFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.apache.pdfbox.cos.COSArray;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.cos.COSObject;
import org.apache.pdfbox.cos.COSStream;
import org.apache.pdfbox.pdmodel.common.PDStream;
import org.apache.pdfbox.pdmodel.graphics.image.PDImage;
import org.apache.pdfbox.pdmodel.graphics.image.PDImageXObject;
import org.jspecify.annotations.Nullable;

/**
 * Checks a page's instructions and images before they are drawn. PDFBox would decode one of any size, and draws as
 * much of a damaged one as it can without a word.
 */
final class PdfStreams {
    private static final long MOST_INSTRUCTION_BYTES = 256L << 20;
    /** An image's samples, its pixels, and the copy that is scaled. */
    private static final int BYTES_PER_PIXEL = 12;

    private static final List<COSName> IMAGE_CODECS =
            List.of(COSName.DCT_DECODE, COSName.JBIG2_DECODE, COSName.CCITTFAX_DECODE);

    private final String subject;
    private final long mostPixels;
    private final Allowance allowance;
    private final Set<COSBase> checked = Collections.newSetFromMap(new IdentityHashMap<>());
    private long held;

    /** @param held what is already reserved for the page */
    PdfStreams(String subject, long mostPixels, Allowance allowance, long held) {
        this.subject = subject;
        this.mostPixels = mostPixels;
        this.allowance = allowance;
        this.held = held;
    }

    /** A page's {@code Contents}, which a blank page lacks, or a form. */
    void checkContents(@Nullable COSBase contents) throws IOException {
        if (contents == null || !checked.add(contents)) {
            return;
        }
        COSBase direct = contents instanceof COSObject reference ? reference.getObject() : contents;
        if (direct instanceof COSArray parts) {
            for (COSBase part : parts) {
                checkContents(part);
            }
        } else if (direct instanceof COSStream stream) {
            held += 2 * inflatedLength(stream, MOST_INSTRUCTION_BYTES);
            allowance.reserve(held);
            stream.createInputStream().close();
        } else if (contents instanceof COSObject) {
            throw new IOException("its contents are missing from the file");
        }
    }

    void checkImage(PDImage image) throws IOException {
        admit(image.getWidth(), image.getHeight());
        if (!(image instanceof PDImageXObject stored) || !checked.add(stored.getCOSObject())) {
            return;
        }
        List<COSName> filters = stored.getStream().getFilters();
        if (filters.contains(COSName.JPX_DECODE)) {
            throw new IOException("it has an image in JPEG 2000, which Paddock does not decode");
        }
        long pixels = (long) image.getWidth() * image.getHeight();
        inflatedLength(stored.getCOSObject(), Math.max(16 * pixels, 1 << 20));
        if (filters.contains(COSName.DCT_DECODE)) {
            checkJpeg(stored);
        } else if (Collections.disjoint(filters, IMAGE_CODECS)) {
            checkSamples(stored);
        }
        for (PDImageXObject mask : Arrays.asList(stored.getSoftMask(), stored.getMask())) {
            if (mask != null) {
                checkImage(mask);
            }
        }
    }

    private void admit(int width, int height) throws IOException {
        if (width < 1 || height < 1) {
            throw new IOException("it has an image with no size");
        }
        if ((long) width * height > mostPixels) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "%s has an image of %s by %s, which is more than the limit of %s pixels."
                            .formatted(subject, width, height, mostPixels),
                    "Scan at a lower resolution, or raise paddock.predict.max-pixels.");
        }
        allowance.reserve(held + (long) BYTES_PER_PIXEL * width * height);
    }

    /** A JPEG has a size of its own. Its last scan must end, or the rest of it would be drawn grey. */
    private void checkJpeg(PDImageXObject image) throws IOException {
        byte[] jpeg;
        try (InputStream data = image.createInputStream(List.of(COSName.DCT_DECODE.getName()))) {
            jpeg = data.readAllBytes();
        }
        String markers = new String(jpeg, StandardCharsets.ISO_8859_1);
        if (markers.lastIndexOf("\u00ff\u00d9") <= markers.lastIndexOf("\u00ff\u00da")) {
            throw new IOException("it has a JPEG image that is cut short");
        }
        if (Format.of(jpeg) == Format.JPEG) {
            try (PictureFile file = PictureFile.open("a JPEG of the PDF", jpeg)) {
                allowance.reserve(held + BYTES_PER_PIXEL * file.pixels(0, mostPixels));
            }
        }
    }

    private static void checkSamples(PDImageXObject image) throws IOException {
        long rowBits = (long) image.getWidth()
                * image.getBitsPerComponent()
                * image.getColorSpace().getNumberOfComponents();
        try (InputStream samples = image.createInputStream()) {
            // Some writers leave out the last row.
            if (samples.transferTo(OutputStream.nullOutputStream()) < (rowBits + 7) / 8 * (image.getHeight() - 1)) {
                throw new IOException("it has an image that is cut short");
            }
        }
    }

    /** The stored length, unless the stream is deflated. Checksums are ignored, as every viewer ignores them. */
    private long inflatedLength(COSStream stream, long most) throws IOException {
        PDStream described = new PDStream(stream);
        if (!described.getFilters().contains(COSName.FLATE_DECODE)) {
            return stream.getLength();
        }
        Inflater inflater = new Inflater(true);
        try (InputStream data = described.createInputStream(List.of(COSName.FLATE_DECODE.getName()))) {
            byte[] deflated = data.readAllBytes();
            if (deflated.length <= 2) {
                return 0;
            }
            inflater.setInput(deflated, 2, deflated.length - 2);
            byte[] scrap = new byte[1 << 16];
            while (inflater.inflate(scrap) > 0) {
                allowance.checkDeadline();
                if (inflater.getBytesWritten() > most) {
                    throw new PaddockException(
                            ErrorCode.TOO_LARGE,
                            "%s has a stream that unpacks to more than %s bytes.".formatted(subject, most),
                            "Send its pages as PNG or JPEG pictures.");
                }
            }
            if (!inflater.finished() && !endsWithFlush(deflated)) {
                throw new IOException("some of its data is cut short");
            }
            return inflater.getBytesWritten();
        } catch (DataFormatException damage) {
            throw new IOException("some of its data is damaged", damage);
        } finally {
            inflater.end();
        }
    }

    /** Some writers flush a stream and never finish it. */
    private static boolean endsWithFlush(byte[] deflated) {
        int tail = Math.min(deflated.length, 6);
        return new String(deflated, deflated.length - tail, tail, StandardCharsets.ISO_8859_1)
                .contains("\0\0\u00ff\u00ff");
    }
}
