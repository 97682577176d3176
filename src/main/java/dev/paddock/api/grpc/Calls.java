package dev.paddock.api.grpc;

import dev.paddock.api.Failures;
import dev.paddock.error.ErrorCode;
import dev.paddock.metrics.Requests;
import io.grpc.Context;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Gives each call a request id and a trace span, and counts those that are open, so that a stop can wait for them. */
final class Calls implements ServerInterceptor {
    private static final Metadata.Key<String> ID = keyOf(Requests.ID_HEADER);

    private final Requests requests;
    private int open;

    Calls(Requests requests) {
        this.requests = requests;
    }

    static Metadata.Key<String> keyOf(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    synchronized boolean any() {
        return open > 0;
    }

    synchronized void awaitNone() throws InterruptedException {
        while (open > 0) {
            wait();
        }
    }

    private synchronized void count(int change) {
        open += change;
        if (open == 0) {
            notifyAll();
        }
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        count(1);
        // A call's context is cancelled however the call ends.
        Context.current().addListener(ended -> count(-1), Runnable::run);
        Traced<Q, R> traced = new Traced<>(call, headers);
        boolean unary = call.getMethodDescriptor().getType().clientSendsOneMessage();
        return new SimpleForwardingServerCallListener<>(next.startCall(traced, headers)) {
            @Override
            public void onMessage(Q message) {
                if (unary) {
                    super.onMessage(message);
                } else {
                    traced.within(() -> super.onMessage(message));
                }
            }

            /** This is where a unary method runs. */
            @Override
            public void onHalfClose() {
                if (unary) {
                    traced.within(super::onHalfClose);
                } else {
                    super.onHalfClose();
                }
            }
        };
    }

    /** The requests of a stream share the id of its first. */
    private final class Traced<Q, R> extends SimpleForwardingServerCall<Q, R> {
        private final Metadata headers;
        private volatile @Nullable String id;
        private volatile int httpStatus = 200;

        Traced(ServerCall<Q, R> call, Metadata headers) {
            super(call);
            this.headers = headers;
        }

        void within(Runnable work) {
            try (Requests.Scope scope = requests.begin(getMethodDescriptor().getFullMethodName(), this::header)) {
                id = scope.id();
                work.run();
                scope.status(httpStatus);
            }
        }

        private @Nullable String header(String name) {
            return id != null && name.equalsIgnoreCase(Requests.ID_HEADER) ? id : headers.get(keyOf(name));
        }

        @Override
        public void sendHeaders(Metadata reply) {
            super.sendHeaders(withId(reply));
        }

        @Override
        public void close(Status status, Metadata trailers) {
            String code = trailers.get(GrpcErrors.CODE);
            if (code != null) {
                httpStatus = Failures.httpStatusOf(ErrorCode.valueOf(code));
            }
            super.close(status, status.isOk() ? trailers : withId(trailers));
        }

        private Metadata withId(Metadata metadata) {
            String known = id;
            if (known != null) {
                metadata.put(ID, known);
            }
            return metadata;
        }
    }
}
