package dev.paddock.task.picture;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a file holds, judged by its first bytes. Names and declared types are too often wrong. */
public enum Format {
    JPEG("a JPEG", "\\xff\\xd8\\xff"),
    PNG("a PNG", "\\x89PNG\\r\\n\\x1a\\n"),
    WEBP("a WebP picture", "RIFF....WEBP"),
    BMP("a BMP", "BM.{12}[\\x0c\\x10\\x28\\x34\\x38\\x40\\x6c\\x7c]\\x00\\x00\\x00"),
    TIFF("a TIFF", "II[*+]\\x00|MM\\x00[*+]"),
    GIF("a GIF", "GIF8[79]a"),
    AVIF("an AVIF picture", "....ftyp(?:avi[fs]|mif1.{4,20}avif)"),
    HEIC("a HEIC picture", "....ftyp(?:hei[cxms]|hev[cx]|m[is]f1)"),
    VIDEO("a video", "....ftyp|RIFF....AVI |\\x1a\\x45\\xdf\\xa3"),
    JPEG_2000("a JPEG 2000 picture", "....jP  |\\xff\\x4f\\xff\\x51"),
    JPEG_XL("a JPEG XL picture", "....JXL |\\xff\\x0a"),
    PHOTOSHOP("a Photoshop file", "8BPS"),
    NETPBM("a Netpbm picture", "P[1-7]\\s"),
    DICOM("a DICOM file", ".{128}DICM"),
    ZIP("a zip archive or an Office document", "PK\\x03\\x04"),
    PDF("a PDF", ".{0,1000}?%PDF-"),
    SVG("an SVG drawing", ".{0,500}?<svg"),
    WEB_PAGE("a web page", "(?i)\\s*<(?:!doctype html|html)"),
    LFS_POINTER("a Git LFS pointer, not the file that it stands for", "version https://git-lfs"),
    BASE64("a picture in base64, not the picture's own bytes", "data:image/|/9j/|iVBORw0KGgo"),
    JSON("JSON", "\\s*\\{\\s*\""),
    EMPTY("empty", "\\z"),
    UNKNOWN("not a picture in any format that Paddock knows", "");

    /** Finishes the sentence "The file is ...". */
    final String description;

    private final String signature;

    Format(String description, String signature) {
        this.description = description;
        this.signature = signature;
    }

    private static final List<Pattern> SIGNATURES = Stream.of(values())
            .map(format -> Pattern.compile(format.signature, Pattern.DOTALL))
            .toList();

    public static Format of(byte[] file) {
        String head = new String(file, 0, Math.min(file.length, 1024), StandardCharsets.ISO_8859_1);
        int first = 0;
        while (!SIGNATURES.get(first).matcher(head).lookingAt()) {
            first++;
        }
        return values()[first];
    }
}
