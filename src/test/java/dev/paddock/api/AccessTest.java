package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import dev.paddock.api.TestServer.Reply;
import dev.paddock.api.access.Role;
import dev.paddock.api.access.TestIssuer;
import dev.paddock.api.grpc.GrpcServer;
import dev.paddock.api.proto.GRPCInferenceServiceGrpc;
import dev.paddock.api.proto.ModelInferRequest;
import dev.paddock.api.proto.RepositoryModelUnloadRequest;
import dev.paddock.inference.FakeLoader;
import dev.paddock.scheduler.Reservation;
import dev.paddock.scheduler.Scheduler;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;
import tools.jackson.databind.JsonNode;

/** Keys, tokens and the audit log on a real server, over both transports. */
class AccessTest {
    private static final String ADMIN = "the-first-key-from-a-secret";
    private static final String PAGE = "https://app.test";
    private static final List<String> METHODS = List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS");

    /** What each role may do, written apart from the table that the server enforces. */
    private static final Pattern PUBLIC = Pattern.compile(
            "(GET|HEAD) /(v2/health/.*|health|api/access|docs.*|openapi.json)|.*/(ServerLive|ServerReady)|grpc.health.*");

    private static final Pattern ADMINS = Pattern.compile(".* /api/(keys.*|audit)");
    private static final Pattern MANAGERS =
            Pattern.compile("(PUT|DELETE) .*|.*(Load|Unload)|.*/(graph|passes|parameter.*"
                    + "|export|profile|compare|inspect|versions|derive|promote|rollback|load|unload)");

    @TempDir
    static Path data;

    private static TestIssuer issuer;
    private static TestServer server;

    /** A secret for each role, in their order. */
    private static List<String> secrets;

    @BeforeAll
    static void start() throws IOException {
        issuer = new TestIssuer();
        server = new TestServer(
                data,
                new FakeLoader(),
                "--paddock.models=",
                "--paddock.grpc.metadata-size=4KB",
                "--paddock.access.admin-key=" + ADMIN,
                "--paddock.access.allowed-origins=" + PAGE,
                "--paddock.access.oidc.issuer=" + issuer.url(),
                "--paddock.access.oidc.audience=paddock");
        secrets = List.of("", secretOf("infer", null), secretOf("manage", null), secretOf("admin", null));
    }

    @AfterAll
    static void stop() {
        server.close();
        issuer.close();
    }

    @Test
    void everyRouteAndMethodIsClosedWithoutItsRole() {
        Set<String> routes = new TreeSet<>(List.of("GET /actuator/prometheus"));
        server.context()
                .getBean("requestMappingHandlerMapping", RequestMappingHandlerMapping.class)
                .getHandlerMethods()
                .keySet()
                .forEach(mapping -> mapping.getMethodsCondition()
                        .getMethods()
                        .forEach(method ->
                                mapping.getPatternValues().forEach(path -> routes.add(method + " " + filled(path)))));
        server.get("/openapi.json")
                .json()
                .get("paths")
                .forEachEntry((path, item) -> METHODS.stream()
                        .filter(method -> item.has(method.toLowerCase(Locale.ROOT)))
                        .forEach(method -> routes.add(method + " " + filled(path))));
        assertThat(routes).hasSizeGreaterThan(60).contains("POST /v2/models/x/infer");

        Set<String> paths = new TreeSet<>(List.of("/api/future", "/actuator", "/actuator/env"));
        routes.forEach(route -> paths.add(route.substring(route.indexOf(' ') + 1)));
        for (String path : paths) {
            for (String method : METHODS) {
                String route = method + " " + path;
                // No pattern of Spring's tells a name from a name and a verb.
                boolean known = routes.contains(route.replaceFirst("^HEAD", "GET"))
                        || route.matches("(GET|HEAD) /v1/models/x:.*");
                Role needed = known ? roleOf(route) : Role.ADMIN;
                for (Role role : Role.values()) {
                    int status =
                            call(secrets.get(role.ordinal()), method, path, "").status();
                    if (role.includes(needed)) {
                        assertThat(status).as("%s as %s", route, role).isNotIn(401, 403, 500);
                    } else {
                        assertThat(status).as("%s as %s", route, role).isEqualTo(role == Role.NONE ? 401 : 403);
                    }
                }
            }
        }
    }

    @Test
    void everyGrpcMethodIsClosedWithoutItsRole() {

        List<String> methods = server.context().getBean(GrpcServer.class).services().stream()
                .flatMap(service -> service.getMethods().stream())
                .map(method -> method.getMethodDescriptor().getFullMethodName())
                .toList();
        assertThat(methods).hasSizeGreaterThan(14);

        for (String method : methods) {
            for (Role role : Role.values()) {
                var code = assertThat(firstOutcome(secrets.get(role.ordinal()), method))
                        .as("%s as %s", method, role);
                if (role.includes(roleOf(method))) {
                    code.isNotIn(Status.Code.UNAUTHENTICATED, Status.Code.PERMISSION_DENIED, Status.Code.UNKNOWN);
                } else {
                    code.isEqualTo(role == Role.NONE ? Status.Code.UNAUTHENTICATED : Status.Code.PERMISSION_DENIED);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/api/keys/../../health", "/api/models/%2e%2e/%2e%2e/health", "/health;x", "//health"})
    void aPathThatCanBeReadInTwoWaysIsNotPublic(String path) {
        call("", "GET", path, "").expect(401);
    }

    @Test
    void refusalsSayWhatIsMissing() {
        assertThat(server.get("/api/models").header("WWW-Authenticate")).isEqualTo("Bearer");
        server.post("/v2/models/x/infer", "{}").expectError(401, "needs an API key");
        call(secrets.get(1), "DELETE", "/api/models/x", "").expectProblem(403, "FORBIDDEN", "'manage'", "'infer'");
        call("wrong", "GET", "/api/access", "").expectProblem(401, "UNAUTHENTICATED", "unknown");
        assertThat(server.get("/api/access").json().get("role").isNull()).isTrue();
        for (String fields : List.of(
                "\"role\": \"none\"",
                "\"role\": \"infer\", \"rate\": 1",
                "\"role\": \"infer\", \"requests_per_second\": 1.5")) {
            call(ADMIN, "POST", "/api/keys", "{\"name\": \"a\", " + fields + "}")
                    .expectProblem(400, "BAD_REQUEST", "The ");
        }
    }

    @Test
    void aTokenWorksOnBothTransports() {
        String token = issuer.sign(issuer.claims().claim("roles", List.of("infer")));

        call(token, "GET", "/api/models", "").expect(200);
        call(token, "DELETE", "/api/models/x", "").expect(403);
        call(issuer.sign(issuer.claims()), "GET", "/api/models", "").expect(403);
        assertThat(firstOutcome(token, "inference.GRPCInferenceService/ServerMetadata"))
                .isEqualTo(Status.Code.OK);
    }

    @Test
    void revokingAKeyStopsItsOpenStreamToo() throws InterruptedException {
        String secret = secretOf("infer", null);
        BlockingQueue<String> errors = new LinkedBlockingQueue<>();
        StreamObserver<ModelInferRequest> stream = GRPCInferenceServiceGrpc.newStub(channel(secret))
                .modelStreamInfer(observer(reply -> errors.add(reply.getErrorMessage()), end -> errors.add("" + end)));
        ModelInferRequest request =
                ModelInferRequest.newBuilder().setModelName("x").build();
        stream.onNext(request);
        assertThat(errors.take()).contains("no model");

        call(ADMIN, "DELETE", "/api/keys/" + secret.substring(4, 16), "").expect(204);

        stream.onNext(request);
        assertThat(errors.take()).contains("revoked");
        stream.onCompleted();
        call(secret, "GET", "/api/models", "").expect(401);
    }

    @Test
    void aKeyIsHeldToItsRate() {
        String secret = secretOf("infer", 1);

        Reply refused = Stream.generate(() -> call(secret, "GET", "/api/models", ""))
                .limit(100)
                .filter(reply -> reply.status() != 200)
                .findFirst()
                .orElseThrow();

        refused.expectProblem(429, "OVERLOADED", "1 requests a second");
        assertThat(Stream.generate(() -> firstOutcome(secret, "inference.GRPCInferenceService/ServerMetadata"))
                        .limit(20))
                .contains(Status.Code.RESOURCE_EXHAUSTED);
    }

    @Test
    void changesAreAuditedWithTheirMakerAndNoSecret() {
        String manager = secrets.get(2);
        PrintStream console = System.out;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setOut(new PrintStream(log, true, UTF_8));
        try {
            server.post(
                            "/api/models/m/versions",
                            TestServer.multipart(TestServer.Part.file("model", "fine")),
                            "Content-Type",
                            TestServer.MULTIPART,
                            "Authorization",
                            "Bearer " + manager)
                    .expect(201);
            call(manager, "PUT", "/api/models/m/pin", "{\"version\": 1}").expect(200);
            GRPCInferenceServiceGrpc.newBlockingStub(channel(manager))
                    .repositoryModelUnload(RepositoryModelUnloadRequest.newBuilder()
                            .setModelName("m")
                            .build());
            call(manager, "GET", "/api/models", "").expect(200);
            assertThat(call(ADMIN, "DELETE", "/api/keys/" + manager, "")
                            .expect(404)
                            .text())
                    .doesNotContain(manager);
            call(manager, "DELETE", "/api/keys/" + ADMIN, "").expect(403);
        } finally {
            System.setOut(console);
        }

        JsonNode entries = call(ADMIN, "GET", "/api/audit?limit=3", "").json().get("entries");
        assertThat(entries.valueStream()
                        .map(entry -> entry.get("action").stringValue() + " "
                                + entry.get("detail").stringValue()))
                .containsExactly(
                        "gRPC RepositoryModelUnload m",
                        "PUT /api/models/m/pin {\"version\":1}",
                        "POST /api/models/m/versions /api/models/m/versions/1");
        assertThat(entries.findValuesAsString("caller")).containsOnly("key:" + manager.substring(4, 16) + ":manage");
        assertThat(entries.findValuesAsString("address")).containsOnly("127.0.0.1");
        assertThat(entries.findValuesAsString("request_id")).doesNotContain("");
        assertThat(log.toString(UTF_8))
                .contains("got 403 for DELETE /api/keys/[secret]")
                .doesNotContain(manager, ADMIN);
        assertThat(call(ADMIN, "GET", "/api/keys", "").text()).doesNotContain(manager, "sha256");
    }

    @Test
    void onlyListedPagesMayCallFromABrowser() throws IOException {
        for (String origin : List.of("https://other.test", "null")) {
            call(ADMIN, "POST", "/v2/repository/index", "", "Origin", origin).expectError(403, origin);
        }
        call(ADMIN, "GET", "/api/models", "", "Sec-Fetch-Mode", "no-cors", "Sec-Fetch-Site", "cross-site")
                .expect(403);
        call(ADMIN, "GET", "/api/models", "", "Origin", server.url()).expect(200);
        for (Reply reply : List.of(
                call("", "OPTIONS", "/api/models", "", "Origin", PAGE, "Access-Control-Request-Method", "GET")
                        .expect(204),
                call("", "GET", "/api/models", "", "Origin", PAGE).expect(401),
                call(ADMIN, "DELETE", "/api/models/x", "", "Origin", PAGE).expect(404))) {
            assertThat(reply.header("Access-Control-Allow-Origin")).isEqualTo(PAGE);
        }
        try (Socket socket = new Socket(
                InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort())) {
            socket.getOutputStream().write("GET /health HTTP/1.0\r\nHost: rebound.test\r\n\r\n".getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .contains(" 403", "allowed-hosts");
        }
    }

    @Test
    void grpcBoundsMetadataAndArrivingMessages() {
        assertThat(firstOutcome("x".repeat(5000), "inference.GRPCInferenceService/ServerLive"))
                .isEqualTo(Status.Code.INTERNAL);

        var memory = server.context().getBean(Scheduler.class).memory();
        ModelInferRequest large = ModelInferRequest.newBuilder()
                .setModelName("x")
                .addRawInputContents(ByteString.copyFrom(new byte[1 << 20]))
                .build();
        var client = GRPCInferenceServiceGrpc.newBlockingStub(channel(ADMIN));
        try (Reservation others = memory.reserve()) {
            others.force(memory.capacity());
            assertThatThrownBy(() -> client.modelInfer(large))
                    .hasMessageContaining("RESOURCE_EXHAUSTED: Other requests");
        }
        assertThatThrownBy(() -> client.modelInfer(large)).hasMessageContaining("NOT_FOUND");
    }

    private static Role roleOf(String route) {
        if (PUBLIC.matcher(route).matches()) {
            return Role.NONE;
        }
        if (ADMINS.matcher(route).matches()) {
            return Role.ADMIN;
        }
        return MANAGERS.matcher(route).matches() ? Role.MANAGE : Role.INFER;
    }

    private static String filled(String path) {
        return path.replaceAll("\\{[^}]+}", "x");
    }

    private static String secretOf(String role, @Nullable Integer rate) {
        String body = "{\"name\": \"%1$s\", \"role\": \"%1$s\", \"requests_per_second\": %2$s}".formatted(role, rate);
        return call(ADMIN, "POST", "/api/keys", body)
                .expect(201)
                .json()
                .get("secret")
                .stringValue();
    }

    private static Reply call(String secret, String method, String path, String body, String... more) {
        List<String> headers = new ArrayList<>(List.of(more));
        if (!secret.isEmpty()) {
            headers.addAll(List.of("Authorization", "Bearer " + secret));
        }
        return server.send(method, path, BodyPublishers.ofString(body), headers.toArray(String[]::new))
                .join();
    }

    private static Channel channel(String secret) {
        Metadata headers = new Metadata();
        if (!secret.isEmpty()) {
            headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + secret);
        }
        return ClientInterceptors.intercept(server.grpc(), MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    /** Sends an empty message, which every method can read, and waits for a reply or the end. */
    private static Status.Code firstOutcome(String secret, String method) {
        var empty = ProtoUtils.marshaller(Empty.getDefaultInstance());
        var descriptor = MethodDescriptor.newBuilder(empty, empty)
                .setType(MethodDescriptor.MethodType.SERVER_STREAMING)
                .setFullMethodName(method)
                .build();
        CompletableFuture<Status.Code> outcome = new CompletableFuture<>();
        var call = channel(secret).newCall(descriptor, CallOptions.DEFAULT);
        ClientCalls.asyncServerStreamingCall(
                call,
                Empty.getDefaultInstance(),
                observer(reply -> outcome.complete(Status.Code.OK), outcome::complete));
        Status.Code code = outcome.join();
        call.cancel("Seen", null);
        return code;
    }

    private static <T> StreamObserver<T> observer(Consumer<T> replies, Consumer<Status.Code> end) {
        return new StreamObserver<>() {
            @Override
            public void onNext(T reply) {
                replies.accept(reply);
            }

            @Override
            public void onError(Throwable failure) {
                end.accept(Status.fromThrowable(failure).getCode());
            }

            @Override
            public void onCompleted() {
                end.accept(Status.Code.OK);
            }
        };
    }
}
