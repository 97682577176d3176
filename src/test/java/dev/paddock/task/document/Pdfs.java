package dev.paddock.task.document;

import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriter;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Writes small PDFs object by object, so that a test can also write wrong ones. */
public final class Pdfs {
    private final List<byte[]> objects = new ArrayList<>(List.of(latin("<</Type/Catalog/Pages 2 0 R>>"), new byte[0]));
    private final List<String> pages = new ArrayList<>();

    /** Returns a reference to the object. */
    String add(String object) {
        return add(latin(object));
    }

    private String add(byte[] object) {
        objects.add(object);
        return objects.size() + " 0 R";
    }

    String stream(String entries, byte[] data) {
        String content = new String(data, StandardCharsets.ISO_8859_1);
        return add("<<%s/Length %s>>\nstream\n%s\nendstream".formatted(entries, data.length, content));
    }

    Pdfs page(String entries) {
        pages.add(add("<</Type/Page/Parent 2 0 R%s>>".formatted(entries)));
        return this;
    }

    Pdfs page(double width, double height, String resources, String instructions) {
        return page("/MediaBox[0 0 %s %s]/Resources<<%s>>/Contents %s"
                .formatted(width, height, resources, stream("", latin(instructions))));
    }

    /** A page that an image fills, pixel for pixel. */
    Pdfs scan(int width, int height, String entries, byte[] data) {
        String image = stream("/Subtype/Image/Width %s/Height %s%s".formatted(width, height, entries), data);
        String drawing = "%s 0 0 %s 0 0 cm /Scan Do".formatted(width / 2.0, height / 2.0);
        return page(width / 2.0, height / 2.0, "/XObject<</Scan %s>>".formatted(image), drawing);
    }

    public Pdfs scan(Picture picture) {
        String entries = "/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/FlateDecode";
        return scan(picture.width(), picture.height(), entries, deflate(picture.rgb()));
    }

    /** A page that refers to an image which is not there. */
    public Pdfs brokenPage() {
        return page(50, 50, "", "/Lost Do");
    }

    public byte[] bytes() {
        objects.set(1, latin("<</Type/Pages/Count %s/Kids[%s]>>".formatted(pages.size(), String.join(" ", pages))));
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.writeBytes(latin("%PDF-1.7\n"));
        StringBuilder table = new StringBuilder("xref\n0 %s\n0000000000 65535 f \n".formatted(objects.size() + 1));
        for (int index = 0; index < objects.size(); index++) {
            table.append("%010d 00000 n \n".formatted(file.size()));
            file.writeBytes(latin(index + 1 + " 0 obj\n"));
            file.writeBytes(objects.get(index));
            file.writeBytes(latin("\nendobj\n"));
        }
        table.append(
                "trailer\n<</Root 1 0 R/Size %s>>\nstartxref\n%s\n%%%%EOF".formatted(objects.size() + 1, file.size()));
        file.writeBytes(latin(table.toString()));
        return file.toByteArray();
    }

    static byte[] latin(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    static byte[] deflate(byte[] data) {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(deflated)) {
            out.write(data);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return deflated.toByteArray();
    }

    /** The same pages in the other format that has several. */
    public static byte[] tiff(Picture... pages) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageWriter writer = ImageIO.getImageWritersByFormatName("tiff").next();
        try (var out = new MemoryCacheImageOutputStream(file)) {
            writer.setOutput(out);
            writer.prepareWriteSequence(null);
            for (Picture page : pages) {
                BufferedImage image = ImageIO.read(new ByteArrayInputStream(Encoder.png(page)));
                writer.writeToSequence(new IIOImage(image, null, null), null);
            }
            writer.endWriteSequence();
        }
        return file.toByteArray();
    }
}
