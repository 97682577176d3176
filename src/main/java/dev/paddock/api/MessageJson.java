package dev.paddock.api;

import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import java.util.List;
import org.springframework.http.ResponseEntity;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The protocol's messages as its REST clients read them. Protobuf's own printer will not do: it quotes 64-bit integers,
 * and perf_analyzer needs numbers.
 */
final class MessageJson {
    private MessageJson() {}

    static ResponseEntity<byte[]> ok(Message message) {
        return Json.ok(of(message));
    }

    /** Every field is there, zeros too, except a message that is not set. */
    static ObjectNode of(Message message) {
        ObjectNode object = Json.object();
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (!field.hasPresence() || message.hasField(field)) {
                object.set(field.getName(), valueOf(message.getField(field)));
            }
        }
        return object;
    }

    static JsonNode valueOf(Object value) {
        if (value instanceof Message message) {
            return of(message);
        }
        if (value instanceof List<?> repeated) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(repeated.stream().map(MessageJson::valueOf).toList());
        }
        return Json.tree(value instanceof EnumValueDescriptor constant ? constant.getName() : value);
    }
}
