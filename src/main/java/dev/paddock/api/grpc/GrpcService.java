package dev.paddock.api.grpc;

import dev.paddock.api.ProtocolReply;
import dev.paddock.api.ProtocolRepository;
import dev.paddock.api.ProtocolService;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.api.proto.ModelConfigRequest;
import dev.paddock.api.proto.ModelConfigResponse;
import dev.paddock.api.proto.ModelInferRequest;
import dev.paddock.api.proto.ModelInferResponse;
import dev.paddock.api.proto.ModelMetadataRequest;
import dev.paddock.api.proto.ModelMetadataResponse;
import dev.paddock.api.proto.ModelReadyRequest;
import dev.paddock.api.proto.ModelReadyResponse;
import dev.paddock.api.proto.ModelStatisticsRequest;
import dev.paddock.api.proto.ModelStatisticsResponse;
import dev.paddock.api.proto.ModelStreamInferResponse;
import dev.paddock.api.proto.RepositoryIndexRequest;
import dev.paddock.api.proto.RepositoryIndexResponse;
import dev.paddock.api.proto.RepositoryModelLoadRequest;
import dev.paddock.api.proto.RepositoryModelLoadResponse;
import dev.paddock.api.proto.RepositoryModelUnloadRequest;
import dev.paddock.api.proto.RepositoryModelUnloadResponse;
import dev.paddock.api.proto.ServerLiveRequest;
import dev.paddock.api.proto.ServerLiveResponse;
import dev.paddock.api.proto.ServerMetadataRequest;
import dev.paddock.api.proto.ServerMetadataResponse;
import dev.paddock.api.proto.ServerReadyRequest;
import dev.paddock.api.proto.ServerReadyResponse;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.Cancellation;
import dev.paddock.scheduler.Reservation;
import io.grpc.Context;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The protocol's gRPC methods. */
final class GrpcService extends GRPCInferenceServiceGrpc.GRPCInferenceServiceImplBase {
    private final ProtocolService service;
    private final ProtocolRepository repository;
    private final Executor executor;
    private final Set<InferStream> streams = ConcurrentHashMap.newKeySet();
    private volatile boolean draining;

    GrpcService(ProtocolService service, ProtocolRepository repository, Executor executor) {
        this.service = service;
        this.repository = repository;
        this.executor = executor;
    }

    /** Streams would otherwise stay open for as long as their clients like. */
    void drainStreams() {
        draining = true;
        streams.forEach(InferStream::drain);
    }

    @Override
    public void serverLive(ServerLiveRequest request, StreamObserver<ServerLiveResponse> reply) {
        answer(reply, () -> ServerLiveResponse.newBuilder().setLive(true).build());
    }

    @Override
    public void serverReady(ServerReadyRequest request, StreamObserver<ServerReadyResponse> reply) {
        answer(
                reply,
                () -> ServerReadyResponse.newBuilder()
                        .setReady(service.isReady())
                        .build());
    }

    @Override
    public void serverMetadata(ServerMetadataRequest request, StreamObserver<ServerMetadataResponse> reply) {
        answer(reply, service::serverMetadata);
    }

    @Override
    public void modelReady(ModelReadyRequest request, StreamObserver<ModelReadyResponse> reply) {
        answer(
                reply,
                () -> ModelReadyResponse.newBuilder().setReady(isReady(request)).build());
    }

    /** Clients poll this until a model is there, and would take an error for a fault. */
    private boolean isReady(ModelReadyRequest request) {
        try {
            return service.isReady(request.getName(), given(request.getVersion()));
        } catch (PaddockException refusal) {
            if (refusal.code() == ErrorCode.NOT_FOUND) {
                return false;
            }
            throw refusal;
        }
    }

    @Override
    public void modelMetadata(ModelMetadataRequest request, StreamObserver<ModelMetadataResponse> reply) {
        answer(reply, () -> service.metadata(request.getName(), given(request.getVersion())));
    }

    @Override
    public void modelConfig(ModelConfigRequest request, StreamObserver<ModelConfigResponse> reply) {
        answer(
                reply,
                () -> ModelConfigResponse.newBuilder()
                        .setConfig(service.config(request.getName(), given(request.getVersion())))
                        .build());
    }

    @Override
    public void modelStatistics(ModelStatisticsRequest request, StreamObserver<ModelStatisticsResponse> reply) {
        answer(reply, () -> service.statistics(given(request.getName()), given(request.getVersion())));
    }

    @Override
    public void modelInfer(ModelInferRequest request, StreamObserver<ModelInferResponse> reply) {
        // A call is also cancelled when its deadline passes.
        Cancellation cancellation = new Cancellation();
        Context.current().addListener(call -> cancellation.cancel(), Runnable::run);
        // The reply takes memory until a slow client has read it.
        Reservation memory = service.reserve();
        var call = (ServerCallStreamObserver<ModelInferResponse>) reply;
        call.setOnCloseHandler(memory::close);
        call.setOnCancelHandler(memory::close);
        answer(reply, () -> {
            ProtocolReply answered = service.infer(
                    request.getModelName(),
                    given(request.getModelVersion()),
                    memory,
                    expected -> InferMessages.decode(request, expected, memory, cancellation));
            return InferMessages.encode(answered, memory).build();
        });
    }

    @Override
    public StreamObserver<ModelInferRequest> modelStreamInfer(StreamObserver<ModelStreamInferResponse> replies) {
        InferStream stream =
                new InferStream(service, (ServerCallStreamObserver<ModelStreamInferResponse>) replies, executor);
        stream.start(() -> streams.remove(stream));
        streams.add(stream);
        if (draining) {
            stream.drain();
        }
        return stream;
    }

    @Override
    public void repositoryIndex(RepositoryIndexRequest request, StreamObserver<RepositoryIndexResponse> reply) {
        answer(
                reply,
                () -> RepositoryIndexResponse.newBuilder()
                        .addAllModels(repository.index(request.getReady()))
                        .build());
    }

    @Override
    public void repositoryModelLoad(
            RepositoryModelLoadRequest request, StreamObserver<RepositoryModelLoadResponse> reply) {
        answer(reply, () -> {
            GrpcAccess.pass().concerns(request.getModelName());
            repository.load(request.getModelName(), request.getParametersMap());
            return RepositoryModelLoadResponse.getDefaultInstance();
        });
    }

    @Override
    public void repositoryModelUnload(
            RepositoryModelUnloadRequest request, StreamObserver<RepositoryModelUnloadResponse> reply) {
        answer(reply, () -> {
            GrpcAccess.pass().concerns(request.getModelName());
            repository.unload(request.getModelName(), request.getParametersMap());
            return RepositoryModelUnloadResponse.getDefaultInstance();
        });
    }

    /** Protobuf does not tell an empty string from none. */
    static @Nullable String given(String text) {
        return text.isEmpty() ? null : text;
    }

    private static <T> void answer(StreamObserver<T> reply, Callable<T> work) {
        T result;
        try {
            result = work.call();
        } catch (Exception | OutOfMemoryError failure) {
            reply.onError(GrpcErrors.exceptionOf(GrpcErrors.coded(failure)));
            return;
        }
        reply.onNext(result);
        reply.onCompleted();
    }
}
