package dev.paddock.api;

import static dev.paddock.api.TestServer.Part.file;
import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.paddock.api.grpc.GrpcServer;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc.GRPCInferenceServiceBlockingStub;
import dev.paddock.api.proto.InferInputTensor;
import dev.paddock.api.proto.InferParameter;
import dev.paddock.api.proto.InferTensorContents;
import dev.paddock.api.proto.ModelConfigRequest;
import dev.paddock.api.proto.ModelIndex;
import dev.paddock.api.proto.ModelInferRequest;
import dev.paddock.api.proto.ModelInferResponse;
import dev.paddock.api.proto.ModelMetadataRequest;
import dev.paddock.api.proto.ModelReadyRequest;
import dev.paddock.api.proto.ModelRepositoryParameter;
import dev.paddock.api.proto.ModelStatisticsRequest;
import dev.paddock.api.proto.ModelStreamInferResponse;
import dev.paddock.api.proto.RepositoryIndexRequest;
import dev.paddock.api.proto.RepositoryModelLoadRequest;
import dev.paddock.api.proto.RepositoryModelUnloadRequest;
import dev.paddock.api.proto.ServerLiveRequest;
import dev.paddock.api.proto.ServerMetadataRequest;
import dev.paddock.api.proto.ServerReadyRequest;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.FakeLoader;
import dev.paddock.scheduler.Scheduler;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.reflection.v1.ServiceResponse;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The protocol over gRPC, on a model that returns its inputs. */
class GrpcTest {
    private static final FakeLoader LOADER = new FakeLoader();
    private static final Metadata.Key<String> CODE = key("paddock-error-code");

    @TempDir
    static Path data;

    private static TestServer server;
    private static GRPCInferenceServiceBlockingStub client;

    @BeforeAll
    static void start() {
        server = new TestServer(
                data,
                LOADER,
                "--paddock.models=",
                "--paddock.cpu.threads=1",
                "--paddock.limits.queue-length=40",
                "--paddock.limits.request-size=16MB");
        client = GRPCInferenceServiceGrpc.newBlockingStub(server.grpc());
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void upload() {
        server.upload("m", file("model", "fine")).expect(201);
    }

    @AfterEach
    void everyReservationEnds() {
        server.delete("/api/models/m");
        await(() -> scheduler().memory().used() == 0);
    }

    @Test
    void describesAsRestDoes() {
        assertThat(client.serverLive(ServerLiveRequest.getDefaultInstance()).getLive())
                .isTrue();
        assertThat(client.serverReady(ServerReadyRequest.getDefaultInstance()).getReady())
                .isTrue();
        assertThat(isReady("m")).isTrue();
        assertThat(isReady("other")).isFalse();
        assertThat(client.serverMetadata(ServerMetadataRequest.getDefaultInstance())
                        .getName())
                .isEqualTo("paddock");
        assertThat(MessageJson.of(client.modelMetadata(
                        ModelMetadataRequest.newBuilder().setName("m").build())))
                .hasToString(server.get("/v2/models/m").text());
        assertThat(MessageJson.of(client.modelConfig(ModelConfigRequest.newBuilder()
                                .setName("m")
                                .setVersion("1")
                                .build())
                        .getConfig()))
                .hasToString(server.get("/v2/models/m/config").text());
    }

    @ParameterizedTest
    @CsvSource({
        "BOOL, 3, 010001",
        "UINT8, 2, 00ff",
        "INT8, 2, 807f",
        "INT16, 2, 0080ff7f",
        "INT32, 1, 00000080",
        "INT64, 2, ffffffffffffff7f0100000000002000",
        "FP16, 4, 0100ff7b00fc0080",
        "BF16, 3, 01007f7f80ff",
        "FP32, 3, 010000000000c07f000080ff",
        "FP64, 1, 0100000000000080",
        "FP32, 0, ''"
    })
    void rawContentsComeBackToTheBit(String datatype, long size, String hex) {
        ModelInferResponse reply = client.modelInfer(request(input(datatype, size))
                .addRawInputContents(ByteString.fromHex(hex))
                .setId("7")
                .build());

        assertThat(reply.getRawOutputContentsList()).containsExactly(ByteString.fromHex(hex));
        assertThat(reply.getOutputs(0).getDatatype()).isEqualTo(datatype);
        assertThat(reply.getOutputs(0).getShapeList()).containsExactly(size);
        assertThat(List.of(reply.getModelName(), reply.getModelVersion(), reply.getId()))
                .containsExactly("m", "1", "7");
    }

    @Test
    void typedContentsComeBackRaw() {
        assertEchoes(
                input("BOOL", 2).setContents(contents().addBoolContents(true).addBoolContents(false)), "0100");
        assertEchoes(input("UINT8", 1).setContents(contents().addUintContents(255)), "ff");
        assertEchoes(input("INT16", 1).setContents(contents().addIntContents(-2)), "feff");
        assertEchoes(input("INT64").setContents(contents().addInt64Contents(Long.MAX_VALUE)), "ffffffffffffff7f");
        assertEchoes(input("FP32", 1, 1).setContents(contents().addFp32Contents(1)), "0000803f");
        assertEchoes(input("FP64", 1).setContents(contents().addFp64Contents(-2)), "00000000000000c0");
        assertEchoes(input("FP16", 2, 0), "");
    }

    @Test
    void refusesInputsThatDoNotAddUp() {
        ByteString four = ByteString.copyFrom(new byte[4]);
        assertInvalid(request(input("INT8", 1).setContents(contents().addIntContents(128))), "128 as element 0");
        assertInvalid(request(input("UINT8", 1).setContents(contents().addUintContents(-1))), "4294967295");
        assertInvalid(request(input("FP32", 1).setContents(contents().addFp64Contents(1))), "'fp32_contents'");
        assertInvalid(request(input("FP16", 1).setContents(contents().addFp32Contents(1))), "raw_input_contents");
        assertInvalid(request(input("FP32", 1_000_000_000)), "has 0 elements");
        assertInvalid(request(input("FP32", 2)).addRawInputContents(four), "takes 8 bytes");
        assertInvalid(request(input("FP32", -1)).addRawInputContents(four), "shape [-1]");
        assertInvalid(request(input("FP32", (1L << 32) + 1)).addRawInputContents(four), "4294967297");
        assertInvalid(request(input("BYTES", 1)).addRawInputContents(four), "'BYTES'");
        assertInvalid(one().addRawInputContents(four), "2 'raw_input_contents'");
        assertInvalid(one().addInputs(input("FP32", 1)).addRawInputContents(four), "given twice");
        assertInvalid(
                request(input("FP32", 1).setContents(contents().addFp32Contents(1)))
                        .addRawInputContents(four),
                "both raw and typed");
        assertInvalid(one().putParameters("timeout", number(-1).build()), "'timeout'");
        assertInvalid(
                request(input("FP32", 1)
                        .putParameters("shared_memory_region", number(1).build())),
                "not supported");
    }

    @Test
    void anErrorHasItsStatusAndCodeHoweverLongItsText() {
        assertFails(
                () -> client.modelInfer(one().setModelName("模".repeat(9000)).build()),
                Code.NOT_FOUND,
                "NOT_FOUND",
                "no model");
        LOADER.last().duringRun = () -> {
            throw new IllegalStateException("A fault made for this test.");
        };
        assertFails(() -> client.modelInfer(one().build()), Code.INTERNAL, "INTERNAL", "server's log");
    }

    @Test
    void takesLargeTensorsUpToTheLimitEvenIfCompressed() {
        byte[] bytes = new byte[12 << 20];
        new Random(1).nextBytes(bytes);
        assertThat(client.modelInfer(bytesRequest(bytes))
                        .getRawOutputContents(0)
                        .toByteArray())
                .isEqualTo(bytes);

        GRPCInferenceServiceBlockingStub compressing = client.withCompression("gzip");
        assertThat(compressing
                        .modelInfer(bytesRequest(new byte[1 << 20]))
                        .getRawOutputContents(0)
                        .size())
                .isEqualTo(1 << 20);
        assertThatThrownBy(() -> compressing.modelInfer(bytesRequest(new byte[17 << 20])))
                .hasMessageStartingWith("RESOURCE_EXHAUSTED");
    }

    @Test
    void repliesCarryTheRequestIdAndAreCompressedOnlyIfTheRequestWas() {
        AtomicReference<Metadata> headers = new AtomicReference<>();
        Metadata sent = new Metadata();
        sent.put(key("x-request-id"), "abc-1");
        GRPCInferenceServiceBlockingStub watched = client.withInterceptors(
                MetadataUtils.newAttachHeadersInterceptor(sent),
                MetadataUtils.newCaptureMetadataInterceptor(headers, new AtomicReference<>()));

        watched.modelInfer(one().build());
        assertThat(headers.get().get(key("x-request-id"))).isEqualTo("abc-1");
        assertThat(headers.get().get(key("grpc-encoding"))).isEqualTo("identity");
        watched.withCompression("gzip").modelInfer(one().build());
        assertThat(headers.get().get(key("grpc-encoding"))).isEqualTo("gzip");
    }

    @Test
    void aCancelledOrLateCallLeavesTheQueueUnrun() throws Exception {
        var calls = GRPCInferenceServiceGrpc.newFutureStub(server.grpc());
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        Future<ModelInferResponse> running = calls.modelInfer(one().build());
        await(() -> LOADER.last().runs.get() == 1);

        Future<ModelInferResponse> cancelled = calls.modelInfer(one().build());
        await(() -> queued() == 1);
        cancelled.cancel(true);
        await(() -> queued() == 0);
        assertFails(
                () -> client.modelInfer(
                        one().putParameters("timeout", number(1500).build()).build()),
                Code.DEADLINE_EXCEEDED,
                "DEADLINE_EXCEEDED",
                "0.0015 s");

        gate.complete(null);
        assertThat(running.get().getOutputsCount()).isEqualTo(1);
        assertThat(LOADER.last().runs).hasValue(1);
    }

    @Test
    void aStreamAnswersInOrderPastFailuresAndNeverOverfillsTheQueue() {
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        Collected<ModelStreamInferResponse> replies = new Collected<>();
        StreamObserver<ModelInferRequest> stream = open(server, replies);
        for (int i = 0; i < 200; i++) {
            stream.onNext(
                    one().setId("" + i).setModelName(i == 100 ? "other" : "m").build());
        }
        stream.onCompleted();
        await(() -> queued() == 31);
        gate.complete(null);

        assertThat(replies.end.join().isOk()).isTrue();
        assertThat(replies.messages).hasSize(200);
        for (int i = 0; i < 200; i++) {
            ModelStreamInferResponse reply = replies.messages.get(i);
            assertThat(reply.getInferResponse().getId()).isEqualTo("" + i);
            assertThat(reply.getErrorMessage()).matches(i == 100 ? "There is no model 'other'.*" : "");
        }
    }

    @Test
    void aStreamAnswersWhatCameBeforeAnUnreadableMessageAndThenSaysWhyItEnds() {
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        Collected<ModelStreamInferResponse> replies = new Collected<>();
        StreamObserver<byte[]> stream = ClientCalls.asyncBidiStreamingCall(
                callOfBytes(GRPCInferenceServiceGrpc.getModelStreamInferMethod()), replies);
        stream.onNext(one().build().toByteArray());
        stream.onNext(new byte[] {-1});
        stream.onNext(one().build().toByteArray());
        await(() -> LOADER.last().runs.get() == 1);
        gate.complete(null);

        assertThat(replies.end.join().getCode()).isEqualTo(Code.INVALID_ARGUMENT);
        assertThat(replies.messages)
                .extracting(ModelStreamInferResponse::getErrorMessage)
                .containsExactly("");
    }

    @Test
    void refusesAnUnreadableMessage() {
        assertFails(
                () -> ClientCalls.blockingUnaryCall(
                        callOfBytes(GRPCInferenceServiceGrpc.getModelInferMethod()), new byte[] {-1}),
                Code.INVALID_ARGUMENT,
                "BAD_REQUEST",
                "not a whole message");
    }

    @Test
    void aCancelledStreamLeavesTheQueue() {
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        StreamObserver<ModelInferRequest> stream = open(server, new Collected<>());
        IntStream.range(0, 5).forEach(i -> stream.onNext(one().build()));
        await(() -> queued() == 4);

        stream.onError(Status.CANCELLED.asException());
        await(() -> queued() == 0);
        gate.complete(null);
    }

    @Test
    void loadsFilesUnloadsAndCounts() throws IOException {
        ModelRepositoryParameter content = ModelRepositoryParameter.newBuilder()
                .setBytesParam(ByteString.copyFromUtf8("fine"))
                .build();
        RepositoryModelLoadRequest load =
                RepositoryModelLoadRequest.newBuilder().setModelName("m").build();
        client.repositoryModelLoad(
                load.toBuilder().putParameters("file:2/model", content).build());
        assertThat(client.modelInfer(one().build()).getModelVersion()).isEqualTo("2");
        assertThat(client.modelStatistics(ModelStatisticsRequest.getDefaultInstance())
                        .getModelStatsList())
                .extracting(each -> each.getVersion() + ":"
                        + each.getInferenceStats().getSuccess().getCount())
                .containsExactly("1:0", "2:1");

        client.repositoryModelUnload(
                RepositoryModelUnloadRequest.newBuilder().setModelName("m").build());
        assertThat(isReady("m")).isFalse();
        assertFails(() -> client.modelInfer(one().build()), Code.UNAVAILABLE, "UNAVAILABLE", "unloaded");
        assertThat(client.repositoryIndex(RepositoryIndexRequest.getDefaultInstance())
                        .getModelsList())
                .extracting(ModelIndex::getState)
                .containsExactly("UNAVAILABLE", "UNAVAILABLE");
        client.repositoryModelLoad(load);
        assertThat(isReady("m")).isTrue();
    }

    @Test
    void hasHealthAndReflection() {
        await(() -> HealthGrpc.newBlockingStub(server.grpc())
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus()
                == ServingStatus.SERVING);
        Collected<ServerReflectionResponse> replies = new Collected<>();
        var asking = ServerReflectionGrpc.newStub(server.grpc()).serverReflectionInfo(replies);
        asking.onNext(ServerReflectionRequest.newBuilder().setListServices("").build());
        asking.onCompleted();
        replies.end.join();

        assertThat(replies.messages.get(0).getListServicesResponse().getServiceList())
                .extracting(ServiceResponse::getName)
                .contains("inference.GRPCInferenceService", "grpc.health.v1.Health");
    }

    @Test
    void aTakenPortStopsTheStartByName(@TempDir Path other) {
        int port = server.context().getBean(GrpcServer.class).port();
        assertThatThrownBy(() -> new TestServer(other, LOADER, "--paddock.models=", "--paddock.grpc.port=" + port))
                .cause()
                .isInstanceOf(PaddockException.class)
                .hasMessageContainingAll("port " + port + " of 127.0.0.1", "--paddock.grpc.port");
    }

    @Test
    void stoppingAnswersWhatHasComeAndEndsStreams(@TempDir Path other) throws Exception {
        FakeLoader loader = new FakeLoader();
        TestServer stopping = new TestServer(other, loader, "--paddock.models=", "--paddock.cpu.threads=1");
        stopping.upload("m", file("model", "fine")).expect(201);
        CompletableFuture<Void> gate = loader.last().holdRuns();
        Collected<HealthCheckResponse> health = new Collected<>();
        HealthGrpc.newStub(stopping.grpc()).watch(HealthCheckRequest.getDefaultInstance(), health);
        Collected<ModelStreamInferResponse> replies = new Collected<>();
        open(stopping, replies).onNext(one().build());
        await(() -> loader.last().runs.get() == 1);
        Future<ModelInferResponse> call =
                GRPCInferenceServiceGrpc.newFutureStub(stopping.grpc()).modelInfer(one().build());
        Scheduler scheduler = stopping.context().getBean(Scheduler.class);
        await(() -> scheduler.device("cpu").queuedRequests() == 1);

        CompletableFuture<Void> stopped = CompletableFuture.runAsync(stopping.context()::close);
        await(() -> health.messages.size() > 1
                && health.messages.get(health.messages.size() - 1).getStatus() == ServingStatus.NOT_SERVING);
        gate.complete(null);

        assertThat(call.get().getOutputsCount()).isEqualTo(1);
        assertThat(replies.end.join().getCode()).isEqualTo(Code.UNAVAILABLE);
        assertThat(replies.messages)
                .extracting(ModelStreamInferResponse::getErrorMessage)
                .containsExactly("");
        stopped.join();
        stopping.close();
    }

    private static StreamObserver<ModelInferRequest> open(TestServer at, Collected<ModelStreamInferResponse> replies) {
        return GRPCInferenceServiceGrpc.newStub(at.grpc()).modelStreamInfer(replies);
    }

    private static <R> ClientCall<byte[], R> callOfBytes(MethodDescriptor<?, R> method) {
        MethodDescriptor.Marshaller<byte[]> bytes = new MethodDescriptor.Marshaller<>() {
            @Override
            public InputStream stream(byte[] message) {
                return new ByteArrayInputStream(message);
            }

            @Override
            public byte[] parse(InputStream message) {
                throw new UnsupportedOperationException("Requests are only sent.");
            }
        };
        return server.grpc()
                .newCall(method.toBuilder(bytes, method.getResponseMarshaller()).build(), CallOptions.DEFAULT);
    }

    private static Scheduler scheduler() {
        return server.context().getBean(Scheduler.class);
    }

    private static int queued() {
        return scheduler().device("cpu").queuedRequests();
    }

    private static boolean isReady(String model) {
        return client.modelReady(ModelReadyRequest.newBuilder().setName(model).build())
                .getReady();
    }

    private static InferInputTensor.Builder input(String datatype, long... shape) {
        return InferInputTensor.newBuilder()
                .setName("x")
                .setDatatype(datatype)
                .addAllShape(LongStream.of(shape).boxed().toList());
    }

    private static InferTensorContents.Builder contents() {
        return InferTensorContents.newBuilder();
    }

    private static InferParameter.Builder number(long value) {
        return InferParameter.newBuilder().setInt64Param(value);
    }

    private static ModelInferRequest.Builder request(InferInputTensor.Builder input) {
        return ModelInferRequest.newBuilder().setModelName("m").addInputs(input);
    }

    private static ModelInferRequest.Builder one() {
        return request(input("FP32", 1)).addRawInputContents(ByteString.fromHex("0000803f"));
    }

    private static ModelInferRequest bytesRequest(byte[] bytes) {
        return request(input("UINT8", bytes.length))
                .addRawInputContents(ByteString.copyFrom(bytes))
                .build();
    }

    private static Metadata.Key<String> key(String name) {
        return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
    }

    private static void assertEchoes(InferInputTensor.Builder input, String hex) {
        ModelInferResponse reply = client.modelInfer(request(input).build());
        assertThat(reply.getRawOutputContents(0)).isEqualTo(ByteString.fromHex(hex));
        assertThat(reply.getOutputs(0).getShapeList()).isEqualTo(input.getShapeList());
    }

    private static void assertInvalid(ModelInferRequest.Builder request, String words) {
        assertFails(() -> client.modelInfer(request.build()), Code.INVALID_ARGUMENT, "BAD_", words);
    }

    private static void assertFails(ThrowingCallable call, Code status, String code, String words) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(StatusRuntimeException.class, error -> {
                    assertThat(error.getStatus().getCode()).isEqualTo(status);
                    assertThat(error.getTrailers().get(CODE)).startsWith(code);
                });
    }

    private static final class Collected<T> implements StreamObserver<T> {
        final List<T> messages = new CopyOnWriteArrayList<>();
        final CompletableFuture<Status> end = new CompletableFuture<>();

        @Override
        public void onNext(T message) {
            messages.add(message);
        }

        @Override
        public void onError(Throwable failure) {
            end.complete(Status.fromThrowable(failure));
        }

        @Override
        public void onCompleted() {
            end.complete(Status.OK);
        }
    }
}
