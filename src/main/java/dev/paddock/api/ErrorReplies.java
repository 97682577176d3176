package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.regex.Pattern;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.node.ObjectNode;

/** The one place where an error becomes an HTTP status and a body. */
final class ErrorReplies {
    private static final Pattern PROTOCOL_PATH = Pattern.compile("/v[12](/.*)?", Pattern.DOTALL);

    private ErrorReplies() {}

    static HttpStatus statusOf(ErrorCode code) {
        return switch (code) {
            case BAD_ARCHIVE,
                    BAD_MODEL_FILES,
                    BAD_PROGRAM,
                    BAD_PARAMETERS,
                    UNSUPPORTED_OPERATOR,
                    BAD_SETTINGS,
                    MISSING_FEED,
                    BAD_OPERAND,
                    BAD_INPUT,
                    BAD_REQUEST,
                    BAD_PICTURE,
                    UNSUPPORTED_TASK,
                    DEVICE_UNAVAILABLE -> HttpStatus.BAD_REQUEST;
            case UNAUTHENTICATED -> HttpStatus.UNAUTHORIZED;
            case FORBIDDEN -> HttpStatus.FORBIDDEN;
            case NOT_FOUND -> HttpStatus.NOT_FOUND;
            case IN_USE -> HttpStatus.CONFLICT;
            case METHOD_NOT_ALLOWED -> HttpStatus.METHOD_NOT_ALLOWED;
            case TOO_LARGE -> HttpStatus.CONTENT_TOO_LARGE;
            case UNSUPPORTED_MEDIA_TYPE -> HttpStatus.UNSUPPORTED_MEDIA_TYPE;
            case OVERLOADED -> HttpStatus.TOO_MANY_REQUESTS;
            case INTERNAL -> HttpStatus.INTERNAL_SERVER_ERROR;
            case UNAVAILABLE -> HttpStatus.SERVICE_UNAVAILABLE;
            case DEADLINE_EXCEEDED -> HttpStatus.GATEWAY_TIMEOUT;
            case STORAGE_FAILED -> HttpStatus.INSUFFICIENT_STORAGE;
        };
    }

    /** For a status that Spring or Tomcat chose, with no exception of ours behind it. */
    static PaddockException forStatus(HttpStatus status, HttpServletRequest request) {
        if (status == HttpStatus.NOT_FOUND) {
            return new PaddockException(
                    ErrorCode.NOT_FOUND,
                    "There is no route %s.".formatted(request.getRequestURI()),
                    "Models are managed under /api/models, and called under /v2/models.");
        }
        if (status == HttpStatus.METHOD_NOT_ALLOWED) {
            return new PaddockException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "%s does not take %s.".formatted(request.getRequestURI(), request.getMethod()),
                    "Use a method that the reply's Allow header lists.");
        }
        if (status == HttpStatus.REQUEST_TIMEOUT) {
            return new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The request's body stopped, or came too slowly.",
                    "Send it again, or loosen paddock.limits.client-timeout and paddock.limits.slowest-transfer.");
        }
        if (status == HttpStatus.INTERNAL_SERVER_ERROR) {
            return new PaddockException(
                    ErrorCode.INTERNAL,
                    "Paddock failed through a fault of its own.",
                    "Please report it, with the stack trace in the server's log.");
        }
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "The request cannot be taken as it is (%s).".formatted(status.getReasonPhrase()),
                "Check its headers, and that its path has no encoded slash or unescaped character.");
    }

    static void send(PaddockException error, HttpStatus status, HttpServletRequest request, HttpServletResponse reply)
            throws IOException {
        String path = request.getRequestURI();
        boolean protocol = path != null
                && PROTOCOL_PATH
                        .matcher(path)
                        .region(request.getContextPath().length(), path.length())
                        .matches();
        ObjectNode body = protocol ? Json.object().put("error", error.getMessage()) : problem(error, status);
        boolean paddleX = PaddleXEnvelope.covers(request);
        if (paddleX) {
            status = PaddleXEnvelope.statusFor(status);
            body = PaddleXEnvelope.failure(error, status, request);
        }
        byte[] bytes = Json.MAPPER.writeValueAsBytes(body);
        reply.setStatus(status.value());
        if (status == HttpStatus.TOO_MANY_REQUESTS || status == HttpStatus.SERVICE_UNAVAILABLE) {
            reply.setHeader(HttpHeaders.RETRY_AFTER, "1");
        }
        if (status == HttpStatus.UNAUTHORIZED) {
            reply.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Bearer");
        }
        // KServe's client reads the error only if the type has no charset.
        reply.setContentType(
                protocol || paddleX ? MediaType.APPLICATION_JSON_VALUE : MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        reply.setContentLength(bytes.length);
        reply.getOutputStream().write(bytes);
    }

    static ObjectNode describe(PaddockException error) {
        return Json.object()
                .put("code", error.code().name())
                .put("detail", error.detail())
                .put("remedy", error.remedy());
    }

    private static ObjectNode problem(PaddockException error, HttpStatus status) {
        return Json.object()
                .put("type", "about:blank")
                .put("title", status.getReasonPhrase())
                .put("status", status.value())
                .setAll(describe(error));
    }
}
