package dev.paddock.api;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** KServe v1 asks at {@code /} whether the server is alive. Whoever takes HTML, or does not say, gets the page there. */
@SuppressWarnings("serial") // Filters are never serialised.
final class AliveRoute extends HttpFilter {
    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse reply, FilterChain rest)
            throws IOException, ServletException {
        if (request.getServletPath().equals("/") && request.getMethod().equals("GET")) {
            reply.addHeader(HttpHeaders.VARY, HttpHeaders.ACCEPT);
            String accepted = request.getHeader(HttpHeaders.ACCEPT);
            if (accepted != null && !accepted.contains(MediaType.TEXT_HTML_VALUE)) {
                reply.setContentType(MediaType.APPLICATION_JSON_VALUE);
                Json.MAPPER.writeValue(reply.getOutputStream(), Json.object().put("status", "alive"));
                return;
            }
        }
        rest.doFilter(request, reply);
    }
}
