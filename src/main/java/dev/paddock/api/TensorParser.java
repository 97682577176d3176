package dev.paddock.api;

import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.math.BigDecimal;
import java.util.Arrays;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.NumberInput;

/** Reads a tensor's JSON elements, flat or nested, straight into a primitive array. */
final class TensorParser {
    /** The array grows as elements arrive, so a declared shape alone takes no more than this. */
    private static final int FIRST_CAPACITY = 1 << 12;

    private final JsonParser parser;
    private final RequestBody body;
    private final String name;
    private final DType dtype;
    private final int most;
    private final Nesting nesting = new Nesting();
    private Tensor elements;
    private long count;

    private TensorParser(JsonParser parser, RequestBody body, String name, DType dtype, int most, int capacity) {
        this.parser = parser;
        this.body = body;
        this.name = name;
        this.dtype = dtype;
        this.most = most;
        body.willHold(Inputs.memoryOf(dtype, capacity));
        this.elements = Tensor.zeros(dtype, capacity);
    }

    /** Reads the value that the parser is on. A lone number stands for an array of one. */
    static Tensor parse(JsonParser parser, RequestBody body, String name, DType dtype, int[] shape) {
        int size = Inputs.countOf(name, shape);
        TensorParser reader = new TensorParser(parser, body, name, dtype, size, Math.min(size, FIRST_CAPACITY));
        reader.readValue();
        Inputs.requireCount(name, reader.count, shape);
        if (!reader.nesting.fits(shape, size)) {
            throw Inputs.refusal(
                    name,
                    "has nested arrays that do not follow its shape %s".formatted(Arrays.toString(shape)),
                    "Nest the data as the shape says, or send it flat in row-major order.");
        }
        return reader.elements.reshape(shape);
    }

    /** For a tensor whose shape only its nesting tells: {@link #readValue} for each row, and then {@link #rows}. */
    static TensorParser ofRows(JsonParser parser, RequestBody body, String name, DType dtype) {
        TensorParser reader = new TensorParser(parser, body, name, dtype, Tensor.MAX_SIZE, 64);
        reader.nesting.open(0);
        return reader;
    }

    void readValue() {
        int depth = nesting.depth();
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            if (token == JsonToken.START_ARRAY) {
                nesting.open(count);
            } else if (token == JsonToken.END_ARRAY) {
                nesting.close(count);
            } else {
                nesting.element();
                add(token);
            }
            if (nesting.depth() == depth) {
                return;
            }
        }
    }

    /** The values that were read, stacked. */
    Tensor rows() {
        nesting.close(count);
        int[] shape = nesting.shape()
                .orElseThrow(() -> Inputs.refusal(
                        name, "has nested arrays of unequal lengths", "Pad them, or send them in separate requests."));
        Inputs.requireCount(name, count, shape);
        body.willHold(Inputs.memoryOf(dtype, count));
        return Tensor.wrap(dtype, elements.array(), shape).copy();
    }

    private void add(JsonToken token) {
        if (token.isStructStart()) {
            throw badElement();
        }
        // Surplus elements are only counted, for the error's sake.
        if (count < most) {
            int index = (int) count;
            if (index == elements.size()) {
                int capacity = (int) Math.min(most, 4 * count);
                body.willHold(Inputs.memoryOf(dtype, capacity - count));
                Tensor larger = Tensor.zeros(dtype, capacity);
                System.arraycopy(elements.array(), 0, larger.array(), 0, index);
                elements = larger;
            }
            if (dtype.isFloat()) {
                storeFloat(token, index);
            } else {
                storeInteger(token, index);
            }
        }
        count++;
    }

    private void storeInteger(JsonToken token, int index) {
        long value;
        try {
            value = dtype == DType.BOOL && token.isBoolean()
                    ? (token == JsonToken.VALUE_TRUE ? 1 : 0)
                    : JsonCursor.exactLong(parser);
        } catch (ArithmeticException notWhole) {
            throw badElement();
        }
        elements.setLong(index, value);
        if (elements.getLong(index) != value) {
            throw badElement();
        }
    }

    private void storeFloat(JsonToken token, int index) {
        if (!token.isNumeric() && token != JsonToken.VALUE_STRING) {
            throw badElement();
        }
        char[] text = parser.getStringCharacters();
        int start = parser.getStringOffset();
        int length = parser.getStringLength();
        // Not parser.isNaN(): it may count a number that overflows as infinite, and that one is to be refused.
        if (token == JsonToken.VALUE_STRING || text[start + length - 1] > '9') {
            elements.setDouble(index, nonFinite());
            return;
        }
        if (dtype == DType.FLOAT64) {
            elements.setDouble(index, NumberInput.parseDouble(text, start, length, true));
        } else {
            // Straight to float: by way of a double, some numbers would be rounded twice.
            float value = NumberInput.parseFloat(text, start, length, true);
            elements.setDouble(index, dtype == DType.FLOAT32 ? value : offFalseTie(value));
        }
        if (Double.isInfinite(elements.getDouble(index))) {
            throw badElement();
        }
    }

    private double nonFinite() {
        return switch (parser.getString()) {
            case "NaN" -> Double.NaN;
            case "Infinity" -> Double.POSITIVE_INFINITY;
            case "-Infinity" -> Double.NEGATIVE_INFINITY;
            default -> throw badElement();
        };
    }

    /** A float may lie just halfway between two 16-bit floats when the number written does not. */
    private float offFalseTie(float value) {
        if (value == 0 || Float.isInfinite(value) || (Float.floatToRawIntBits(value) & 0xfff) != 0) {
            return value;
        }
        int side = new BigDecimal(parser.getString()).compareTo(new BigDecimal(value));
        return side == 0 ? value : Math.nextAfter(value, side * Double.POSITIVE_INFINITY);
    }

    private PaddockException badElement() {
        return Inputs.badElement(name, JsonCursor.found(parser), count, dtype);
    }
}
