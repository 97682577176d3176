package dev.paddock.api;

import org.springframework.util.FastByteArrayOutputStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** A tensor's {@code data} that came before its type or shape, kept as compact text so that no digit is lost. */
final class HeldData {
    private final FastByteArrayOutputStream text = new FastByteArrayOutputStream();

    private HeldData() {}

    /** Copies the value that the parser is on. */
    static HeldData copyOf(JsonParser parser) {
        HeldData held = new HeldData();
        try (JsonGenerator copy = Json.MAPPER.createGenerator(held.text)) {
            for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
                if (token.isNumeric()) {
                    copy.writeRawValue(
                            parser.getStringCharacters(), parser.getStringOffset(), parser.getStringLength());
                } else {
                    copy.copyCurrentEvent(parser);
                }
                if (copy.streamWriteContext().inRoot()) {
                    return held;
                }
            }
        }
    }

    /** A parser that is on the value's first token. */
    JsonParser replay() {
        JsonParser parser = Json.MAPPER.createParser(text.getInputStream());
        parser.nextToken();
        return parser;
    }
}
