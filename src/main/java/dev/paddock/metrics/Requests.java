package dev.paddock.metrics;

import dev.paddock.inference.Printable;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Gives each request, whatever carried it, an id for the log and the reply, and a span if it is traced. */
public final class Requests {
    public static final String ID_HEADER = "x-request-id";

    private static final Logger LOG = LoggerFactory.getLogger(Requests.class);
    private static final String LOG_KEY = "request_id";

    /** A client's id goes into logs and headers, so any other is replaced. */
    private static final Pattern PLAIN_ID = Pattern.compile("[\\w.:=/+-]{1,128}");

    private final Traces traces;

    public Requests(Traces traces) {
        this.traces = traces;
    }

    /** The calling thread serves this request until it closes the scope. */
    public Scope begin(String name, Headers headers) {
        return new Scope(name, idOf(headers), traces.begin(name, headers));
    }

    /** For probes and polls, which would drown the traces that matter. */
    public Scope beginUntraced(String name, Headers headers) {
        return new Scope(name, idOf(headers), null);
    }

    private static String idOf(Headers headers) {
        String given = headers.get(ID_HEADER);
        return given != null && PLAIN_ID.matcher(given).matches()
                ? given
                : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }

    /** A request's headers or metadata, by lower-case name. */
    @FunctionalInterface
    public interface Headers {
        @Nullable
        String get(String name);
    }

    /** One request on one thread. */
    public static final class Scope implements AutoCloseable {
        private final long start = System.nanoTime();
        private final String id;
        private final @Nullable Span span;
        private final io.opentelemetry.context.@Nullable Scope current;
        private String name;
        private int status = 500;

        @SuppressWarnings("MustBeClosedChecker") // Closed with this scope.
        private Scope(String name, String id, @Nullable Span span) {
            this.name = name;
            this.id = id;
            this.span = span;
            this.current = span == null ? null : span.makeCurrent();
            MDC.put(LOG_KEY, id);
        }

        public String id() {
            return id;
        }

        /** Whether anything will show the request's name, which may then be worth working out. */
        public boolean isWatched() {
            return span != null || LOG.isDebugEnabled();
        }

        public void rename(String better) {
            name = better;
        }

        /** As an HTTP status. A request that never gives one counts as failed. */
        public void status(int code) {
            status = code;
        }

        @Override
        public void close() {
            if (LOG.isDebugEnabled()) {
                LOG.debug("{} replied {} in {} us", Printable.line(name), status, (System.nanoTime() - start) / 1000);
            }
            MDC.remove(LOG_KEY);
            if (span != null && current != null) {
                current.close();
                span.updateName(name)
                        .setAttribute("paddock.request_id", id)
                        .setAttribute("http.response.status_code", status)
                        .setStatus(status >= 500 ? StatusCode.ERROR : StatusCode.UNSET)
                        .end();
            }
        }
    }
}
