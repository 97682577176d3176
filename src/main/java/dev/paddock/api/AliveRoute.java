package dev.paddock.api;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** KServe v1 asks at {@code /} whether the server is alive. Everyone else gets the dashboard there. */
@SuppressWarnings("serial") // Filters are never serialised.
final class AliveRoute extends HttpFilter {
    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse reply, FilterChain rest)
            throws IOException, ServletException {
        // The servlet path is empty for the root, which the dashboard's servlet has.
        if (request.getServletPath().isEmpty() && request.getMethod().equals("GET")) {
            reply.addHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT + ", " + HttpHeaders.USER_AGENT);
            if (wantsJson(request)) {
                reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
                Json.MAPPER.writeValue(reply.getOutputStream(), Json.object().put("status", "alive"));
                return;
            }
        }
        rest.doFilter(request, reply);
    }

    /** KServe's client accepts anything, and only the name of its HTTP library tells it from the others. */
    private static boolean wantsJson(HttpServletRequest request) {
        String accepted = String.valueOf(request.getHeader(HttpHeaders.ACCEPT));
        return !accepted.contains(MediaType.TEXT_HTML_VALUE)
                && (accepted.contains(MediaType.APPLICATION_JSON_VALUE)
                        || String.valueOf(request.getHeader(HttpHeaders.USER_AGENT))
                                .startsWith("python-httpx/"));
    }
}
