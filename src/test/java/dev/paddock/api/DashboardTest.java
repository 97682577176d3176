package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Reply;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DashboardTest {
    private static final String SCRIPT = "/assets/index-a1B2_c-4.js";

    private static TestServer server;

    @BeforeAll
    static void start(@TempDir Path data) {
        server = new TestServer(data, null, "--paddock.models=");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/",
                "/upload",
                "/access",
                "/monitor?window=1h",
                "/models/a.js/graph",
                "/pipelines",
                "/pipelines/ocr"
            })
    void everyViewIsThePageUnderItsPolicy(String path) {
        Reply page = get(path, "Accept", "text/html");

        assertThat(page.status()).isEqualTo(200);
        assertThat(header(page, "Content-Type")).startsWith("text/html");
        assertThat(header(page, "Cache-Control")).isEqualTo("no-cache");
        assertThat(header(page, "Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/api/none", "/v2/none", "/actuator/none", "/none", "/assets", "/assets/old.js", "/assets/a/b.js"
            })
    void otherPathsAreNotFound(String path) {
        Reply reply = get(path, "Accept", "text/html");

        assertThat(reply.status()).isEqualTo(404);
        assertThat(header(reply, "Content-Type")).contains("json");
    }

    @Test
    void aHashedFileIsCachedForLongAndCompressedOnRequest() throws IOException {
        Reply plain = server.get(SCRIPT);
        Reply packed = get(SCRIPT, "Accept-Encoding", "br, gzip;q=0.5");

        assertThat(header(plain, "Content-Type")).startsWith("text/javascript");
        assertThat(header(plain, "Cache-Control")).contains("max-age=31536000", "immutable");
        assertThat(header(packed, "Content-Encoding")).isEqualTo("gzip");
        assertThat(new GZIPInputStream(new ByteArrayInputStream(packed.body()))).hasBinaryContent(plain.body());
        assertThat(get(SCRIPT, "Accept-Encoding", "gzip;q=0, br").body()).isEqualTo(plain.body());
    }

    @Test
    void onlyReadingIsAllowed() {
        Reply reply = server.delete("/models/digits");

        assertThat(reply.status()).isEqualTo(405);
        assertThat(header(reply, "Allow")).isEqualTo("GET, HEAD");
    }

    private static Reply get(String path, String... headers) {
        return server.send("GET", path, BodyPublishers.noBody(), headers).join();
    }

    private static String header(Reply reply, String name) {
        return reply.headers().firstValue(name).orElse("");
    }
}
