package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.api.TestServer.Part;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.FakeLoader;
import dev.paddock.inference.InferenceService;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.Rehearsal;
import dev.paddock.inference.VersionListener;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RehearsalTest {
    @Test
    void runsTheModelsThatCanRunAndLeavesNoTrace(@TempDir Path data) throws IOException {
        FakeLoader loader = new FakeLoader();
        try (TestServer server = new TestServer(data, loader, "--paddock.models=")) {
            InferenceService inference = server.context().getBean(InferenceService.class);
            Rehearsal rehearsal = new Rehearsal(
                    server.context().getBean(ModelRegistry.class), inference, VersionListener.Factory.NONE);
            RehearsedRest rest = new RehearsedRest(server.context().getBean(ApiLimits.class));
            rehearsal.run(rest, Duration.ofMinutes(5));

            server.upload("sound", Part.file("model", "sound"));
            server.upload("cold", Part.file("model", "cold"));
            server.upload("refusing", Part.file("model", "refusing"));
            loader.last().duringRun = () -> {
                throw new PaddockException(ErrorCode.BAD_INPUT, "Not these.", "Send others.");
            };
            String before = new String(server.get("/v2/models/stats").body(), UTF_8);

            rehearsal.run(rest, Duration.ZERO);
            assertThat(loader.loaded).extracting(model -> model.runs.get()).containsExactly(0, 0, 0);

            rehearsal.run(rest, Duration.ofMinutes(5));
            assertThat(loader.loaded).extracting(model -> model.runs.get()).containsExactly(300, 0, 3);
            assertThat(new String(server.get("/v2/models/stats").body(), UTF_8))
                    .contains("sound")
                    .isEqualTo(before);
            assertThat(inference.scheduler().memory().used()).isZero();
        }
    }
}
