package dev.paddock.api;

import dev.paddock.api.access.Audit;
import dev.paddock.api.access.Caller;
import dev.paddock.api.access.Gate;
import dev.paddock.api.access.Routes;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.metrics.Requests;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.util.ContentCachingRequestWrapper;
import org.springframework.web.util.ContentCachingResponseWrapper;
import org.springframework.web.util.UriUtils;
import tools.jackson.core.JacksonException;

/** Puts every HTTP request through the {@link Gate} before its body is read, and every change in the audit log. */
@SuppressWarnings("serial") // Filters are never serialised.
final class AccessFilter extends HttpFilter implements Ordered {
    private static final String CALLER = Caller.class.getName();
    private static final int LONGEST_AUDITED_BODY = 2000;

    private final Gate gate;
    private final Audit audit;

    AccessFilter(Gate gate, Audit audit) {
        this.gate = gate;
        this.audit = audit;
    }

    /** Only for a route that changes something. */
    static Caller callerOf(HttpServletRequest request) {
        return (Caller) request.getAttribute(CALLER);
    }

    /** After the request has its id, and before any route. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 10;
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse plainReply, FilterChain rest)
            throws IOException, ServletException {
        Routes.Rule rule = Routes.ofRest(request.getMethod(), pathOf(request));
        String origin = request.getHeader(HttpHeaders.ORIGIN);
        boolean shared = origin != null && gate.origins().isListed(origin);
        HttpServletResponse reply = shared ? new CrossOriginReply(plainReply, origin) : plainReply;
        Caller caller = null;
        try {
            gate.origins().check(request.getHeader(HttpHeaders.HOST), origin, rule.needsKey());
            if (reply instanceof CrossOriginReply crossOrigin && crossOrigin.answersPreflight(request)) {
                return;
            }
            if (rule.needsKey()) {
                refuseEmbedding(request);
                caller = gate.identify(request.getHeader(HttpHeaders.AUTHORIZATION));
                gate.admit(caller, rule.role());
            }
        } catch (PaddockException refusal) {
            HttpStatus status = ErrorReplies.statusOf(refusal.code());
            if (caller != null && rule.changes() && status != HttpStatus.UNAUTHORIZED) {
                record(caller, request, reply, "", status.value());
            }
            ErrorReplies.send(refusal, status, request, reply);
            return;
        }
        if (caller != null && rule.changes()) {
            change(caller, request, reply, rest);
        } else {
            rest.doFilter(request, reply);
        }
    }

    /**
     * Tomcat routes by a path from which it has taken dot segments, double slashes and {@code ;parameters}, and Spring
     * by the path as it came. Where they differ, neither says which route will answer.
     */
    private static @Nullable String pathOf(HttpServletRequest request) {
        String tidied = request.getServletPath() + Objects.toString(request.getPathInfo(), "");
        String sent = request.getRequestURI().substring(request.getContextPath().length());
        try {
            return tidied.equals(UriUtils.decode(sent, StandardCharsets.UTF_8)) ? tidied : null;
        } catch (IllegalArgumentException malformed) {
            return null;
        }
    }

    /** For a picture or a script on a foreign page, a browser sends no {@code Origin}. */
    private static void refuseEmbedding(HttpServletRequest request) {
        if ("no-cors".equals(request.getHeader("Sec-Fetch-Mode"))
                && !"same-origin".equals(request.getHeader("Sec-Fetch-Site"))) {
            throw new PaddockException(
                    ErrorCode.FORBIDDEN,
                    "A foreign web page may not embed this route.",
                    "Call it with fetch, from an origin in paddock.access.allowed-origins.");
        }
    }

    /** The reply is held back until the change is on record. */
    private void change(Caller caller, HttpServletRequest request, HttpServletResponse reply, FilterChain rest)
            throws IOException, ServletException {
        request.setAttribute(CALLER, caller);
        HttpServletRequest read = request.getMethod().equals("PUT")
                ? new ContentCachingRequestWrapper(request, LONGEST_AUDITED_BODY)
                : request;
        ContentCachingResponseWrapper held = new ContentCachingResponseWrapper(reply);
        int status = HttpStatus.INTERNAL_SERVER_ERROR.value();
        try {
            rest.doFilter(read, held);
            status = held.getStatus();
        } finally {
            record(caller, request, reply, status < 300 ? detailOf(read, held) : "", status);
        }
        held.copyBodyToResponse();
    }

    /** Only of a change that was made: a refused request might hold anything, a secret too. */
    private static String detailOf(HttpServletRequest request, HttpServletResponse reply) {
        if (request instanceof ContentCachingRequestWrapper put) {
            try {
                return Json.MAPPER.readTree(put.getContentAsByteArray()).toString();
            } catch (JacksonException compressedOrCutShort) {
                return "";
            }
        }
        String made = Objects.toString(reply.getHeader(HttpHeaders.LOCATION), "");
        return "stage=true".equalsIgnoreCase(request.getQueryString()) ? made + " staged" : made;
    }

    private void record(
            Caller caller, HttpServletRequest request, HttpServletResponse reply, String detail, int status) {
        String action = request.getMethod() + " " + request.getRequestURI();
        audit.record(caller, request.getRemoteAddr(), action, detail, status, reply.getHeader(Requests.ID_HEADER));
    }
}
