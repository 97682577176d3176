package dev.paddock.task.document;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.picture.Picture;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import javax.imageio.ImageIO;
import javax.imageio.spi.IIORegistry;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.jbig2.JBIG2ImageReaderSpi;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.rendering.PDFRenderer;
import org.apache.pdfbox.rendering.PageDrawer;
import org.apache.pdfbox.rendering.PageDrawerParameters;

/** A PDF, whose pages are drawn at 144 dpi, as PaddleX draws them. */
final class Pdf implements Document {
    private static final double PIXELS_PER_POINT = 2;
    /** The canvas, and the picture that is copied from it. */
    private static final int BYTES_PER_PIXEL = 7;

    private static final int LONGEST_TAIL = 1 << 16;

    static {
        // ImageIO does not find plug-ins inside an executable jar, and would copy each image to a temporary file.
        IIORegistry.getDefaultInstance().registerServiceProvider(new JBIG2ImageReaderSpi());
        ImageIO.setUseCache(false);
    }

    private final String name;
    private final PDDocument document;
    private final long mostPixels;

    private Pdf(String name, PDDocument document, long mostPixels) {
        this.name = name;
        this.document = document;
        this.mostPixels = mostPixels;
    }

    static Pdf open(String name, byte[] bytes, Limits limits) {
        return guarded("The PDF '%s' cannot be read".formatted(name), () -> {
            requireEnd(bytes);
            return new Pdf(name, Loader.loadPDF(bytes), limits.pixels());
        });
    }

    /** PDFBox would rebuild a file that is cut short from the pages that are left. */
    private static void requireEnd(byte[] bytes) throws IOException {
        int length = Math.min(bytes.length, LONGEST_TAIL);
        String tail = new String(bytes, bytes.length - length, length, StandardCharsets.ISO_8859_1);
        if (Math.max(tail.lastIndexOf("startxref"), tail.lastIndexOf("%%EOF")) <= tail.lastIndexOf(" obj")) {
            throw new IOException("it is cut short");
        }
    }

    @Override
    public int pages() {
        return guarded("The PDF '%s' cannot be read".formatted(name), () -> {
            int found = 0;
            for (PDPage page : document.getPages()) {
                // PDFBox puts a page with nothing but its type in the place of a lost one.
                found += page.getCOSObject().size() > 1 ? 1 : 0;
            }
            if (found == 0 || found != document.getNumberOfPages()) {
                throw new IOException("it claims %s pages, and has %s".formatted(document.getNumberOfPages(), found));
            }
            return found;
        });
    }

    @Override
    public Picture page(int index, Allowance allowance) {
        String subject = "Page %s of '%s'".formatted(index + 1, name);
        return guarded(subject + " cannot be drawn", () -> {
            PDPage page = document.getPage(index);
            PDRectangle box = page.getCropBox();
            boolean sideways = page.getRotation() % 180 != 0;
            double across = sideways ? box.getHeight() : box.getWidth();
            double down = sideways ? box.getWidth() : box.getHeight();
            double scale = scaleFor(subject, across, down);
            int width = (int) Math.ceil(across * scale);
            int height = (int) Math.ceil(down * scale);
            long held = (long) BYTES_PER_PIXEL * width * height;
            allowance.reserve(held);
            PdfStreams streams = new PdfStreams(subject, mostPixels, allowance, held);
            streams.checkContents(page.getCOSObject().getItem(COSName.CONTENTS));
            BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
            draw(index, image, (float) scale, streams, allowance);
            return Picture.of(image);
        });
    }

    /** A poster gets fewer pixels, down to one for each point. */
    private double scaleFor(String subject, double across, double down) throws IOException {
        if (!(across > 0 && down > 0)) {
            throw new IOException("it has no area");
        }
        for (double scale = PIXELS_PER_POINT; scale >= 1; scale -= 0.25) {
            if (Math.ceil(across * scale) * Math.ceil(down * scale) <= mostPixels) {
                return scale;
            }
        }
        throw new PaddockException(
                ErrorCode.TOO_LARGE,
                "%s is %s by %s points, which even at 72 dpi is more than the limit of %s pixels."
                        .formatted(subject, (long) across, (long) down, mostPixels),
                "Scale it down, or raise paddock.predict.max-pixels.");
    }

    private void draw(int index, BufferedImage image, float scale, PdfStreams streams, Allowance allowance)
            throws IOException {
        PDFRenderer renderer = new PDFRenderer(document) {
            @Override
            protected PageDrawer createPageDrawer(PageDrawerParameters parameters) throws IOException {
                return new StrictDrawer(parameters, streams, allowance);
            }
        };
        Graphics2D graphics = image.createGraphics();
        try {
            graphics.setBackground(Color.WHITE);
            graphics.clearRect(0, 0, image.getWidth(), image.getHeight());
            renderer.renderPageToGraphics(index, graphics, scale);
        } finally {
            graphics.dispose();
        }
    }

    @Override
    public void close() {
        try {
            document.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** PDFBox meets damage with every kind of exception. */
    private static <T> T guarded(String failure, Callable<T> reading) {
        try {
            return reading.call();
        } catch (PaddockException coded) {
            throw coded;
        } catch (InvalidPasswordException locked) {
            throw new PaddockException(
                    ErrorCode.BAD_PICTURE, failure + ": it needs a password.", "Send a copy without one.", locked);
        } catch (Exception | StackOverflowError damage) {
            String why = damage instanceof IOException && damage.getMessage() != null
                    ? damage.getMessage().replaceAll("\\.+$", "")
                    : "it is damaged";
            throw new PaddockException(
                    ErrorCode.BAD_PICTURE,
                    "%s: %s.".formatted(failure, why.substring(0, Math.min(why.length(), 300))),
                    "Send the whole file with its fonts embedded, or send its pages as PNG or JPEG pictures.",
                    damage);
        } catch (OutOfMemoryError exhausted) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    failure + ": there is not enough memory.",
                    "Send its pages as PNG or JPEG pictures.",
                    exhausted);
        }
    }
}
