package dev.paddock.api;

import static dev.paddock.scheduler.FakeModel.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.RunOptions;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Session;
import dev.paddock.inference.Urgency;
import dev.paddock.scheduler.Deadline;
import dev.paddock.scheduler.FakeModel;
import dev.paddock.scheduler.Job;
import dev.paddock.scheduler.Priority;
import dev.paddock.scheduler.Reservation;
import dev.paddock.scheduler.Scheduler;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole server, with its engine, under many clients at once. */
@Timeout(300)
class BusyServerTest {
    private static final int CLIENTS = 16;
    private static final int WORKERS = 2;
    private static final int REQUESTS_EACH = 4;
    private static final int[][] PICTURES = {{28, 28}, {25, 31}, {8, 75}};

    @TempDir
    static Path data;

    private static TestServer server;
    private static Scheduler scheduler;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeAll
    static void start() {
        server = new TestServer(
                data,
                null,
                "--paddock.models=",
                "--paddock.cpu.threads=" + WORKERS,
                "--paddock.limits.queue-length=32");
        scheduler = server.context().getBean(Scheduler.class);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void allMemoryIsGivenBack() {
        threads.shutdown();
        await(() -> scheduler.isIdle() && scheduler.memory().used() == 0);
    }

    @Test
    void clientsGetToTheBitWhatTheyGotAloneWhileVersionsComeAndGo() throws Exception {
        List<Tensor> inputs = IntStream.range(0, CLIENTS * REQUESTS_EACH)
                .mapToObj(seed -> pictures(seed, 1 + seed / PICTURES.length % 3))
                .toList();
        // Odd and even versions have different weights.
        byte[][][] alone = new byte[2][][];
        for (int version = 1; version <= 2; version++) {
            upload("m", version);
            alone[version % 2] =
                    inputs.stream().map(x -> answerOf(infer("m", x))).toArray(byte[][]::new);
        }
        assertThat(alone[0][0]).isNotEqualTo(alone[1][0]);

        AtomicBoolean finished = new AtomicBoolean();
        Set<Integer> answering = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Void>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(client -> CompletableFuture.runAsync(
                        () -> {
                            for (int turn = 0; !finished.get(); turn++) {
                                int request = client * REQUESTS_EACH + turn % REQUESTS_EACH;
                                Reply reply = infer("m", inputs.get(request));
                                int version = versionOf(reply);
                                assertThat(answerOf(reply)).isEqualTo(alone[version % 2][request]);
                                answering.add(version);
                            }
                        },
                        threads))
                .toList();
        BooleanSupplier oneFailed = () -> clients.stream().anyMatch(CompletableFuture::isDone);
        try {
            for (int next = 3; next <= 10 && !oneFailed.getAsBoolean(); next++) {
                int version = next;
                upload("m", version);
                await(() -> answering.contains(version) || oneFailed.getAsBoolean());
                // The clients are made to wait, so that batches are sure to form, and to outlive their version.
                CompletableFuture<Void> gate = occupyWorkers();
                // Those in batches that gave way to the gate wait too, but never join the queue.
                long patience = System.nanoTime() + Duration.ofSeconds(1).toNanos();
                await(() -> scheduler.device("cpu").queuedRequests() >= CLIENTS / 2 || System.nanoTime() > patience);
                server.delete("/api/models/m/versions/" + (version % 3 == 0 ? version : oldest("m")))
                        .expect(204);
                gate.complete(null);
            }
        } finally {
            finished.set(true);
        }
        clients.forEach(CompletableFuture::join);
        assertThat(answering).contains(3, 4, 5, 6, 7, 8, 9, 10);
        assertThat(server.get("/v2/models/m/stats").json().findValues("batch_size"))
                .as("batches with more rows than any one request")
                .anyMatch(rows -> rows.asInt() > 3);
    }

    @Test
    void aSessionsRunsAreMergedAndNeverRefusedThoughTheyOutnumberTheQueue() throws IOException {
        upload("crops", 1);
        InferenceService inference = server.context().getBean(InferenceService.class);
        try (Session session = inference.begin(Urgency.USUAL)) {
            Session.Target target = session.open("crops", null);
            assertThat(target.model().whyUnbatchable()).isEmpty();
            List<Map<String, Tensor>> crops = IntStream.range(0, 150)
                    .mapToObj(seed -> Map.of("image", pictures(seed, 1)))
                    .toList();
            CompletableFuture<Void> gate = occupyWorkers();
            var runs = CompletableFuture.supplyAsync(
                    () -> crops.stream().map(target::submit).toList(), threads);
            await(() -> scheduler.device("cpu").queuedRequests() == 64);
            assertThat(runs).as("the window is full").isNotDone();
            assertThat(session.memory().bytes()).isPositive();
            gate.complete(null);

            for (int i = 0; i < crops.size(); i++) {
                assertThat(Session.await(runs.join().get(i)).get(0).tensor().floats())
                        .isEqualTo(
                                target.model().run(crops.get(i)).get(0).tensor().floats());
            }
        }
    }

    @Test
    void closingASessionWithdrawsItsRuns() throws IOException {
        upload("left", 1);
        CompletableFuture<Void> gate = occupyWorkers();
        CompletableFuture<List<NamedTensor>> run;
        try (Session session = server.context().getBean(InferenceService.class).begin(Urgency.USUAL)) {
            run = session.open("left", null).submit(Map.of("image", pictures(0, 1)));
        }
        assertThat(scheduler.device("cpu").queuedRequests()).isZero();
        assertThatThrownBy(() -> Session.await(run)).hasMessageContaining("cancelled");
        gate.complete(null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/v2/models/gone/infer", "/v1/models/gone:predict", "/api/models/gone/predict"})
    void aRequestIsNotRunOnceItsClientHasHungUp(String path) throws IOException {
        server.upload("gone", digits("inference.json"), digits("inference.pdiparams"), digits("inference.yml"))
                .expect(201);
        CompletableFuture<Void> gate = occupyWorkers();
        try {
            try (Socket client = connect()) {
                client.getOutputStream().write(request(path, ""));
                await(() -> scheduler.device("cpu").queuedRequests() == 1);
            }
            await(() -> scheduler.device("cpu").queuedRequests() == 0);
        } finally {
            gate.complete(null);
        }

        assertThat(server.get("/v2/models/gone/stats").json().findValues("execution_count"))
                .isNotEmpty()
                .allMatch(runs -> runs.asInt() == 0);
    }

    @Test
    void aPipelinedRequestIsKeptWhileTheOneBeforeItWaits() throws IOException, InterruptedException {
        upload("piped", 1);
        CompletableFuture<Void> gate = occupyWorkers();
        try (Socket client = connect()) {
            client.getOutputStream().write(request("/v2/models/piped/infer", ""));
            await(() -> scheduler.device("cpu").queuedRequests() == 1);
            client.getOutputStream().write(request("/v2/models/piped/infer", "Connection: close\r\n"));
            // Long enough for the server to look at the connection a few times.
            Thread.sleep(400);
            gate.complete(null);

            String replies = new String(client.getInputStream().readAllBytes(), UTF_8);
            assertThat(replies.split("HTTP/1.1 200", -1)).as(replies).hasSize(3);
        }
    }

    @Test
    void aRequestIsRefusedWhileOthersHoldTheMemory() throws IOException {
        upload("tight", 1);
        try (Reservation others = scheduler.memory().reserve()) {
            others.force(scheduler.memory().capacity() - 100);
            Reply refusal = post("tight", pictures(0, 1));
            refusal.expectError(429, "memory");
            assertThat(refusal.header("Retry-After")).isNotEmpty();
        }
        infer("tight", pictures(0, 1));
    }

    @Test
    void aRequestCanShortenTheServersTimeLimitButNotLengthenIt() {
        ModelRegistry registry = server.context().getBean(ModelRegistry.class);
        Duration day = Duration.ofDays(1);
        Map.of(day, Duration.ZERO, Duration.ZERO, day).forEach((limit, asked) -> {
            try (Session session = new InferenceService(registry, scheduler, limit)
                    .begin(new Urgency(Priority.NORMAL, Optional.of(asked)))) {
                assertThatThrownBy(session::checkDeadline).hasMessageContaining("deadline of 0 s");
            }
        });
    }

    private static Part digits(String file) throws IOException {
        return Part.file(file, Files.readAllBytes(Path.of("models/digits", file)));
    }

    private static Socket connect() throws IOException {
        return new Socket(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort());
    }

    /** One black picture, in the form that the route takes. */
    private static byte[] request(String path, String headers) throws IOException {
        List<?> picture = nCopies(3, nCopies(28, nCopies(28, 0)));
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        if (path.startsWith("/api")) {
            ImageIO.write(new BufferedImage(28, 28, BufferedImage.TYPE_INT_RGB), "png", body);
        } else {
            String form = path.startsWith("/v1") ? "{\"instances\":[%s]}" : """
                    {"inputs":[{"name":"image","datatype":"FP32","shape":[1,3,28,28],"data":[%s]}]}""";
            body.writeBytes(form.formatted(picture).getBytes(UTF_8));
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.writeBytes("POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %s\r\n%s\r\n"
                .formatted(path, body.size(), headers)
                .getBytes(UTF_8));
        body.writeTo(whole);
        return whole.toByteArray();
    }

    private static int oldest(String model) {
        return server.get("/v2/models/" + model)
                .json()
                .get("versions")
                .valueStream()
                .mapToInt(version -> Integer.parseInt(version.stringValue()))
                .min()
                .orElseThrow();
    }

    private static CompletableFuture<Void> occupyWorkers() {
        FakeModel blocker = new FakeModel();
        CompletableFuture<Void> gate = blocker.holdRuns();
        for (int i = 0; i < WORKERS; i++) {
            Job.Terms terms = Job.Terms.of(Deadline.after(Duration.ofMinutes(5)), Priority.HIGH);
            scheduler.submit(new Job(blocker, Map.of(), RunOptions.defaults(), terms, (queued, ran) -> {}, () -> {}));
        }
        await(() -> blocker.runs.get() == WORKERS);
        return gate;
    }

    /** The sample model, for pictures of any size, with its last weight changed in even versions. */
    private static void upload(String model, int version) throws IOException {
        byte[] weights = Files.readAllBytes(Path.of("models/digits/inference.pdiparams"));
        if (version % 2 == 0) {
            ByteBuffer.wrap(weights).order(ByteOrder.LITTLE_ENDIAN).putFloat(weights.length - Float.BYTES, 0.75f);
        }
        server.upload(
                        model,
                        Part.file("inference.json", Files.readAllBytes(Path.of("models/digits/inference.json"))),
                        Part.file("inference.pdiparams", weights),
                        Part.field("settings", "{\"shapes\":{\"image\":[-1,3,-1,-1]}}"))
                .expect(201);
    }

    private static Tensor pictures(int seed, int count) {
        int[] size = PICTURES[seed % PICTURES.length];
        Tensor x = Tensor.zeros(DType.FLOAT32, count, 3, size[0], size[1]);
        SplittableRandom random = new SplittableRandom(seed);
        IntStream.range(0, x.size()).forEach(i -> x.setDouble(i, random.nextDouble()));
        return x;
    }

    private static Reply infer(String model, Tensor x) {
        return post(model, x).expect(200);
    }

    private static Reply post(String model, Tensor x) {
        byte[] head =
                """
                {"inputs":[{"name":"image","datatype":"FP32","shape":%s,"parameters":{"binary_data_size":%s}}],
                 "parameters":{"binary_data_output":true}}""".formatted(Arrays.toString(x.shape()), TensorBytes.length(x)).getBytes(UTF_8);
        ByteBuffer body =
                ByteBuffer.allocate(head.length + x.size() * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        body.put(head).asFloatBuffer().put(x.floats());
        return server.post(
                "/v2/models/" + model + "/infer", body.array(), InferRoute.JSON_LENGTH, Integer.toString(head.length));
    }

    private static int versionOf(Reply reply) {
        int length = Integer.parseInt(reply.header(InferRoute.JSON_LENGTH));
        return Integer.parseInt(Json.MAPPER
                .readTree(reply.body(), 0, length)
                .get("model_version")
                .stringValue());
    }

    private static byte[] answerOf(Reply reply) {
        return Arrays.copyOfRange(
                reply.body(), Integer.parseInt(reply.header(InferRoute.JSON_LENGTH)), reply.body().length);
    }
}
