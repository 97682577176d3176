package dev.paddock.api.grpc;

import dev.paddock.api.Failures;
import dev.paddock.api.ProtocolReply;
import dev.paddock.api.ProtocolService;
import dev.paddock.api.proto.InferParameter;
import dev.paddock.api.proto.ModelInferRequest;
import dev.paddock.api.proto.ModelInferResponse;
import dev.paddock.api.proto.ModelStreamInferResponse;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Reservation;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * One call of {@code ModelStreamInfer}. Its requests run side by side, so they can be batched, and are answered in
 * order. It reads no further ahead than a window, so a client that sends faster than it is answered has to wait.
 */
final class InferStream implements StreamObserver<ModelInferRequest> {
    private static final int WINDOW_REQUESTS = 32;
    private static final long WINDOW_BYTES = 64L << 20;

    /** Triton's clients look for this to tell that a request has had its last reply. */
    private static final String FINAL = "triton_final_response";

    private final ProtocolService service;
    private final ServerCallStreamObserver<ModelStreamInferResponse> replies;
    private final Executor executor;
    private final GrpcAccess.Pass pass = GrpcAccess.pass();
    private final Cancellation cancellation = new Cancellation();
    private final Deque<Pending> pending = new ArrayDeque<>();
    private long pendingBytes;
    private boolean reading;
    private boolean allSent;
    private boolean draining;
    private boolean ended;

    InferStream(
            ProtocolService service, ServerCallStreamObserver<ModelStreamInferResponse> replies, Executor executor) {
        this.service = service;
        this.replies = replies;
        this.executor = executor;
    }

    void start(Runnable afterwards) {
        Runnable over = () -> {
            abandon();
            afterwards.run();
        };
        replies.disableAutoRequest();
        replies.setOnReadyHandler(this::advance);
        replies.setOnCancelHandler(over);
        replies.setOnCloseHandler(over);
        advance();
    }

    /** Answers what has been read, and then ends the call. */
    synchronized void drain() {
        draining = true;
        advance();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome is taken from the queue.
    public synchronized void onNext(ModelInferRequest request) {
        reading = false;
        if (ended) {
            return;
        }
        Reservation memory = service.reserve();
        CompletableFuture<Supplier<ProtocolReply>> answer;
        try {
            pass.renew();
            answer = service.submit(
                    request.getModelName(),
                    GrpcService.given(request.getModelVersion()),
                    memory,
                    expected -> InferMessages.decode(request, expected, memory, cancellation));
        } catch (IOException | RuntimeException refusal) {
            answer = CompletableFuture.failedFuture(refusal);
        }
        ModelInferResponse blank = ModelInferResponse.newBuilder()
                .setModelName(request.getModelName())
                .setModelVersion(request.getModelVersion())
                .setId(request.getId())
                .build();
        pending.add(new Pending(blank, request.getSerializedSize(), memory, answer));
        pendingBytes += request.getSerializedSize();
        answer.whenCompleteAsync((answered, failure) -> advance(), executor);
        advance();
    }

    @Override
    public synchronized void onCompleted() {
        allSent = true;
        advance();
    }

    @Override
    public void onError(Throwable cancelled) {
        abandon();
    }

    private synchronized void advance() {
        while (!ended && !pending.isEmpty() && pending.element().answer().isDone() && replies.isReady()) {
            Pending first = pending.remove();
            pendingBytes -= first.bytes();
            try {
                replies.onNext(replyTo(first));
            } finally {
                first.memory().close();
            }
        }
        if (ended) {
            return;
        }
        if (pending.isEmpty() && allSent) {
            ended = true;
            replies.onCompleted();
        } else if (pending.isEmpty() && draining) {
            ended = true;
            replies.onError(GrpcErrors.exceptionOf(new PaddockException(
                    ErrorCode.UNAVAILABLE,
                    "The server is stopping.",
                    "Open a new stream, and send again the requests that had no reply.")));
        } else if (!reading && !draining && pending.size() < WINDOW_REQUESTS && pendingBytes < WINDOW_BYTES) {
            reading = true;
            replies.request(1);
        }
    }

    private ModelStreamInferResponse replyTo(Pending request) {
        ModelStreamInferResponse.Builder reply = ModelStreamInferResponse.newBuilder();
        ModelInferResponse.Builder response;
        try {
            response = InferMessages.encode(request.answer().join().get(), request.memory());
        } catch (IOException | RuntimeException | OutOfMemoryError failure) {
            reply.setErrorMessage(Failures.textOf(GrpcErrors.coded(failure)));
            response = request.blank().toBuilder();
        }
        response.putParameters(
                FINAL, InferParameter.newBuilder().setBoolParam(true).build());
        return reply.setInferResponse(response).build();
    }

    private synchronized void abandon() {
        ended = true;
        cancellation.cancel();
        pending.forEach(request -> request.memory().close());
        pending.clear();
    }

    /** A request that has had no reply. {@code blank} is what identifies it in the reply to a failure. */
    private record Pending(
            ModelInferResponse blank,
            int bytes,
            Reservation memory,
            CompletableFuture<Supplier<ProtocolReply>> answer) {}
}
