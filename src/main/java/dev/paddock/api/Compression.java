package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The content codings of HTTP bodies. {@code deflate} is zlib's format. */
enum Compression {
    GZIP,
    DEFLATE;

    private static final int BUFFER_BYTES = 1 << 14;
    private static final Pattern OFFER =
            Pattern.compile("\\s*([\\w*-]+)\\s*(?:;\\s*q=([01](?:\\.\\d{0,3})?)\\s*)?", Pattern.CASE_INSENSITIVE);

    static Optional<Compression> ofBody(@Nullable String contentEncoding) {
        if (contentEncoding == null || contentEncoding.isBlank() || contentEncoding.equalsIgnoreCase("identity")) {
            return Optional.empty();
        }
        return Optional.of(named(contentEncoding)
                .orElseThrow(() -> new PaddockException(
                        ErrorCode.UNSUPPORTED_MEDIA_TYPE,
                        "A body with Content-Encoding '%s' cannot be read.".formatted(contentEncoding),
                        "Send it uncompressed, or use gzip or deflate.")));
    }

    /**
     * The coding that a client prefers to all others. HTTP libraries list several unasked, and compressing a tensor
     * for those would take far longer than sending it.
     */
    static Optional<Compression> ofReply(@Nullable String acceptEncoding) {
        if (acceptEncoding == null) {
            return Optional.empty();
        }
        Optional<Compression> best = Optional.empty();
        double bestWeight = 0;
        for (String entry : acceptEncoding.split(",", -1)) {
            Matcher offer = OFFER.matcher(entry);
            if (offer.matches()) {
                double weight = offer.group(2) == null ? 1 : Double.parseDouble(offer.group(2));
                if (weight >= bestWeight) {
                    best = weight > bestWeight ? named(offer.group(1)) : Optional.empty();
                    bestWeight = weight;
                }
            }
        }
        return best;
    }

    private static Optional<Compression> named(String coding) {
        return switch (coding.toLowerCase(Locale.ROOT)) {
            case "gzip", "x-gzip" -> Optional.of(GZIP);
            case "deflate" -> Optional.of(DEFLATE);
            default -> Optional.empty();
        };
    }

    InputStream reading(InputStream compressed) throws IOException {
        try {
            return new Inflated(
                    this == GZIP ? new GZIPInputStream(compressed, BUFFER_BYTES) : new InflaterInputStream(compressed));
        } catch (ZipException | EOFException damaged) {
            throw refusal(damaged);
        }
    }

    /** Closing the result finishes it, and closes {@code out}. */
    OutputStream writing(OutputStream out) throws IOException {
        if (this == GZIP) {
            return new GZIPOutputStream(out, BUFFER_BYTES) {
                {
                    def.setLevel(Deflater.BEST_SPEED);
                }
            };
        }
        return new DeflaterOutputStream(out) {
            {
                def.setLevel(Deflater.BEST_SPEED);
            }
        };
    }

    private PaddockException refusal(IOException damaged) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "The body is not whole %s data, as its Content-Encoding says.".formatted(Json.word(this)),
                "Compress all of the body, or leave the header out.",
                damaged);
    }

    /** Frees the inflater's native memory at the end, since nobody closes a request's body. */
    private final class Inflated extends InputStream {
        private final InputStream in;
        private boolean ended;

        Inflated(InputStream in) {
            this.in = in;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            try {
                int count = ended ? -1 : in.read(buffer, offset, length);
                if (count < 0) {
                    ended = true;
                    in.close();
                }
                return count;
            } catch (ZipException | EOFException damaged) {
                in.close();
                throw refusal(damaged);
            }
        }
    }
}
