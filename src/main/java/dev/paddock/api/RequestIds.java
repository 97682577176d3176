package dev.paddock.api;

import dev.paddock.metrics.Requests;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerMapping;

/** The first filter. It puts a request's id in its reply and its log lines, and opens its span. */
@SuppressWarnings("serial") // Filters are never serialised.
final class RequestIds extends HttpFilter implements Ordered {
    /** The routes that filters serve, of which Spring knows no pattern. */
    private static final Pattern MODEL_CALL =
            Pattern.compile("(/v[12]/models)/[^/:]+(/versions/[^/:]+)?(/infer|:predict)");

    private final Requests requests;

    RequestIds(Requests requests) {
        this.requests = requests;
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse reply, FilterChain rest)
            throws IOException, ServletException {
        String method = request.getMethod();
        try (Requests.Scope scope = method.equals("GET") || method.equals("HEAD")
                ? requests.beginUntraced(method, request::getHeader)
                : requests.begin(method, request::getHeader)) {
            rest.doFilter(request, new WithId(reply, scope.id()));
            scope.status(reply.getStatus());
            if (scope.isWatched()) {
                scope.rename((method + " " + routeOf(request)).strip());
            }
        }
    }

    /** With no user's names in it, since tracing systems group spans by theirs. */
    private static String routeOf(HttpServletRequest request) {
        Matcher call = MODEL_CALL.matcher(request.getServletPath());
        if (call.matches()) {
            return call.group(1) + "/{name}" + (call.group(2) == null ? "" : "/versions/{version}") + call.group(3);
        }
        return Objects.toString(request.getAttribute(HandlerMapping.BEST_MATCHING_PATTERN_ATTRIBUTE), "");
    }

    /** An error's reply starts afresh, and it needs the id most. */
    private static final class WithId extends HttpServletResponseWrapper {
        private final String id;

        WithId(HttpServletResponse reply, String id) {
            super(reply);
            this.id = id;
            reply.setHeader(Requests.ID_HEADER, id);
        }

        @Override
        public void reset() {
            super.reset();
            setHeader(Requests.ID_HEADER, id);
        }
    }
}
