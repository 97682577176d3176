package dev.paddock.api;

import dev.paddock.api.access.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Adds to each operation of the OpenAPI description the refusals that come before its route: those of access control, from
 * the table that is enforced, and that of a slow body.
 */
final class AccessDescription {
    private static final Set<String> METHODS = Set.of("get", "put", "post", "delete", "patch");

    private AccessDescription() {}

    static void addTo(ObjectNode description) {
        description
                .path("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, operation) -> {
                    if (METHODS.contains(method)) {
                        describe(method.toUpperCase(Locale.ROOT), path, (ObjectNode) operation);
                    }
                }));
    }

    private static void describe(String method, String path, ObjectNode operation) {
        Routes.Rule rule = Routes.ofRest(method, path);
        operation.put("x-role", rule.role().word());
        if (!rule.needsKey()) {
            // No key, or one.
            ArrayNode choices = operation.putArray("security");
            choices.addObject();
            choices.addObject().putArray("bearer");
        }
        String form = path.matches("/v[12](/.*)?")
                ? "ProtocolError"
                : PaddleXEnvelope.covers(path) ? "PaddleXFailure" : "Problem";
        List<String> statuses = new ArrayList<>(rule.needsKey() ? List.of("401", "403", "429", "503") : List.of("403"));
        if (operation.has("requestBody")) {
            statuses.add("408");
        }
        for (String status : statuses) {
            operation
                    .withObjectProperty("responses")
                    .putIfAbsent(status, Json.object().put("$ref", "#/components/responses/" + form));
        }
    }
}
