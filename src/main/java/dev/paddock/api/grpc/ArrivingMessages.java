package dev.paddock.api.grpc;

import dev.paddock.api.access.Routes;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Reservation;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import java.util.function.Supplier;

/**
 * Charges a message to the memory budget while it arrives. gRPC buffers each one whole before a method sees it, so
 * many large ones at once would otherwise exhaust the memory. A tracer is the only hook that early; what it throws
 * ends the call with that status.
 */
final class ArrivingMessages extends ServerStreamTracer.Factory {
    /** Far above any probe's message. Those need no key, so they must not be able to take the budget. */
    private static final int PROBE_BYTES = 1024;

    /** Smaller messages never touch the budget, whose counter all threads share. */
    private static final int FREE_BYTES = 64 << 10;

    private final Supplier<Reservation> budget;

    ArrivingMessages(Supplier<Reservation> budget) {
        this.budget = budget;
    }

    @Override
    public ServerStreamTracer newServerStreamTracer(String fullMethodName, Metadata headers) {
        boolean probe = !Routes.ofGrpc(fullMethodName).needsKey();
        Reservation memory = budget.get();
        return new ServerStreamTracer() {
            private long arrived;

            @Override
            public void inboundWireSize(long bytes) {
                arrived += bytes;
                try {
                    if (probe && arrived > PROBE_BYTES) {
                        throw new PaddockException(
                                ErrorCode.TOO_LARGE,
                                "A probe's message is larger than %s bytes.".formatted(PROBE_BYTES),
                                "Send only the fields that its type has.");
                    }
                    if (arrived > FREE_BYTES) {
                        memory.ensure(arrived);
                    }
                } catch (PaddockException refusal) {
                    throw GrpcErrors.exceptionOf(refusal);
                }
            }

            /** From here on, the method charges what it makes of the message. */
            @Override
            public void inboundMessageRead(int number, long wireSize, long uncompressedSize) {
                if (arrived > FREE_BYTES) {
                    memory.shrink(arrived);
                }
                arrived = 0;
            }

            @Override
            public void streamClosed(Status status) {
                memory.close();
            }
        };
    }
}
