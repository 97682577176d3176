package dev.paddock.api.grpc;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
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
        ServerCall.Listener<Q> listener = next.startCall(call, headers);
        if (!call.getMethodDescriptor().getType().clientSendsOneMessage()) {
            // Other threads write to a stream, so it cannot be closed from here.
            return listener;
        }
        return new SimpleForwardingServerCallListener<>(listener) {
            private boolean refused;

            @Override
            public void onMessage(Q message) {
                try {
                    super.onMessage(message);
                } catch (StatusRuntimeException unreadable) {
                    refused = true;
                    StatusRuntimeException reply = GrpcErrors.exceptionOf(refusalOf(unreadable));
                    call.close(reply.getStatus(), Objects.requireNonNull(reply.getTrailers()));
                }
            }

            @Override
            public void onHalfClose() {
                if (!refused) {
                    super.onHalfClose();
                }
            }
        };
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
