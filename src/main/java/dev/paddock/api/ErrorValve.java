package dev.paddock.api;

import java.io.IOException;
import java.util.Objects;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** Gives our form, and not a web page, to what Tomcat refuses before Spring sees it, such as a malformed path. */
final class ErrorValve extends ErrorReportValve {
    @Override
    protected void report(Request request, Response response, @Nullable Throwable cause) {
        if (response.getStatus() < 400 || response.getContentWritten() > 0 || !response.setErrorReported()) {
            return;
        }
        HttpStatus status =
                Objects.requireNonNullElse(HttpStatus.resolve(response.getStatus()), HttpStatus.BAD_REQUEST);
        try {
            ErrorReplies.send(ErrorReplies.forStatus(status, request), status, request, response);
            response.finishResponse();
        } catch (IOException | IllegalStateException gone) {
            containerLog.debug("An error could not be reported to its client.", gone);
        }
    }
}
