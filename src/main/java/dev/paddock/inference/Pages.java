package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.task.document.Document;
import dev.paddock.task.picture.Encoder;
import dev.paddock.task.picture.Picture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The pages of a request's files, of which only one is ever decoded. */
public final class Pages {
    private final Session session;
    private final Document.Limits limits;

    /** A decoded page, and its place in the request. */
    public record Page(int file, int index, Picture picture) {
        /** The start of its result, for an answer whose coordinates refer to {@code shown}. */
        public Map<String, Object> fields(Picture shown) {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put("file_index", file);
            fields.put("page_index", index);
            fields.put("width", shown.width());
            fields.put("height", shown.height());
            return fields;
        }
    }

    public Pages(Session session, Document.Limits limits) {
        this.session = session;
        this.limits = limits;
    }

    /** Answers each page. {@code copies} is how many pictures of its size are held at once, itself included. */
    public <R> List<R> map(List<SentFile> files, int copies, Function<Page, R> answer) {
        Charge pixels = new Charge(session);
        List<R> results = new ArrayList<>();
        for (int file = 0; file < files.size(); file++) {
            try (Document document =
                    Document.open(files.get(file).name(), files.get(file).bytes(), limits)) {
                int pages = document.pages();
                requireRoom(results.size() + pages + files.size() - file - 1);
                for (int index = 0; index < pages; index++) {
                    Picture picture = document.page(index, pixels);
                    pixels.reserve((long) copies * picture.rgb().length);
                    results.add(answer.apply(new Page(file, index, picture)));
                }
            }
        }
        pixels.reserve(0);
        return results;
    }

    /** As a JPEG, which stays charged to the session. */
    public byte[] encode(Picture picture) {
        byte[] jpeg = Encoder.jpeg(picture);
        session.memory().grow(jpeg.length);
        return jpeg;
    }

    private void requireRoom(int pages) {
        if (pages > limits.pages()) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The request has more than %s pictures and pages.".formatted(limits.pages()),
                    "Send them in several requests, or raise paddock.predict.max-pages.");
        }
    }
}
