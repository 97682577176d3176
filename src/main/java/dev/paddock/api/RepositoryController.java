package dev.paddock.api;

import com.google.protobuf.ByteString;
import dev.paddock.api.proto.ModelRepositoryParameter;
import dev.paddock.scheduler.Reservation;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** The routes of the repository extension. A body may be empty. */
@RestController
@RequestMapping("/v2/repository")
final class RepositoryController {
    private static final String FORM = "Send a JSON object, or no body.";

    private final ProtocolService service;
    private final ProtocolRepository repository;
    private final ApiLimits limits;

    RepositoryController(ProtocolService service, ProtocolRepository repository, ApiLimits limits) {
        this.service = service;
        this.repository = repository;
        this.limits = limits;
    }

    @PostMapping("/index")
    ResponseEntity<byte[]> index(HttpServletRequest request) throws IOException {
        boolean[] onlyReady = {false};
        try (Reservation memory = service.reserve()) {
            JsonCursor json = JsonCursor.of(InferRoute.bodyOf(request, limits, memory), FORM);
            json.eachFieldOfBody(FORM, key -> onlyReady[0] |= key.equals("ready") && json.bool());
        }
        return Json.ok(MessageJson.valueOf(repository.index(onlyReady[0])));
    }

    @PostMapping("/models/{name}/load")
    ResponseEntity<byte[]> load(@PathVariable String name, HttpServletRequest request) throws IOException {
        try (Reservation memory = service.reserve()) {
            repository.load(name, parametersOf(InferRoute.bodyOf(request, limits, memory)));
        }
        return Json.ok(Json.object());
    }

    @PostMapping("/models/{name}/unload")
    ResponseEntity<byte[]> unload(@PathVariable String name, HttpServletRequest request) throws IOException {
        try (Reservation memory = service.reserve()) {
            repository.unload(name, parametersOf(InferRoute.bodyOf(request, limits, memory)));
        }
        return Json.ok(Json.object());
    }

    private static Map<String, ModelRepositoryParameter> parametersOf(RequestBody body) {
        Map<String, ModelRepositoryParameter> parameters = new LinkedHashMap<>();
        JsonCursor json = JsonCursor.of(body, FORM);
        json.eachFieldOfBody(FORM, key -> {
            if (key.equals("parameters")) {
                json.eachField(name -> parameters.put(name, parameterOf(name, json)));
            }
        });
        return parameters;
    }

    private static ModelRepositoryParameter parameterOf(String name, JsonCursor json) {
        ModelRepositoryParameter.Builder parameter = ModelRepositoryParameter.newBuilder();
        JsonParser parser = json.parser();
        if (name.startsWith(ProtocolRepository.FILE)) {
            json.require(parser.hasToken(JsonToken.VALUE_STRING), "a file in base64");
            ByteString.Output content = ByteString.newOutput();
            parser.readBinaryValue(content);
            parameter.setBytesParam(content.toByteString());
        } else if (parser.currentToken().isBoolean()) {
            parameter.setBoolParam(json.bool());
        } else {
            parameter.setStringParam(json.string());
        }
        return parameter.build();
    }
}
