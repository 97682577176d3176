package dev.paddock.format;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** What a file holds, judged by its bytes alone. */
enum Content {
    PIR("a program"),
    PROGRAM_DESC("a program"),
    TENSORS("a parameter file"),
    PICKLE("a Python pickle"),
    ZIP("a zip archive"),
    TAR("a tar archive"),
    GZIP("a gzip file"),
    OTHER_ARCHIVE("an archive of a kind that Paddock does not unpack"),
    EMPTY("empty"),
    LFS_POINTER("a Git LFS pointer, not the file that it stands for"),
    WEB_PAGE("a web page, as a failed download leaves"),
    BROKEN_JSON("JSON that is damaged or cut short"),
    UNKNOWN("not in any of Paddle's formats");

    static final int HEAD_BYTES = 512;

    /** The first block, its length, and its first two fields: the index 0 and the parent. */
    private static final Pattern FIRST_BLOCK =
            Pattern.compile("\\x0a[\\x80-\\xff]{0,4}[\\x00-\\x7f]\\x08\\x00\\x10", Pattern.DOTALL);

    /** A byte-order mark, white space and an opening brace, in any of JSON's encodings. */
    private static final Pattern JSON_OBJECT = Pattern.compile("[\\xef\\xbb\\xbf\\xfe\\xff\\x00\\s]*\\{");

    /** RAR, 7z, bzip2, xz and Zstandard. */
    private static final Pattern OTHER_PACKING =
            Pattern.compile("Rar!|7z\\xbc\\xaf|BZh[1-9]1AY|\\xfd7zXZ|\\x28\\xb5\\x2f\\xfd");

    /** Finishes the sentence "The file is ...". */
    final String description;

    Content(String description) {
        this.description = description;
    }

    static Content of(Path file) throws IOException {
        byte[] head;
        try (InputStream in = Files.newInputStream(file)) {
            head = in.readNBytes(HEAD_BYTES);
        }
        Content content = ofHead(head);
        return content == BROKEN_JSON ? ofJson(file) : content;
    }

    /** All JSON counts as broken here, since only more than its head can tell. */
    static Content ofHead(byte[] head) {
        String text = new String(head, StandardCharsets.ISO_8859_1);
        String lowerCase = text.strip().toLowerCase(Locale.ROOT);
        if (head.length == 0) {
            return EMPTY;
        } else if (TensorRecords.startsWithRecord(head)) {
            return TENSORS;
        } else if (FIRST_BLOCK.matcher(text).lookingAt()) {
            return PROGRAM_DESC;
        } else if (GzipCompressorInputStream.matches(head, head.length)) {
            return GZIP;
        } else if (ZipArchiveInputStream.matches(head, head.length)) {
            return ZIP;
        } else if (TarArchiveInputStream.matches(head, head.length)) {
            return TAR;
        } else if (head.length > 2 && head[0] == (byte) 0x80 && head[1] >= 2 && head[1] <= 5) {
            return PICKLE;
        } else if (JSON_OBJECT.matcher(text).lookingAt()) {
            return BROKEN_JSON;
        } else if (OTHER_PACKING.matcher(text).lookingAt()) {
            return OTHER_ARCHIVE;
        } else if (text.startsWith("version https://git-lfs")) {
            return LFS_POINTER;
        }
        return lowerCase.startsWith("<!doctype html") || lowerCase.startsWith("<html") ? WEB_PAGE : UNKNOWN;
    }

    private static Content ofJson(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file);
                JsonParser json = PirJson.MAPPER.createParser(in)) {
            json.nextToken();
            while (json.nextToken() == JsonToken.PROPERTY_NAME) {
                if (json.currentName().equals("base_code")) {
                    return PIR;
                }
                json.nextToken();
                json.skipChildren();
            }
            return UNKNOWN;
        } catch (JacksonException e) {
            return BROKEN_JSON;
        }
    }

    boolean isProgram() {
        return this == PIR || this == PROGRAM_DESC;
    }

    boolean isArchive() {
        return this == ZIP || this == TAR || this == GZIP;
    }

    /** What to do about a file that holds this in place of a part of a model. */
    String remedy() {
        if (this == LFS_POINTER) {
            return "Fetch the real file with 'git lfs pull', or download it from the model's page.";
        }
        return this == OTHER_ARCHIVE ? "Unpack it, or pack it as zip or tar.gz." : Refusals.FETCH_AGAIN;
    }
}
