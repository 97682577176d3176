package dev.paddock.api.grpc;

import dev.paddock.api.Failures;
import dev.paddock.api.access.Audit;
import dev.paddock.api.access.Caller;
import dev.paddock.api.access.Gate;
import dev.paddock.api.access.Role;
import dev.paddock.api.access.Routes;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Puts every call through the {@link Gate} before its message is read, and every change in the audit log. */
public final class GrpcAccess implements ServerInterceptor {
    private static final Metadata.Key<String> AUTHORIZATION = Calls.keyOf("authorization");
    private static final Metadata.Key<String> ORIGIN = Calls.keyOf("origin");
    private static final Context.Key<Pass> PASS = Context.key("paddock-pass");

    private final Gate gate;
    private final Audit audit;

    public GrpcAccess(Gate gate, Audit audit) {
        this.gate = gate;
        this.audit = audit;
    }

    /** Of the call that this thread serves. */
    static Pass pass() {
        return Objects.requireNonNull(PASS.get());
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        Routes.Rule rule = Routes.ofGrpc(call.getMethodDescriptor().getFullMethodName());
        Pass pass = new Pass(headers.get(AUTHORIZATION), rule.role());
        ServerCall<Q, R> watched = call;
        try {
            gate.origins().check(call.getAuthority(), headers.get(ORIGIN), rule.needsKey());
            if (rule.needsKey()) {
                Caller caller = gate.identify(pass.authorization);
                if (rule.changes()) {
                    watched = new Audited<>(call, caller, pass);
                }
                gate.admit(caller, rule.role());
            }
        } catch (PaddockException refusal) {
            StatusRuntimeException reply = GrpcErrors.exceptionOf(refusal);
            watched.close(reply.getStatus(), Objects.requireNonNull(reply.getTrailers()));
            return new ServerCall.Listener<>() {};
        }
        return Contexts.interceptCall(Context.current().withValue(PASS, pass), watched, headers, next);
    }

    /** A call's permission. */
    final class Pass {
        private final @Nullable String authorization;
        private final Role needed;
        private boolean started;
        private volatile String subject = "";
        private volatile @Nullable String requestId;

        private Pass(@Nullable String authorization, Role needed) {
            this.authorization = authorization;
            this.needed = needed;
        }

        /** For each request of a stream, which may outlive its key. The first was counted with the call. */
        void renew() {
            Caller caller = gate.identify(authorization);
            gate.admit(started ? caller : new Caller(caller.name(), caller.role(), 0), needed);
            started = true;
        }

        /** Names what is being changed, for the audit log. */
        void concerns(String model) {
            subject = model;
            requestId = MDC.get("request_id");
        }
    }

    /** A client has its answer only when the call is closed, so the change is on record by then. */
    private final class Audited<Q, R> extends SimpleForwardingServerCall<Q, R> {
        private final Caller caller;
        private final Pass pass;

        Audited(ServerCall<Q, R> call, Caller caller, Pass pass) {
            super(call);
            this.caller = caller;
            this.pass = pass;
        }

        @Override
        public void close(Status status, Metadata trailers) {
            String code = trailers.get(GrpcErrors.CODE);
            int httpStatus = code != null ? Failures.httpStatusOf(ErrorCode.valueOf(code)) : status.isOk() ? 200 : 500;
            if (status.getCode() != Status.Code.UNAUTHENTICATED) {
                String address = getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress peer
                        ? peer.getAddress().getHostAddress()
                        : "";
                String action = "gRPC " + getMethodDescriptor().getBareMethodName();
                audit.record(caller, address, action, pass.subject, httpStatus, pass.requestId);
            }
            super.close(status, trailers);
        }
    }
}
