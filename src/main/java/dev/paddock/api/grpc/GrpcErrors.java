package dev.paddock.api.grpc;

import dev.paddock.api.Failures;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Refusals;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one place where an error becomes a gRPC status. It follows the HTTP status, so the transports always agree. */
final class GrpcErrors {
    /** The trailer that holds an error's stable code. */
    static final Metadata.Key<String> CODE = Metadata.Key.of("paddock-error-code", Metadata.ASCII_STRING_MARSHALLER);

    private static final Logger LOG = LoggerFactory.getLogger(GrpcErrors.class);

    /** Clients refuse trailers over 8 KB, and percent-encoding can triple a text. */
    private static final int TEXT_BYTES = 1000;

    private GrpcErrors() {}

    static Status statusOf(ErrorCode code) {
        return switch (Failures.httpStatusOf(code)) {
            case 400, 415 -> Status.INVALID_ARGUMENT;
            case 401 -> Status.UNAUTHENTICATED;
            case 403 -> Status.PERMISSION_DENIED;
            case 404 -> Status.NOT_FOUND;
            case 405 -> Status.UNIMPLEMENTED;
            case 409 -> Status.FAILED_PRECONDITION;
            case 413, 429, 507 -> Status.RESOURCE_EXHAUSTED;
            case 503 -> Status.UNAVAILABLE;
            case 504 -> Status.DEADLINE_EXCEEDED;
            default -> Status.INTERNAL;
        };
    }

    static StatusRuntimeException exceptionOf(PaddockException error) {
        Metadata trailers = new Metadata();
        trailers.put(CODE, error.code().name());
        return statusOf(error.code())
                .withDescription(shortened(error.detail()) + " " + shortened(error.remedy()))
                .asRuntimeException(trailers);
    }

    /** What the client is told of a failure. Our own faults are logged, and show it nothing of their insides. */
    static PaddockException coded(Throwable thrown) {
        Throwable failure =
                thrown instanceof CompletionException && thrown.getCause() != null ? thrown.getCause() : thrown;
        PaddockException error;
        if (failure instanceof PaddockException coded) {
            error = coded;
        } else if (failure instanceof OutOfMemoryError exhausted) {
            error = Refusals.outOfMemory(true, exhausted);
        } else {
            error = new PaddockException(
                    ErrorCode.INTERNAL,
                    "Paddock failed through a fault of its own.",
                    "Please report it, with the stack trace in the server's log.");
        }
        if (error.code() == ErrorCode.INTERNAL || error.code() == ErrorCode.STORAGE_FAILED) {
            LOG.error("A gRPC call failed", failure);
        }
        return error;
    }

    private static String shortened(String text) {
        CharBuffer rest = CharBuffer.wrap(text);
        StandardCharsets.UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(TEXT_BYTES), true);
        return rest.hasRemaining() ? text.substring(0, rest.position()) + "..." : text;
    }
}
