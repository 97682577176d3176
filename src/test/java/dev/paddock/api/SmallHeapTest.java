package dev.paddock.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.format.Oversized;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Passes each limit of a server in a process of its own, which ends if its small heap ever runs out. */
class SmallHeapTest {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String INFER = "/v2/models/outer/infer";

    /** The limits that are not here keep their defaults. */
    private static final List<String> LIMITS = List.of(
            "upload-size=32MB",
            "upload-files=50",
            "unpacked-size=280MB",
            "archive-entries=2000",
            "program-operators=20000",
            "tensor-size=4MB",
            "folding-time=5s",
            "request-size=16MB",
            "run-memory=32MB",
            "timeout=8s",
            "idle-timeout=4s",
            "client-timeout=3s",
            "slowest-transfer=1KB",
            "body-timeout=10s");

    private static Process server;
    private static int port;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx192m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.paddock.cli.Paddock",
                "serve",
                "--server.port=0",
                "--paddock.grpc.port=0",
                "--paddock.models=",
                "--paddock.data=" + folder.resolve("data")));
        LIMITS.forEach(limit -> command.add("--paddock.limits." + limit));
        Path log = folder.resolve("log");
        server = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Matcher ready = Pattern.compile("Paddock is ready at http://127.0.0.1:(\\d+)\\s")
                .matcher("");
        while (!ready.reset(Files.readString(log)).find()) {
            assertThat(server.isAlive()).as(Files.readString(log)).isTrue();
            Thread.sleep(200);
        }
        port = Integer.parseInt(ready.group(1));
        upload("outer", Part.file("model", Oversized.outerProduct())).expect(201);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        server.destroyForcibly().waitFor();
    }

    @AfterEach
    void stillAnswers() throws Exception {
        // The products are 1 2 / 2 4, and their cumulative sums 1 2 / 3 6.
        Reply reply = post(INFER, request("[2,1]", "1,2")).expect(200);
        assertThat(reply.json().at("/outputs/0/data/0").doubleValue()).isEqualTo(12);
    }

    @Test
    void uploads() throws Exception {
        refuses("upload-size", new byte[33 << 20]);
        Part[] parts = Collections.nCopies(51, Part.file("a", "b")).toArray(Part[]::new);
        expect(upload("large", parts), 413, "paddock.limits.upload-files");
    }

    @Test
    void archives() throws Exception {
        refuses("unpacked-size", Oversized.repeated("", 'a', 4096));
        refuses("archive-entries", Oversized.entries(2001));
        refuses("archive-depth", Oversized.nestedArchives(5));
    }

    @Test
    void programs() throws Exception {
        refuses("program-size", Oversized.repeated("{\"base_code\":0,", ' ', 257));
        refuses("program-operators", Oversized.operators(20_001));
        refuses("program-depth", Oversized.nestedBranches(101));
        refuses("program-depth", Oversized.json("[".repeat(100_000)));
        expect(
                upload("large", Part.file("model", Oversized.json("[" + "{},".repeat(10_000_000) + "{}]"))),
                413,
                "-Xmx");
    }

    @Test
    void filesThatWouldFillTheHeapAsTheyAreParsed() throws Exception {
        refuses("archive-entries", Oversized.entries(200_000));
        for (byte[] model : List.of(Oversized.fields(10_000_000), Oversized.pickledDictionaries(3_900_000))) {
            expect(upload("large", Part.file("model", model)), 413, "-Xmx");
        }
    }

    @Test
    void folding() throws Exception {
        refuses("folding-size", Oversized.constants(300, 1 << 20));
        refuses("folding-time", Oversized.slowConstant());
    }

    @Test
    void tensors() throws Exception {
        int elements = (1 << 20) + 1;
        refuses("tensor-size", Oversized.parameter(elements));
        expect(
                post(INFER, request("[" + elements + ",1]", "0,".repeat(elements - 1) + "0")),
                413,
                "paddock.limits.tensor-size");
        expect(post(INFER, request("[2000000000,1]", "0")), 400, "2000000000");
    }

    @Test
    void requests() throws Exception {
        expect(post(INFER, new byte[17 << 20]), 413, "paddock.limits.request-size");
        expect(
                post(INFER, Oversized.repeated("{", ' ', 4096), "Content-Encoding", "gzip"),
                413,
                "paddock.limits.request-size");
    }

    @Test
    void runs() throws Exception {
        expect(post(INFER, request("[20000,1]", "0,".repeat(19_999) + "0")), 413, "paddock.limits.run-memory");
        upload("endless", Part.file("model", Oversized.endless())).expect(201);
        expect(post("/v2/models/endless/infer", request("[1]", "1")), 504, "paddock.limits.timeout");
    }

    @Test
    void aClientThatTricklesItsHeadersIsDropped() throws IOException {
        assertThat(trickle("GET /v2/health/live HTTP/1.1\r\nHost: localhost\r\nX: ", "a"))
                .doesNotContain(" 200 ");
    }

    @Test
    void aClientThatTricklesOrStopsItsBodyIsDroppedAndItsMemoryFreed() throws Exception {
        // Were they kept, the third of these reservations would not fit.
        for (String drop : List.of(" ", "", " ")) {
            assertThat(trickle(head(INFER, 15 << 20), drop)).contains(" 408 ", "paddock.limits.slowest-transfer");
        }
    }

    @Test
    void aRefusedBodyCannotTrickleEither() throws IOException {
        assertThat(trickle(head("/v2/models/absent/infer", 1 << 20), " ")).contains(" 404 ");
    }

    @Test
    void aBodyThatKeepsThePaceMustStillEnd() throws IOException {
        assertThat(trickle(head(INFER, 200_000), " ".repeat(1000))).contains(" 400 ", "paddock.limits.body-timeout");
    }

    @Test
    void anIdleConnectionIsClosed() throws IOException {
        assertThat(trickle("GET /v2/health/live HTTP/1.1\r\nHost: localhost\r\n\r\n", ""))
                .contains(" 200 ");
    }

    private static String head(String path, int length) {
        return "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %s\r\n\r\n{".formatted(path, length);
    }

    /** Sends a drop ten times a second, and returns what the server said before it closed the connection. */
    private static String trickle(String start, String drop) throws IOException {
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(100);
            socket.getOutputStream().write(start.getBytes(ISO_8859_1));
            // The count only keeps a broken server from hanging the test.
            for (int drops = 0; drops < 900; drops++) {
                try {
                    socket.getInputStream().transferTo(said);
                    return said.toString(ISO_8859_1);
                } catch (SocketTimeoutException stillOpen) {
                    socket.getOutputStream().write(drop.getBytes(ISO_8859_1));
                }
            }
        } catch (SocketException reset) {
            return said.toString(ISO_8859_1);
        }
        throw new AssertionError("The connection is still open, after: " + said);
    }

    private static byte[] request(String shape, String data) {
        return "{\"inputs\":[{\"name\":\"x\",\"datatype\":\"FP32\",\"shape\":%s,\"data\":[%s]}]}"
                .formatted(shape, data)
                .getBytes(ISO_8859_1);
    }

    private static void refuses(String limit, byte[] model) throws Exception {
        expect(upload("large", Part.file("model", model)), 413, "paddock.limits." + limit);
    }

    private static void expect(Reply reply, int status, String words) {
        assertThat(reply.expect(status).text()).contains(words);
    }

    private static Reply upload(String model, Part... parts) throws Exception {
        return post(
                "/api/models/" + model + "/versions",
                TestServer.multipart(parts),
                "Content-Type",
                TestServer.MULTIPART);
    }

    private static Reply post(String path, byte[] body, String... headers) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        if (headers.length > 0) {
            request.headers(headers);
        }
        HttpResponse<byte[]> reply = CLIENT.send(
                request.POST(HttpRequest.BodyPublishers.ofByteArray(body)).build(),
                HttpResponse.BodyHandlers.ofByteArray());
        return new Reply(reply.statusCode(), reply.headers(), reply.body());
    }
}
