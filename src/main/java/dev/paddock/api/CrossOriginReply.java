package dev.paddock.api;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import org.springframework.http.HttpHeaders;
import org.springframework.web.cors.CorsUtils;

/** A reply that a page of an allowed foreign origin may read, also once an error has started it afresh. */
final class CrossOriginReply extends HttpServletResponseWrapper {
    private static final String PREFLIGHT_SECONDS = "600";

    private final String origin;

    CrossOriginReply(HttpServletResponse reply, String origin) {
        super(reply);
        this.origin = origin;
        share();
    }

    /** A browser asks this first, and sends no key with it. */
    boolean answersPreflight(HttpServletRequest request) {
        if (!CorsUtils.isPreFlightRequest(request)) {
            return false;
        }
        setStatus(SC_NO_CONTENT);
        setHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, DELETE");
        // A star does not cover Authorization.
        setHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, *");
        setHeader(HttpHeaders.ACCESS_CONTROL_MAX_AGE, PREFLIGHT_SECONDS);
        return true;
    }

    @Override
    public void reset() {
        super.reset();
        share();
    }

    private void share() {
        setHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        setHeader(HttpHeaders.ACCESS_CONTROL_EXPOSE_HEADERS, "*");
        addHeader(HttpHeaders.VARY, HttpHeaders.ORIGIN);
    }
}
