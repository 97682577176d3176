package dev.paddock.api.grpc;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a request that is not a message, or is too large once decompressed. Left to grpc-java, either is logged as
 * a fault of ours and answered with {@code UNKNOWN}.
 */
final class UnreadableMessages implements ServerInterceptor {
    private UnreadableMessages() {}

    /** Moves parsing to where an interceptor can see it fail. */
    static ServerServiceDefinition refusedBy(ServerServiceDefinition service) {
        return ServerInterceptors.intercept(
                ServerInterceptors.useInputStreamMessages(service), new UnreadableMessages());
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        // The method is told that the client has finished, so a stream still answers what came before.
        Refusing<Q, R> refusing = new Refusing<>(call);
        return new SimpleForwardingServerCallListener<>(next.startCall(refusing, headers)) {
            @Override
            public void onMessage(Q message) {
                try {
                    if (refusing.refusal == null) {
                        super.onMessage(message);
                    }
                } catch (StatusRuntimeException unreadable) {
                    refusing.refusal = GrpcErrors.exceptionOf(refusalOf(unreadable));
                    super.onHalfClose();
                }
            }

            @Override
            public void onHalfClose() {
                if (refusing.refusal == null) {
                    super.onHalfClose();
                }
            }
        };
    }

    /** Ends with the refusal, if there is one, however the method ends it. */
    private static final class Refusing<Q, R> extends SimpleForwardingServerCall<Q, R> {
        volatile @Nullable StatusRuntimeException refusal;

        Refusing(ServerCall<Q, R> call) {
            super(call);
        }

        @Override
        public void close(Status status, Metadata trailers) {
            StatusRuntimeException instead = refusal;
            if (instead != null) {
                trailers.merge(Objects.requireNonNull(instead.getTrailers()));
            }
            super.close(instead == null ? status : instead.getStatus(), trailers);
        }
    }

    private static PaddockException refusalOf(StatusRuntimeException unreadable) {
        return unreadable.getStatus().getCode() == Status.Code.RESOURCE_EXHAUSTED
                ? new PaddockException(
                        ErrorCode.TOO_LARGE,
                        "The request is larger than the limit, once decompressed.",
                        "Send less, or raise paddock.limits.request-size.")
                : new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "The request is not a whole message of the method's type.",
                        "Build it from the protocol's definition, which reflection serves.");
    }
}
