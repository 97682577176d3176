package dev.paddock.task.ocr;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the scripts in {@code src/test/ocr} recorded from PaddleX. */
public final class Recorded {
    private Recorded() {}

    public static byte[] bytes(String name) {
        try (InputStream file = Recorded.class.getResourceAsStream("/ocr/" + name)) {
            return file.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static List<JsonNode> cases(String name) {
        return JsonMapper.shared().readTree(bytes(name)).valueStream().toList();
    }

    static Quad quad(JsonNode corners) {
        return Quad.of(corners.valueStream()
                .map(corner -> new Point(corner.get(0).intValue(), corner.get(1).intValue()))
                .toList());
    }
}
