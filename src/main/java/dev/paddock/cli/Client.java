package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** Calls a Paddock server. It follows no redirect, so the key goes only to the address that the user gave. */
final class Client {
    static final String JSON_LENGTH = "Inference-Header-Content-Length";

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(Duration.ofSeconds(15))
            .build();
    private final String address;
    private final @Nullable String authorization;

    Client(String address, @Nullable String authorization) {
        this.address = address;
        this.authorization = authorization;
    }

    byte[] get(String path) {
        return json(send(request(path).GET()));
    }

    void delete(String path) {
        HttpResponse<byte[]> reply = send(request(path).DELETE());
        if (reply.statusCode() != 204) {
            throw notPaddock(reply);
        }
    }

    /** Only that the server is there, and does not turn the key away: a check to make before long work. */
    void greet() {
        get("/v2");
    }

    byte[] post(String path, Form form, Progress progress) {
        try (progress) {
            return json(post(path, form.body(progress), "Content-Type", form.contentType()));
        }
    }

    HttpResponse<byte[]> post(String path, BodyPublisher body, String... headers) {
        return send(request(path).headers(headers).POST(body));
    }

    byte[] json(HttpResponse<byte[]> reply) {
        if (!reply.headers().firstValue("Content-Type").orElse("").startsWith("application/json")) {
            throw notPaddock(reply);
        }
        return reply.body();
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + path));
        return authorization == null ? request : request.header("Authorization", authorization);
    }

    private HttpResponse<byte[]> send(HttpRequest.Builder request) {
        HttpResponse<byte[]> reply;
        try {
            reply = http.send(request.build(), BodyHandlers.ofByteArray());
        } catch (ConnectException | HttpConnectTimeoutException absent) {
            throw new Failure(
                    ErrorCode.UNAVAILABLE,
                    "No server answers at %s.".formatted(address),
                    "Start one with 'paddock serve', or give its address with --url or PADDOCK_URL.");
        } catch (IOException broken) {
            throw new Failure(
                    ErrorCode.UNAVAILABLE,
                    "The connection to %s failed: %s.".formatted(address, Failure.reasonOf(broken)),
                    "Check the address. A change may have been made all the same; 'paddock list' tells.");
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new Failure(ErrorCode.UNAVAILABLE, "The command was interrupted.", "Run it again.");
        }
        if (reply.statusCode() / 100 != 2) {
            throw refusal(reply);
        }
        return reply;
    }

    private Failure refusal(HttpResponse<byte[]> reply) {
        if (reply.statusCode() / 100 == 3) {
            return new Failure(
                    ErrorCode.BAD_REQUEST,
                    "%s redirects to %s."
                            .formatted(
                                    address,
                                    reply.headers().firstValue("Location").orElse("nowhere")),
                    "If that is the server, give its address with --url.");
        }
        JsonNode error;
        try {
            error = Outlets.JSON.readTree(reply.body());
        } catch (JacksonException notJson) {
            return notPaddock(reply);
        }
        if (error.path("code").isString()) {
            return new Failure(
                    error.path("code").asString(),
                    error.path("detail").asString(""),
                    error.path("remedy").asString(""));
        }
        return error.path("error").isString()
                ? new Failure(
                        Failure.codeOf(reply.statusCode()), error.path("error").asString(), "")
                : notPaddock(reply);
    }

    private Failure notPaddock(HttpResponse<byte[]> reply) {
        return new Failure(
                Failure.codeOf(reply.statusCode()),
                "%s answered with status %s, and not as Paddock does.".formatted(address, reply.statusCode()),
                "Check the address and the API key, and any proxy on the way.");
    }
}
