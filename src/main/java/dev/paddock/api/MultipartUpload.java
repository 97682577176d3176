package dev.paddock.api;

import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import dev.paddock.inference.Upload;
import dev.paddock.repository.FileClaim;
import dev.paddock.repository.SettingsJson;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.apache.tomcat.util.http.fileupload.FileItemIterator;
import org.apache.tomcat.util.http.fileupload.FileItemStream;
import org.apache.tomcat.util.http.fileupload.FileUpload;
import org.apache.tomcat.util.http.fileupload.InvalidFileNameException;
import org.apache.tomcat.util.http.fileupload.servlet.ServletRequestContext;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;

/**
 * An upload's parts, streamed straight into the file store. The servlet API's own parts would be written to disk twice,
 * and would all arrive before the first could be refused.
 */
record MultipartUpload(HttpServletRequest request, ApiLimits limits) implements Upload {
    private static final int PART_HEADER_BYTES = 8 << 10;
    private static final int SETTINGS_BYTES = 1 << 20;
    private static final String HOW =
            "Send each file or archive as a part named 'file', and any settings as one named 'settings', as with"
                    + " curl -F file=@model.tar.";

    @Override
    public Settings receive(FileClaim files) {
        if (!StringUtils.startsWithIgnoreCase(request.getContentType(), MediaType.MULTIPART_FORM_DATA_VALUE)) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "An upload must be multipart/form-data, but its Content-Type is %s."
                            .formatted(Objects.requireNonNullElse(request.getContentType(), "missing")),
                    HOW);
        }
        try {
            return readParts(files);
        } catch (IOException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The multipart body is malformed or cut short: %s.".formatted(malformed.getMessage()),
                    HOW,
                    malformed);
        }
    }

    private Settings readParts(FileClaim files) throws IOException {
        Settings settings = null;
        int count = 0;
        RequestBody body = RequestBody.of(request, limits.uploadBytes(), "paddock.limits.upload-size");
        for (FileItemIterator parts = parts(request, body); parts.hasNext(); ) {
            FileItemStream part = parts.next();
            String field = part.getFieldName();
            if (field.equals("file")) {
                checkCount(++count);
                files.add(labelOf(part, count), part.openStream());
            } else if (!field.equals("settings")) {
                throw new PaddockException(ErrorCode.BAD_REQUEST, "The upload has a part '%s'.".formatted(field), HOW);
            } else if (settings == null) {
                settings = readSettings(part.openStream());
            } else {
                throw new PaddockException(ErrorCode.BAD_REQUEST, "The upload has two parts 'settings'.", HOW);
            }
        }
        if (count == 0) {
            throw new PaddockException(ErrorCode.BAD_REQUEST, "The upload has no part 'file'.", HOW);
        }
        return Objects.requireNonNullElse(settings, Settings.defaults());
    }

    static FileItemIterator parts(HttpServletRequest request, RequestBody body) throws IOException {
        FileUpload parser = new FileUpload() {
            /** Tomcat does not check that a nested multipart has one. */
            @Override
            public byte[] getBoundary(String contentType) {
                byte[] boundary = super.getBoundary(contentType);
                if (boundary == null) {
                    throw new PaddockException(
                            ErrorCode.BAD_REQUEST,
                            "The multipart body is malformed: its type '%s' has no boundary.".formatted(contentType),
                            HOW);
                }
                return boundary;
            }
        };
        parser.setHeaderEncoding(StandardCharsets.UTF_8.name());
        parser.setPartHeaderSizeMax(PART_HEADER_BYTES);
        return parser.getItemIterator(new ServletRequestContext(request) {
            @Override
            public InputStream getInputStream() {
                return body;
            }
        });
    }

    private void checkCount(int count) {
        if (count > limits.uploadFiles()) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The upload has more than %s files.".formatted(limits.uploadFiles()),
                    "Send them as one archive, or raise paddock.limits.upload-files.");
        }
    }

    static String labelOf(FileItemStream part, int position) {
        String name;
        try {
            name = part.getName();
        } catch (InvalidFileNameException holdsNul) {
            name = holdsNul.getName();
        }
        return StringUtils.hasText(name) ? Printable.line(name) : "file " + position;
    }

    static Settings readSettings(InputStream part) throws IOException {
        byte[] json = part.readNBytes(SETTINGS_BYTES + 1);
        if (json.length > SETTINGS_BYTES) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The 'settings' are over %s bytes.".formatted(SETTINGS_BYTES),
                    "Send only JSON as settings.");
        }
        return SettingsJson.parse(json);
    }
}
