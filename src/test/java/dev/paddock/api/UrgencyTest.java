package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Reply;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.Session;
import dev.paddock.inference.Urgency;
import dev.paddock.task.ocr.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code priority} and {@code timeout}, on each kind of route that takes pictures. */
class UrgencyTest {
    private static final byte[] PAGE = Recorded.bytes("page.png");

    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = new TestServer(
                data,
                null,
                "--paddock.models=",
                "--paddock.limits.queue-length=8",
                "--paddock.paddlex.image-classification=page_orientation");
        OcrModels.uploadAll(server);
        OcrModels.define(server, "ocr", OcrModels.WHOLE_PIPELINE).expect(201);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    static Stream<String> routes() {
        return Stream.of("/api/models/detector/predict", "/api/pipelines/ocr/predict", "/ocr", "/image-classification");
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aTimeoutIsInMicrosecondsAndZeroMeansNone(String route) {
        assertThat(send(route, "timeout=1").expect(504).text()).contains("deadline of 0.000001 s");
        send(route, "timeout=0").expect(200);
        send(route, "timeout=" + Long.MAX_VALUE).expect(200);
    }

    @ParameterizedTest
    @MethodSource("routes")
    void lowPriorityLeavesHalfThePlacesToOthers(String route) {
        send(route, "priority=3").expect(200);
        InferenceService inference = server.context().getBean(InferenceService.class);
        List<Session> others =
                Stream.generate(() -> inference.begin(Urgency.USUAL)).limit(4).toList();
        try {
            assertThat(send(route, "priority=3").expect(429).header("Retry-After"))
                    .isNotEmpty();
            send(route, "priority=2").expect(200);
            send(route, "priority=1").expect(200);
        } finally {
            others.forEach(Session::close);
        }
    }

    @ParameterizedTest
    @MethodSource("routes")
    void whatIsNotACountIsRefused(String route) {
        for (String value : new String[] {"-1", "1.5", "soon", "", "9223372036854775808"}) {
            assertThat(send(route, "timeout=" + value).text()).contains("'timeout' cannot be", "microseconds");
            assertThat(send(route, "priority=" + value).text()).contains("'priority' cannot be", "3 for low");
        }
    }

    private static Reply send(String route, String query) {
        String path = route + "?" + query;
        return route.startsWith("/api")
                ? server.post(path, PAGE)
                : server.post(
                        path,
                        Json.object()
                                .put(route.equals("/ocr") ? "file" : "image", PAGE)
                                .toString());
    }
}
