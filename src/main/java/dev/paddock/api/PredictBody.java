package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Predictions;
import dev.paddock.inference.SentFile;
import dev.paddock.repository.JsonFaults;
import dev.paddock.scheduler.Reservation;
import dev.paddock.task.TextTask.Text;
import dev.paddock.tensor.Tensor;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.tomcat.util.http.fileupload.FileItemIterator;
import org.apache.tomcat.util.http.fileupload.FileItemStream;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The body of a {@code predict} request: parts named {@code file}, one file, or JSON with texts. */
record PredictBody(HttpServletRequest request, ApiLimits limits) implements Predictions.Body {
    private static final int FIRST_BYTES = 64 << 10;
    private static final int MOST_TEXTS = 4096;
    private static final String HOW_FILES =
            "Send each picture as a part named 'file' (curl -F file=@a.jpg), or one as the body (curl --data-binary"
                    + " @a.jpg). Options go in the query.";
    private static final String HOW_TEXTS = "Send UTF-8 JSON such as {\"texts\": [\"one text\", [\"a\", \"pair\"]]}.";

    @Override
    public List<SentFile> files(Reservation memory) throws IOException {
        if (!isMultipart()) {
            return List.of(new SentFile("body", readAll(body(), memory)));
        }
        List<SentFile> files = new ArrayList<>();
        try {
            for (FileItemIterator parts = MultipartUpload.parts(request, body()); parts.hasNext(); ) {
                FileItemStream part = parts.next();
                if (!part.getFieldName().equals("file")) {
                    throw bad("The request has a part '%s'.".formatted(part.getFieldName()), HOW_FILES);
                }
                if (files.size() == limits.uploadFiles()) {
                    throw new PaddockException(
                            ErrorCode.TOO_LARGE,
                            "The request has more than %s files.".formatted(files.size()),
                            "Send them in several requests.");
                }
                String name = MultipartUpload.labelOf(part, files.size() + 1);
                files.add(new SentFile(name, readAll(part.openStream(), memory)));
            }
        } catch (IOException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The multipart body is malformed or cut short: %s.".formatted(malformed.getMessage()),
                    HOW_FILES,
                    malformed);
        }
        if (files.isEmpty()) {
            throw bad("The request has no part 'file'.", HOW_FILES);
        }
        return files;
    }

    @Override
    public List<Text> texts(Reservation memory) throws IOException {
        if (isMultipart()) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE, "This model takes texts, not files.", HOW_TEXTS);
        }
        byte[] bytes = readAll(body(), memory);
        // The texts as Java holds them, and the parser's and the tokenizer's copies of one.
        memory.grow(6L * bytes.length);
        try (JsonParser json = Json.MAPPER.createParser(bytes)) {
            if (json.nextToken() != JsonToken.START_OBJECT
                    || !"texts".equals(json.nextName())
                    || json.nextToken() != JsonToken.START_ARRAY) {
                throw bad("The body is not an object whose one key is the list 'texts'.", HOW_TEXTS);
            }
            List<Text> texts = readTexts(json);
            if (json.nextToken() != JsonToken.END_OBJECT || json.nextToken() != null) {
                throw bad("The body has more than 'texts'.", HOW_TEXTS + " Options go in the query.");
            }
            return texts;
        } catch (JacksonException malformed) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The body is not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                    HOW_TEXTS,
                    malformed);
        }
    }

    private static List<Text> readTexts(JsonParser json) {
        List<Text> texts = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            if (texts.size() == MOST_TEXTS) {
                throw new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "The request has more than %s texts.".formatted(MOST_TEXTS),
                        "Send them in several requests.");
            }
            if (json.currentToken() == JsonToken.VALUE_STRING) {
                texts.add(new Text(json.getString(), null));
                continue;
            }
            String first = json.currentToken() == JsonToken.START_ARRAY ? json.nextStringValue() : null;
            String second = first == null ? null : json.nextStringValue();
            if (first == null || second == null || json.nextToken() != JsonToken.END_ARRAY) {
                throw bad("texts[%s] is neither a string nor a pair of strings.".formatted(texts.size()), HOW_TEXTS);
            }
            texts.add(new Text(first, second));
        }
        if (texts.isEmpty()) {
            throw bad("The list 'texts' is empty.", HOW_TEXTS);
        }
        return texts;
    }

    private boolean isMultipart() {
        return StringUtils.startsWithIgnoreCase(request.getContentType(), MediaType.MULTIPART_FORM_DATA_VALUE);
    }

    private RequestBody body() throws IOException {
        return RequestBody.inMemory(request, limits);
    }

    /** Memory is charged as the bytes come, so a client cannot hold it by stating a length that it never sends. */
    static byte[] readAll(InputStream in, Reservation memory) throws IOException {
        byte[] bytes = new byte[0];
        int length = 0;
        while (length == bytes.length) {
            bytes = resized(bytes, (int) Math.min(Math.max(FIRST_BYTES, 2L * length), Tensor.MAX_SIZE), memory);
            length += in.readNBytes(bytes, length, bytes.length - length);
        }
        return resized(bytes, length, memory);
    }

    private static byte[] resized(byte[] bytes, int length, Reservation memory) {
        memory.grow(length);
        byte[] copy = Arrays.copyOf(bytes, length);
        memory.shrink(bytes.length);
        return copy;
    }

    private static PaddockException bad(String detail, String remedy) {
        return new PaddockException(ErrorCode.BAD_REQUEST, detail, remedy);
    }
}
