package dev.paddock.api;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.math.BigDecimal;
import java.util.Arrays;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.io.NumberInput;

/** Reads a tensor's {@code data}, flat or nested, straight into a primitive array. */
final class TensorParser {
    /** The array grows as elements arrive, so a declared shape alone takes no more than this. */
    private static final int FIRST_CAPACITY = 1 << 12;

    private final JsonParser parser;
    private final String name;
    private final DType dtype;
    private final int[] shape;
    private final int expected;
    private Tensor elements;
    private long count;

    private TensorParser(JsonParser parser, String name, DType dtype, int[] shape) {
        this.parser = parser;
        this.name = name;
        this.dtype = dtype;
        this.shape = shape;
        this.expected = countOf(name, shape);
        this.elements = Tensor.zeros(dtype, Math.min(expected, FIRST_CAPACITY));
    }

    /** Reads the value that the parser is on. A lone number stands for an array of one. */
    static Tensor parse(JsonParser parser, String name, DType dtype, int[] shape) {
        return new TensorParser(parser, name, dtype, shape).read();
    }

    static int countOf(String name, int[] shape) {
        try {
            return Tensor.sizeOf(shape);
        } catch (PaddockException tooLarge) {
            throw refusal(
                    name,
                    "has the shape %s, which is more than %s elements"
                            .formatted(Arrays.toString(shape), Tensor.MAX_SIZE),
                    tooLarge.remedy());
        }
    }

    static PaddockException refusal(String input, String fault, String remedy) {
        return new PaddockException(ErrorCode.BAD_INPUT, "Input '%s' %s.".formatted(input, fault), remedy);
    }

    private Tensor read() {
        Nesting nesting = new Nesting();
        JsonToken token = parser.currentToken();
        while (true) {
            if (token == JsonToken.START_ARRAY) {
                nesting.open(count);
            } else if (token == JsonToken.END_ARRAY) {
                nesting.close(count);
            } else {
                nesting.element();
                add(token);
            }
            if (nesting.isComplete()) {
                break;
            }
            token = parser.nextToken();
        }
        if (count != expected) {
            throw refusal(
                    name,
                    "has %s elements, but its shape %s needs %s".formatted(count, Arrays.toString(shape), expected),
                    "Make the data and the shape agree.");
        }
        if (!nesting.fits(shape, expected)) {
            throw refusal(
                    name,
                    "has nested arrays that do not follow its shape %s".formatted(Arrays.toString(shape)),
                    "Nest the data as the shape says, or send it flat in row-major order.");
        }
        return elements.reshape(shape);
    }

    private void add(JsonToken token) {
        if (token.isStructStart()) {
            throw badElement();
        }
        // Surplus elements are only counted, for the error's sake.
        if (count < expected) {
            int index = (int) count;
            if (index == elements.size()) {
                Tensor larger = Tensor.zeros(dtype, (int) Math.min(expected, 4 * count));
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
        String remedy;
        if (dtype.isFloat()) {
            remedy = "Give numbers within that type's range, or \"NaN\", \"Infinity\" or \"-Infinity\".";
        } else {
            remedy = dtype == DType.BOOL ? "Give true or false." : "Give whole numbers within that type's range.";
        }
        return refusal(
                name,
                "has %s as element %s, which %s (%s) cannot hold"
                        .formatted(JsonCursor.found(parser), count, Datatypes.nameOf(dtype), dtype),
                remedy);
    }
}
