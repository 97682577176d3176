package dev.paddock.api;

import static dev.paddock.scheduler.FakeModel.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.sun.net.httpserver.HttpServer;
import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.inference.FakeLoader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** Meters, history, request ids, traces and draining, on fake models. */
class MonitoringTest {
    private static final String REQUEST =
            "{\"inputs\": [{\"name\": \"x\", \"datatype\": \"FP32\", \"shape\": [1], \"data\": [1]}]}";
    private static final FakeLoader LOADER = new FakeLoader();

    @TempDir
    static Path data;

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(data, LOADER, "--paddock.models=", "--paddock.cpu.threads=1");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void trafficShowsInTheHistoryTheListAndTheMetersUntilItsModelIsDeleted() {
        server.upload("seen", Part.file("f", "one")).expect(201);
        server.upload("seen", Part.file("f", "two")).expect(201);
        IntStream.range(0, 3)
                .forEach(i -> server.post("/v2/models/seen/infer", REQUEST).expect(200));
        server.post("/v2/models/seen/versions/1/infer", "{").expect(400);

        await(() -> server.get("/api/monitor?model=seen")
                        .json()
                        .at("/total/requests")
                        .intValue()
                == 4);
        for (String window : List.of("5m", "1h")) {
            JsonNode history = server.get("/api/monitor?device=cpu&model=seen&version=2&window=" + window)
                    .json();
            assertThat(history.at("/total/outcomes"))
                    .hasToString("{\"success\":3,\"refused\":0,\"overloaded\":0,\"timeout\":0,\"error\":0}");
            assertThat(history.at("/total/p99_ms").doubleValue()).isPositive();
            assertThat(history.at("/models/0/name").stringValue()).isEqualTo("seen");
            assertThat(history.get("points")
                            .valueStream()
                            .mapToInt(point -> point.get("requests").intValue())
                            .sum())
                    .isEqualTo(3);
            assertThat(history.at("/devices/0/points")).hasSameSizeAs(history.get("points"));
        }
        JsonNode model = server.get("/api/models/seen").json();
        assertThat(model.at("/traffic/requests").intValue()).isEqualTo(4);
        assertThat(model.at("/versions/0/traffic/outcomes/refused").intValue()).isEqualTo(1);
        assertThat(model.at("/versions/0/traffic/p50_ms").isNull()).isTrue();
        assertThat(server.get("/actuator/prometheus").text())
                .contains("paddock_requests_total{device=\"cpu\",model=\"seen\",outcome=\"success\",version=\"2\"} 3")
                .contains("paddock_batch_size_count{device=\"cpu\",model=\"seen\",version=\"2\"} 3");

        server.delete("/api/models/seen").expect(204);
        server.post("/v2/models/seen/infer", REQUEST).expect(404);
        assertThat(server.get("/actuator/prometheus").text()).doesNotContain("\"seen\"");
        assertThat(server.get("/api/monitor").text()).doesNotContain("\"seen\"");
    }

    @Test
    void theHistoryRefusesWhatItDoesNotKnow() {
        server.get("/api/monitor?window=1d").expectProblem(400, "BAD_REQUEST", "'1d'");
        server.get("/api/monitor?device=tpu").expectProblem(400, "BAD_REQUEST", "'tpu'");
        server.get("/api/monitor?version=1").expectProblem(400, "BAD_REQUEST", "'model'");
        server.get("/api/monitor?model=nobody").expectProblem(404, "NOT_FOUND", "'nobody'");
    }

    @Test
    void aDeviceShowsItsWorkItsQueueAndItsVersions() {
        server.upload("held", Part.file("f", "one")).expect(201);
        CompletableFuture<Void> gate = LOADER.last().holdRuns();
        List<CompletableFuture<Reply>> replies = IntStream.range(0, 3)
                .mapToObj(i -> server.send("POST", "/v2/models/held/infer", BodyPublishers.ofString(REQUEST)))
                .toList();
        try {
            await(() -> cpu().get("queued").intValue() == 2);
            assertThat(cpu().get("busy_workers").intValue()).isEqualTo(1);
            assertThat(cpu().get("versions").findValuesAsString("model")).contains("held");
            assertThat(server.get("/actuator/prometheus").text())
                    .contains("paddock_version_queued{device=\"cpu\",model=\"held\",version=\"1\"} 2");
        } finally {
            gate.complete(null);
        }
        replies.forEach(reply -> reply.join().expect(200));
        await(() -> cpu().get("busy_share").doubleValue() > 0);
    }

    @Test
    void aRequestsIdIsInItsReplyAndItsLogLines() {
        List<String> logged = new CopyOnWriteArrayList<>();
        AppenderBase<ILoggingEvent> log = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                logged.add(event.getMDCPropertyMap().get("request_id") + " " + event.getFormattedMessage());
            }
        };
        log.start();
        Logger logger = (Logger) LoggerFactory.getLogger("dev.paddock");
        server.upload("named", Part.file("f", "one")).expect(201);
        LOADER.last().duringRun = () -> {
            throw new IllegalStateException("A fault that the log should tie to its request.");
        };
        logger.addAppender(log);
        try {
            Reply failed = server.post("/v2/models/named/infer", REQUEST, "X-Request-Id", "mine-1");
            assertThat(failed.expect(500).header("X-Request-Id")).isEqualTo("mine-1");
            assertThat(logged).anyMatch(line -> line.startsWith("mine-1 ") && line.endsWith("failed"));
        } finally {
            logger.detachAppender(log);
        }
        assertThat(server.post("/api/nowhere", "", "X-Request-Id", "a] ERROR [b")
                        .header("X-Request-Id"))
                .matches("[0-9a-f]{16}")
                .isNotEqualTo(server.get("/api/models").header("X-Request-Id"));
    }

    /** Stopping is also what sends the last spans. */
    @Test
    void aStoppingServerFinishesItsRequestsAndSendsTheirTraces(@TempDir Path folder) throws Exception {
        List<UnknownFieldSet> spans = new CopyOnWriteArrayList<>();
        HttpServer collector = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        collector.createContext("/v1/traces", call -> {
            if ("secret".equals(call.getRequestHeaders().getFirst("key"))) {
                // OTLP's request holds resource_spans (1), scope_spans (2) and spans (2).
                parts(UnknownFieldSet.parseFrom(call.getRequestBody().readAllBytes()), 1)
                        .flatMap(resource -> parts(resource, 2))
                        .flatMap(scope -> parts(scope, 2))
                        .forEach(spans::add);
            }
            call.sendResponseHeaders(200, -1);
            call.close();
        });
        collector.start();
        String trace = "0af7651916cd43dd8448eb211c80319c";
        FakeLoader loader = new FakeLoader();
        try (TestServer traced = new TestServer(
                folder,
                loader,
                "--paddock.models=",
                "--paddock.tracing.sample=0",
                "--paddock.tracing.headers.key=secret",
                "--paddock.tracing.endpoint=http://127.0.0.1:%s/v1/traces"
                        .formatted(collector.getAddress().getPort()))) {
            traced.upload("m", Part.file("f", "one")).expect(201);
            traced.post("/v2/models/m/infer", REQUEST).expect(200);
            CompletableFuture<Void> gate = loader.last().holdRuns();
            CompletableFuture<Reply> underWay = traced.send(
                    "POST",
                    "/v2/models/m/infer",
                    BodyPublishers.ofString(REQUEST),
                    "traceparent",
                    "00-" + trace + "-b7ad6b7169203331-01");
            await(() -> loader.last().runs.get() == 2);

            CompletableFuture<Void> stopped =
                    CompletableFuture.runAsync(traced::close, task -> new Thread(task).start());
            // Tomcat waits for requests under way on a thread of this name.
            await(() -> Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().equals("tomcat-shutdown")));
            gate.complete(null);
            underWay.join().expect(200);
            stopped.join();
        } finally {
            collector.stop(0);
        }

        // A span's fields: trace_id (1), span_id (2), parent_span_id (4), name (5).
        assertThat(spans)
                .extracting(span -> field(span, 5).toStringUtf8())
                .containsExactly("queue", "compute", "POST /v2/models/{name}/infer");
        assertThat(spans).extracting(span -> hex(span, 1)).containsOnly(trace);
        String request = hex(spans.get(2), 2);
        assertThat(spans).extracting(span -> hex(span, 4)).containsExactly(request, request, "b7ad6b7169203331");
        assertThat(new String(spans.get(1).toByteArray(), UTF_8)).contains("paddock.model", "paddock.device", "cpu");
    }

    private static JsonNode cpu() {
        return server.get("/api/devices").json().at("/devices/0");
    }

    private static Stream<UnknownFieldSet> parts(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream().map(bytes -> {
            try {
                return UnknownFieldSet.parseFrom(bytes);
            } catch (InvalidProtocolBufferException malformed) {
                throw new UncheckedIOException(malformed);
            }
        });
    }

    private static ByteString field(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().get(0);
    }

    private static String hex(UnknownFieldSet message, int field) {
        return HexFormat.of().formatHex(field(message, field).toByteArray());
    }
}
