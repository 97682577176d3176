package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gradients and explanations over HTTP, on the sample model's picture of a 3. */
class ExplainTest {
    private static final String EXPLAIN = "/api/models/digits/explain";
    private static final String INTEGRATED = "/api/models/digits/versions/1/explain?method=integrated_gradients";

    @TempDir
    static Path data;

    private static TestServer server;

    @BeforeAll
    static void start() {
        server = new TestServer(data, null, "--paddock.models=models");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void saliencyIsTheMagnitudeOfTheGradientThatInferGives() {
        ObjectNode weighted = request();
        ObjectNode cotangent = weighted.withArray("inputs")
                .addObject()
                .put("name", "fetch_name_0@GRAD")
                .put("datatype", "FP32");
        cotangent.putArray("shape").add(1).add(10);
        IntStream.range(0, 10).forEach(digit -> cotangent.withArray("data").add(digit == 3 ? 1 : 0));
        weighted.putArray("outputs").addObject().put("name", "image@GRAD");
        double[] gradient =
                part(post("/v2/models/digits/infer", weighted).expect(200).json(), "image@GRAD");

        JsonNode reply = post(EXPLAIN, request()).expect(200).json();

        assertThat(reply.get("outputs").findValuesAsString("name"))
                .containsExactly("attributions", "classes", "scores");
        assertThat(reply.at("/outputs/0/shape")).hasToString("[1,3,28,28]");
        assertThat(part(reply, "classes")).containsExactly(3);
        assertThat(part(reply, "attributions"))
                .containsExactly(Arrays.stream(gradient).map(Math::abs).toArray());
        assertThat(Arrays.stream(gradient).max().orElseThrow()).isPositive();
    }

    @Test
    void integratedGradientsAddUpToTheChangeOfTheChosenClass() {
        JsonNode reply = post(INTEGRATED + "&class=3&steps=512&input=image&output=fetch_name_0", request())
                .expect(200)
                .json();

        double change = part(reply, "scores")[0] - part(reply, "baseline_scores")[0];
        assertThat(change).isGreaterThan(0.5);
        assertThat(Arrays.stream(part(reply, "attributions")).sum()).isCloseTo(change, within(0.005));
    }

    @Test
    void nothingIsCreditedAgainstABaselineThatEqualsTheInput() {
        JsonNode reply = post(INTEGRATED + "&class=5&steps=2", withBaseline())
                .expect(200)
                .json();

        assertThat(part(reply, "classes")).containsExactly(5);
        assertThat(part(reply, "baseline_scores")).containsExactly(part(reply, "scores"));
        assertThat(part(reply, "attributions")).containsExactly(new double[3 * 28 * 28], within(0.0));
    }

    @Test
    void allTheRunsOfAnExplanationShareOneDeadline() {
        ObjectNode hurried = request();
        hurried.putObject("parameters").put("timeout", 20_000);
        post(INTEGRATED + "&steps=1024", hurried).expectProblem(504, "DEADLINE_EXCEEDED", "deadline");
    }

    @Test
    void refusesWhatItCannotExplain() {
        post(EXPLAIN + "?class=10", request()).expectProblem(400, "BAD_INPUT", "no class 10");
        post(EXPLAIN + "?class=three", request()).expectProblem(400, "BAD_REQUEST", "'class'");
        post(EXPLAIN + "?method=lime", request()).expectProblem(400, "BAD_REQUEST", "'method'");
        post(EXPLAIN + "?steps=8", request()).expectProblem(400, "BAD_REQUEST", "takes no steps");
        post(EXPLAIN, withBaseline()).expectProblem(400, "BAD_REQUEST", "takes no baseline");
        post(INTEGRATED + "&steps=1025", request()).expectProblem(400, "BAD_REQUEST", "1025 steps");
        post("/api/models/absent/explain", request()).expectProblem(404, "NOT_FOUND", "absent");
        ObjectNode misnamed = request();
        misnamed.putArray("outputs").addObject().put("name", "photo@GRAD");
        post(EXPLAIN, misnamed).expectProblem(400, "BAD_REQUEST", "no part 'photo@GRAD'");
        post("/v2/models/digits/infer", misnamed).expectError(400, "no input or parameter 'photo'");
    }

    private static ObjectNode request() {
        return (ObjectNode) Json.MAPPER.readTree(Path.of("models/digits/request.json"));
    }

    private static ObjectNode withBaseline() {
        ObjectNode request = request();
        request.withArray("inputs").add(((ObjectNode) request().at("/inputs/0")).put("name", "@BASELINE"));
        return request;
    }

    private static TestServer.Reply post(String path, JsonNode body) {
        return server.post(path, body.toString());
    }

    private static double[] part(JsonNode reply, String name) {
        return reply.get("outputs")
                .valueStream()
                .filter(output -> output.get("name").asString().equals(name))
                .flatMap(output -> output.get("data").valueStream())
                .mapToDouble(JsonNode::asDouble)
                .toArray();
    }
}
