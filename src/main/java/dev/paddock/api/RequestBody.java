package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.OptionalLong;
import org.springframework.http.HttpHeaders;

/** A request's body, refused once it is known to pass a limit: at once if it states its length. */
final class RequestBody extends InputStream {
    private final InputStream in;
    private final long statedLength;
    private final long limit;
    private final String limitSetting;
    private long position;

    /** A negative {@code statedLength} means that the body comes in chunks. */
    RequestBody(InputStream in, long statedLength, long limit, String limitSetting) {
        this.in = in;
        this.statedLength = statedLength;
        this.limit = limit;
        this.limitSetting = limitSetting;
        requireRoomFor(statedLength);
    }

    static RequestBody of(HttpServletRequest request, long limit, String limitSetting) throws IOException {
        String encoding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
        if (encoding != null && !encoding.isBlank() && !encoding.equalsIgnoreCase("identity")) {
            throw new PaddockException(
                    ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                    "A body with Content-Encoding '%s' cannot be read.".formatted(encoding),
                    "Send it uncompressed.");
        }
        return new RequestBody(request.getInputStream(), request.getContentLengthLong(), limit, limitSetting);
    }

    /** How many bytes are still to come, if the request has said. */
    OptionalLong remaining() {
        return statedLength < 0 ? OptionalLong.empty() : OptionalLong.of(statedLength - position);
    }

    /** Its stated length, or what has come so far. */
    long knownLength() {
        return Math.max(statedLength, position);
    }

    void requireRoomFor(long bytes) {
        if (bytes > limit - position) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "The request is larger than the limit of %s bytes.".formatted(limit),
                    "Send less, or raise %s.".formatted(limitSetting));
        }
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        advance(next < 0 ? 0 : 1);
        return next;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        advance(Math.max(count, 0));
        return count;
    }

    private void advance(int count) {
        requireRoomFor(count);
        position += count;
    }
}
