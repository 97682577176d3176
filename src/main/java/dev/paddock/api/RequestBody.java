package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Reservation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** A request's body, refused once it is known to pass a limit: at once if it states its length. */
final class RequestBody extends InputStream {
    private final InputStream in;
    private final long statedLength;
    private final long limit;
    private final String limitSetting;
    private @Nullable Reservation memory;
    private @Nullable Duration mostTime;
    private long start;
    private long position;
    private long held;
    private RequestBody sent = this;

    /** A negative {@code statedLength} means that the body comes in chunks. */
    RequestBody(InputStream in, long statedLength, long limit, String limitSetting) {
        this.in = in;
        this.statedLength = statedLength;
        this.limit = limit;
        this.limitSetting = limitSetting;
        requireRoomFor(statedLength);
    }

    /** A compressed body is read as it was before, and the limit holds both for that and for what is sent. */
    static RequestBody of(HttpServletRequest request, long limit, String limitSetting) throws IOException {
        Optional<Compression> compression = Compression.ofBody(request.getHeader(HttpHeaders.CONTENT_ENCODING));
        RequestBody sent =
                new RequestBody(request.getInputStream(), request.getContentLengthLong(), limit, limitSetting);
        if (compression.isEmpty()) {
            return sent;
        }
        RequestBody inflated = new RequestBody(compression.get().reading(sent), -1, limit, limitSetting);
        inflated.sent = sent;
        return inflated;
    }

    /** A body that will be held in memory, which a slow client must not keep from others for long. */
    static RequestBody inMemory(HttpServletRequest request, ApiLimits limits) throws IOException {
        RequestBody body = of(request, limits.requestBytes(), "paddock.limits.request-size");
        // The clock is on the bytes as sent, since an inflater may read any number of them for one that it gives.
        body.sent.mostTime = limits.bodyTime();
        body.sent.start = System.nanoTime();
        return body;
    }

    /** Reserves the stated length now, and after that whatever more arrives or is {@linkplain #willHold held}. */
    RequestBody chargedTo(Reservation reservation) {
        memory = reservation;
        reservation.ensure(statedLength);
        return this;
    }

    /** To be called before that much is allocated for what the body holds. */
    void willHold(long bytes) {
        held += bytes;
        if (memory != null) {
            memory.ensure(held);
        }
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
        if (mostTime != null && count > 0 && System.nanoTime() - start > mostTime.toNanos()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The request's body did not arrive within %s ms.".formatted(mostTime.toMillis()),
                    "Send less at a time, or raise paddock.limits.body-timeout.");
        }
        if (memory != null && statedLength < 0) {
            memory.ensure(position);
        }
    }
}
