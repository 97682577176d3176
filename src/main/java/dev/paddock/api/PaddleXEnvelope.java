package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Set;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import tools.jackson.databind.node.ObjectNode;

/** What PaddleX puts around every reply, a failure's too. */
final class PaddleXEnvelope {
    /** The field of the request, and the servlet attribute that keeps it for a failure's reply. */
    static final String LOG_ID = "logId";

    private static final Set<String> PATHS =
            Set.of("/ocr", "/object-detection", "/image-classification", "/semantic-segmentation");

    private PaddleXEnvelope() {}

    static boolean covers(HttpServletRequest request) {
        return request.getServletPath() != null && covers(request.getServletPath());
    }

    static boolean covers(String path) {
        return PATHS.contains(path);
    }

    static ObjectNode of(HttpServletRequest request, int code, String message) {
        String id = request.getAttribute(LOG_ID) instanceof String given && !given.isEmpty()
                ? given
                : UUID.randomUUID().toString();
        return Json.object().put(LOG_ID, id).put("errorCode", code).put("errorMsg", message);
    }

    static HttpStatus statusFor(HttpStatus usual) {
        return usual == HttpStatus.BAD_REQUEST ? HttpStatus.UNPROCESSABLE_CONTENT : usual;
    }

    static ObjectNode failure(PaddockException error, HttpStatus status, HttpServletRequest request) {
        String binding = error.code() == ErrorCode.NOT_FOUND
                ? " The setting paddock.paddlex.%s names what this route uses."
                        .formatted(request.getServletPath().substring(1))
                : "";
        return of(request, status.value(), error.getMessage() + binding);
    }
}
