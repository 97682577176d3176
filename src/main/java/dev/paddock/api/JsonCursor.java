package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.JsonFaults;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Typed reads of the value under a streaming parser. A value of the wrong kind is refused with its place. */
record JsonCursor(JsonParser parser) implements ProtocolRequest.Parameter {
    /** The parser looks at the first bytes as it is made, to tell their encoding. */
    static JsonCursor of(InputStream body, String form) {
        try {
            return new JsonCursor(Json.MAPPER.createParser(body));
        } catch (JacksonException malformed) {
            throw notJson(malformed, form);
        }
    }

    /**
     * Reads a body that is one object, or nothing, and says whether there was one.
     *
     * @param form the remedy for a body that is not JSON
     */
    boolean eachFieldOfBody(String form, Consumer<String> field) {
        try (parser) {
            if (parser.nextToken() == null) {
                return false;
            }
            eachField(field);
            if (parser.nextToken() != null) {
                throw new PaddockException(
                        ErrorCode.BAD_REQUEST,
                        "More follows the request's JSON object.",
                        "Send one request at a time.");
            }
            return true;
        } catch (JacksonException malformed) {
            throw notJson(malformed, form);
        }
    }

    private static PaddockException notJson(JacksonException malformed, String form) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "The request is not valid JSON%s.".formatted(JsonFaults.describe(malformed)),
                form,
                malformed);
    }

    /** Calls {@code field} with each key, the parser on its value. Null values, and those left unread, are skipped. */
    void eachField(Consumer<String> field) {
        require(parser.hasToken(JsonToken.START_OBJECT), "an object");
        for (String key = parser.nextName(); key != null; key = parser.nextName()) {
            if (parser.nextToken() != JsonToken.VALUE_NULL) {
                field.accept(key);
                parser.skipChildren();
            }
        }
    }

    void eachElement(Runnable element) {
        require(parser.hasToken(JsonToken.START_ARRAY), "an array");
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            element.run();
        }
    }

    String string() {
        require(parser.hasToken(JsonToken.VALUE_STRING), "a string");
        return parser.getString();
    }

    @Override
    public boolean bool() {
        require(parser.currentToken().isBoolean(), "true or false");
        return parser.getBooleanValue();
    }

    @Override
    public long count(long max) {
        long value;
        try {
            value = exactLong(parser);
        } catch (ArithmeticException notWhole) {
            value = -1;
        }
        if (value < 0 || value > max) {
            throw mismatch("a whole number from 0 to " + max);
        }
        return value;
    }

    /**
     * The current token as an integer, however it is spelt: {@code 3}, {@code 3.0} or {@code 0.3e1}.
     *
     * @throws ArithmeticException if it is a fraction, too large, or not a number
     */
    static long exactLong(JsonParser parser) {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)
                && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER) {
            return parser.getLongValue();
        }
        if (!parser.currentToken().isNumeric() || parser.isNaN()) {
            throw new ArithmeticException();
        }
        try {
            return new BigDecimal(parser.getString()).longValueExact();
        } catch (NumberFormatException exponentTooLarge) {
            throw new ArithmeticException();
        }
    }

    /** The current token as an error should show it. */
    static String found(JsonParser parser) {
        JsonToken token = parser.currentToken();
        if (token.isStructStart()) {
            return token == JsonToken.START_ARRAY ? "an array" : "an object";
        }
        String text = JsonFaults.excerpt(parser.getString());
        return token == JsonToken.VALUE_STRING ? '"' + text + '"' : text;
    }

    void require(boolean holds, String expected) {
        if (!holds) {
            throw mismatch(expected);
        }
    }

    private PaddockException mismatch(String expected) {
        String place = parser.streamReadContext().pathAsPointer().toString();
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "The request has %s %s.".formatted(found(parser), place.isEmpty() ? "as its body" : "at " + place),
                "Give %s there.".formatted(expected));
    }
}
