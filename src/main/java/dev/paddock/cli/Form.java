package dev.paddock.cli;

import dev.paddock.inference.Printable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.input.ProxyInputStream;

/** A multipart body, streamed from the disk with one file open at a time. */
final class Form {
    private final String boundary = UUID.randomUUID().toString();
    private final List<Supplier<InputStream>> pieces = new ArrayList<>();
    private long length;

    /** The name is quoted as browsers quote it, and so is a backslash, which the server would read as an escape. */
    Form file(String name, Path content) {
        String quoted = name.replace("\"", "%22").replace("\\", "%5C");
        begin("name=\"file\"; filename=\"%s\"".formatted(Printable.line(quoted)), "application/octet-stream");
        if (!Files.isRegularFile(content) || !Files.isReadable(content)) {
            throw Outlets.unreadable(content);
        }
        length += content.toFile().length();
        pieces.add(() -> open(content));
        return text("\r\n");
    }

    Form json(String field, String json) {
        begin("name=\"%s\"".formatted(field), "application/json");
        return text(json + "\r\n");
    }

    String contentType() {
        return "multipart/form-data; boundary=" + boundary;
    }

    long length() {
        return length + end().length;
    }

    BodyPublisher body(Progress progress) {
        BodyPublisher[] all = Stream.concat(pieces.stream(), Stream.of(() -> new ByteArrayInputStream(end())))
                .map(piece -> BodyPublishers.ofInputStream(() -> counted(piece.get(), progress)))
                .toArray(BodyPublisher[]::new);
        return BodyPublishers.fromPublisher(BodyPublishers.concat(all), length());
    }

    private static InputStream counted(InputStream piece, Progress progress) {
        return new ProxyInputStream(piece) {
            @Override
            protected void afterRead(int count) {
                progress.advance(Math.max(0, count));
            }
        };
    }

    private void begin(String disposition, String type) {
        text("--%s\r\nContent-Disposition: form-data; %s\r\nContent-Type: %s\r\n\r\n"
                .formatted(boundary, disposition, type));
    }

    private Form text(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        length += bytes.length;
        pieces.add(() -> new ByteArrayInputStream(bytes));
        return this;
    }

    private byte[] end() {
        return "--%s--\r\n".formatted(boundary).getBytes(StandardCharsets.UTF_8);
    }

    private static InputStream open(Path file) {
        try {
            return Files.newInputStream(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
