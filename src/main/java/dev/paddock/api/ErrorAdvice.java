package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;

/** Answers whatever a route, or Spring on the way to one, throws. */
@ControllerAdvice
final class ErrorAdvice {
    private static final Logger LOG = LoggerFactory.getLogger(ErrorAdvice.class);

    @ExceptionHandler
    static void answer(Exception failure, HttpServletRequest request, HttpServletResponse reply) throws IOException {
        if (reply.isCommitted()) {
            // Only writing fails this late: the client has gone, or Tomcat has answered a body that it could not read.
            return;
        }
        reply.reset();
        if (failure instanceof ErrorResponse routing) {
            HttpStatus status = HttpStatus.valueOf(routing.getStatusCode().value());
            routing.getHeaders().forEach((name, values) -> reply.setHeader(name, String.join(", ", values)));
            ErrorReplies.send(ErrorReplies.forStatus(status, request), status, request, reply);
            return;
        }
        PaddockException error = coded(failure, request);
        if (error.code() == ErrorCode.INTERNAL || error.code() == ErrorCode.STORAGE_FAILED) {
            LOG.error("{} {} failed", request.getMethod(), Printable.line(request.getRequestURI()), failure);
        }
        ErrorReplies.send(error, ErrorReplies.statusOf(error.code()), request, reply);
    }

    private static PaddockException coded(Exception failure, HttpServletRequest request) {
        if (failure instanceof PaddockException coded) {
            return coded;
        }
        if (failure instanceof IOException) {
            return new PaddockException(
                    ErrorCode.BAD_REQUEST, "The request's body could not be read to its end.", "Send it again.");
        }
        return ErrorReplies.forStatus(HttpStatus.INTERNAL_SERVER_ERROR, request);
    }
}
