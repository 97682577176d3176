package dev.paddock.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.web.servlet.mvc.method.RequestMappingInfo;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Holds the description and the server to each other. `.ci/checks/schemathesis` does the same for the replies. */
class OpenApiTest {
    private static final Set<String> METHODS = Set.of("get", "put", "post", "delete", "patch", "head", "options");

    /** Pages for people, which are not part of the API. */
    private static final Pattern PAGE = Pattern.compile("Dashboard.*|OpenApiController");

    @TempDir
    static Path data;

    private static TestServer server;
    private static JsonNode description;

    private record Operation(String method, String path, JsonNode facts) {
        @Override
        public String toString() {
            return method + " " + path;
        }
    }

    @BeforeAll
    static void start() {
        server = new TestServer(data, null, "--paddock.models=");
        description = server.get("/openapi.json").expect(200).json();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    void everyRouteIsDescribed() {
        List<String> routes = new ArrayList<>();
        server.context()
                .getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
                .getHandlerMethods()
                .forEach((mapping, handler) -> {
                    if (!PAGE.matcher(handler.getBeanType().getSimpleName()).matches()) {
                        routes.addAll(routesOf(mapping));
                    }
                });

        List<String> described =
                operations().map(operation -> unnamed(operation.toString())).toList();
        assertThat(routes)
                .isNotEmpty()
                .filteredOn(route -> !described.contains(route))
                .isEmpty();
    }

    /** By calling them, since some routes are filters, of which Spring has no list. */
    @Test
    void everyDescribedRouteIsThere() {
        assertThat(operations().filter(operation -> {
                    String path = operation.path().replaceAll("\\{[^}]+}", "1");
                    TestServer.Reply reply = server.send(operation.method(), path, BodyPublishers.noBody())
                            .join();
                    return reply.status() == 405 || reply.text().contains("There is no route");
                }))
                .isEmpty();
        assertThat(server.get("/api/nothing").text()).contains("There is no route");
    }

    @Test
    void everyOperationHasANameASummaryAndATag() {
        assertThat(operations()
                        .filter(operation -> !Stream.of("operationId", "summary", "tags", "responses")
                                .allMatch(operation.facts()::has)))
                .isEmpty();
        assertThat(operations().map(operation -> operation.facts().get("operationId")))
                .doesNotHaveDuplicates();
    }

    @Test
    void everyReferenceLeadsSomewhere() {
        assertThat(description.findValuesAsString("$ref"))
                .isNotEmpty()
                .filteredOn(reference -> !reference.startsWith("#/")
                        || description.at(reference.substring(1)).isMissingNode())
                .isEmpty();
    }

    @Test
    void twoPartsCannotSayTheSameThing() {
        ObjectNode whole = (ObjectNode) Json.MAPPER.readTree("{\"a\": {\"get\": {\"summary\": \"x\"}}}");

        OpenApi.merge(whole, Json.MAPPER.readTree("{\"a\": {\"put\": 1}}"), "two#");

        assertThat(whole.get("a").propertyNames()).containsExactly("get", "put");
        assertThatThrownBy(() -> OpenApi.merge(whole, Json.MAPPER.readTree("{\"a\": {\"put\": 2}}"), "three#"))
                .hasMessageContaining("three#/a/put");
    }

    @Test
    void thePageNeedsOnlyThisServer() {
        TestServer.Reply page = server.get("/docs").expect(200);
        List<String> links = Pattern.compile("(?:src|href)=\"(?!data:)([^\"]+)\"")
                .matcher(page.text())
                .results()
                .map(link -> link.group(1))
                .toList();

        assertThat(page.header("Content-Security-Policy")).startsWith("default-src 'self';");
        assertThat(links).hasSize(3).allSatisfy(link -> server.get("/" + link).expect(200));
        server.get("/docs/index.html").expect(404);
    }

    private static List<String> routesOf(RequestMappingInfo mapping) {
        assertThat(mapping.getMethodsCondition().getMethods())
                .as("The methods of %s", mapping)
                .isNotEmpty();
        return mapping.getMethodsCondition().getMethods().stream()
                .flatMap(method -> mapping.getPatternValues().stream().map(path -> unnamed(method + " " + path)))
                .toList();
    }

    private static String unnamed(String route) {
        return route.replaceAll("\\{[^}]+}", "{}").replaceFirst("/$", "");
    }

    private static Stream<Operation> operations() {
        return description
                .get("paths")
                .propertyStream()
                .flatMap(path -> path.getValue()
                        .propertyStream()
                        .filter(entry -> METHODS.contains(entry.getKey()))
                        .map(entry -> new Operation(
                                entry.getKey().toUpperCase(Locale.ROOT), path.getKey(), entry.getValue())));
    }
}
