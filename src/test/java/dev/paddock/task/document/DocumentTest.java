package dev.paddock.task.document;

import static dev.paddock.task.document.Pdfs.deflate;
import static dev.paddock.task.document.Pdfs.latin;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.AccessPermission;
import org.apache.pdfbox.pdmodel.encryption.StandardProtectionPolicy;
import org.apache.pdfbox.pdmodel.graphics.image.CCITTFactory;
import org.junit.jupiter.api.Test;

class DocumentTest {
    private static final Document.Limits LIMITS = new Document.Limits(100_000, 3);
    private static final String GREY = "/ColorSpace/DeviceGray/BitsPerComponent 8";
    private static final String HELVETICA = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>";
    private static final String UNKNOWN_FONT = """
            /Font<</F<</Type/Font/Subtype/Type0/BaseFont/Nowhere/Encoding/Identity-H/DescendantFonts[<</Type/Font
            /Subtype/CIDFontType2/BaseFont/Nowhere/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>
            /FontDescriptor<</Type/FontDescriptor/FontName/Nowhere/Flags 4>>>>]>>>>""";

    @Test
    void thePagesOfAPdfAndOfATiffComeInOrder() throws IOException {
        Picture first = noise(40, 20);
        Picture second = noise(16, 30);
        for (byte[] file : List.of(new Pdfs().scan(first).scan(second).bytes(), Pdfs.tiff(first, second))) {
            assertThat(read(file)).extracting(Picture::rgb).containsExactly(first.rgb(), second.rgb());
        }
    }

    @Test
    void aScanInJbig2Reads() throws IOException {
        BufferedImage scan = new BufferedImage(64, 32, BufferedImage.TYPE_BYTE_BINARY);
        new Random(1).ints(900, 0, 64 * 32).forEach(pixel -> scan.setRGB(pixel % 64, pixel / 64, -1));
        byte[] file = new Pdfs()
                .scan(64, 32, "/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/JBIG2Decode", jbig2(scan))
                .bytes();
        assertThat(read(file).get(0).rgb()).isEqualTo(Picture.of(scan).rgb());
    }

    @Test
    void textIsDrawnAndABlankPageIsWhite() {
        List<Picture> pages = read(new Pdfs()
                .page(50, 30, HELVETICA, "BT /F 20 Tf 5 5 Td (Hi\\n ) Tj ET")
                .page("/MediaBox[0 0 50.2 30]/Rotate 90")
                .bytes());
        assertThat(pages.get(0).rgb()).contains(0, -1);
        assertThat(pages.get(1).rgb()).containsOnly(-1);
        assertThat(List.of(pages.get(1).width(), pages.get(1).height())).containsExactly(60, 101);
    }

    @Test
    void hiddenTextNeedsNoFont() {
        assertThat(read(new Pdfs()
                        .page(50, 30, UNKNOWN_FONT, "BT 3 Tr /F 20 Tf <0123> Tj ET")
                        .bytes()))
                .hasSize(1);
    }

    @Test
    void aFontThatCannotBeDrawnIsAnError() {
        refused(new Pdfs().page(50, 30, UNKNOWN_FONT, "BT /F 20 Tf <0023> Tj ET"), "Page 1", "Nowhere is not embedded");
        refused(new Pdfs().page(50, 30, HELVETICA, "BT /Other 20 Tf (Hi) Tj ET"), "font that is missing");
    }

    @Test
    void anImageThatCannotBeDrawnIsAnError() {
        byte[] samples = Arrays.copyOf(noise(40, 40).rgb(), 1600);
        byte[] jpeg = Encoder.jpeg(noise(40, 40));
        refused(new Pdfs().scan(noise(8, 8)).brokenPage(), "Page 2", "Lost");
        refused(new Pdfs().scan(40, 40, GREY + "/Filter/JPXDecode", samples), "JPEG 2000");
        refused(new Pdfs().scan(40, 40, GREY + "/Filter/JBIG2Decode", samples), "Page 1");
        refused(new Pdfs().scan(40, 40, GREY + "/Filter/NoSuchDecode", samples), "Page 1");
        refused(new Pdfs().scan(40, 40, GREY, Arrays.copyOf(samples, 800)), "cut short");
        refused(
                new Pdfs().scan(40, 40, GREY + "/Filter/FlateDecode", Arrays.copyOf(deflate(samples), 800)),
                "cut short");
        refused(
                new Pdfs().scan(40, 40, GREY + "/Filter/DCTDecode", Arrays.copyOf(jpeg, jpeg.length - 300)),
                "cut short");
    }

    @Test
    void lostInstructionsAreAnError() {
        refused(new Pdfs().page("/MediaBox[0 0 9 9]/Contents 99 0 R"), "missing");
        Pdfs damaged = new Pdfs();
        damaged.page("/MediaBox[0 0 9 9]/Contents " + damaged.stream("/Filter/FlateDecode", latin("xx\u00ffbroken")));
        refused(damaged, "damaged");
        Pdfs endless = new Pdfs();
        String form = endless.stream("/Subtype/Form/BBox[0 0 9 9]", latin("/Self Do"));
        refused(endless.page(9, 9, "/XObject<</Self %s>>".formatted(form), "/Self Do"), "without end");
    }

    @Test
    void aFileThatIsCutShortIsWholeOrAnError() {
        Picture page = noise(12, 12);
        byte[] file = new Pdfs().scan(page).scan(page).bytes();
        for (int length = 8; length < file.length; length += 23) {
            try {
                assertThat(read(Arrays.copyOf(file, length)))
                        .as("cut at %s", length)
                        .extracting(Picture::rgb)
                        .containsExactly(page.rgb(), page.rgb());
            } catch (PaddockException refusal) {
                assertThat(refusal.code()).isEqualTo(ErrorCode.BAD_PICTURE);
            }
        }
    }

    @Test
    void aPasswordIsNamed() throws IOException {
        ByteArrayOutputStream locked = new ByteArrayOutputStream();
        try (PDDocument document = Loader.loadPDF(new Pdfs().scan(noise(8, 8)).bytes())) {
            document.protect(new StandardProtectionPolicy("owner", "reader", new AccessPermission()));
            document.save(locked);
        }
        assertThatThrownBy(() -> read(locked.toByteArray())).hasMessageContaining("password");
    }

    @Test
    void theLimitsHoldBeforeAnyPixelIsDecoded() throws IOException {
        Picture dot = noise(2, 2);
        Pdfs hugeImage = new Pdfs();
        String image = hugeImage.stream("/Subtype/Image/Width 40000/Height 40000" + GREY, new byte[1]);
        hugeImage.page(9, 9, "/XObject<</Scan %s>>".formatted(image), "/Scan Do");
        Map.of(
                        "4 pages",
                                new Pdfs()
                                        .scan(dot)
                                        .scan(dot)
                                        .scan(dot)
                                        .scan(dot)
                                        .bytes(),
                        "limit of 3", Pdfs.tiff(dot, dot, dot, dot),
                        "14400 by 14400",
                                new Pdfs().page(14_400, 14_400, "", "").bytes(),
                        "40000 by 40000", hugeImage.bytes())
                .forEach((words, file) -> assertThatThrownBy(() -> read(file))
                        .hasFieldOrPropertyWithValue("code", ErrorCode.TOO_LARGE)
                        .hasMessageContaining(words));
    }

    @Test
    void aPosterIsDrawnWithinThePixelLimit() {
        assertThat(read(new Pdfs().page(200, 200, "", "").bytes()).get(0).width())
                .isEqualTo(300);
    }

    private static void refused(Pdfs pdf, String... words) {
        assertThatThrownBy(() -> read(pdf.bytes()))
                .hasFieldOrPropertyWithValue("code", ErrorCode.BAD_PICTURE)
                .hasMessageContainingAll(words);
    }

    private static List<Picture> read(byte[] file) {
        try (Document document = Document.open("test", file, LIMITS)) {
            return IntStream.range(0, document.pages())
                    .mapToObj(index ->
                            document.page(index, bytes -> assertThat(bytes).isLessThan(10_000_000)))
                    .toList();
        }
    }

    private static Picture noise(int width, int height) {
        Picture picture = Picture.black(width, height);
        new Random(width).nextBytes(picture.rgb());
        return picture;
    }

    /** A page segment, and a generic region in the fax coding that JBIG2 also allows. */
    private static byte[] jbig2(BufferedImage scan) throws IOException {
        byte[] fax;
        try (PDDocument document = new PDDocument();
                InputStream coded = CCITTFactory.createFromImage(document, scan)
                        .getCOSObject()
                        .createRawInputStream()) {
            fax = coded.readAllBytes();
        }
        ByteBuffer segments = ByteBuffer.allocate(59 + fax.length);
        segments.putInt(0).put(new byte[] {48, 0, 1}).putInt(19);
        segments.putInt(scan.getWidth()).putInt(scan.getHeight()).put(new byte[11]);
        segments.putInt(1).put(new byte[] {38, 0, 1}).putInt(18 + fax.length);
        segments.putInt(scan.getWidth())
                .putInt(scan.getHeight())
                .put(new byte[9])
                .put((byte) 1);
        return segments.put(fax).array();
    }
}
