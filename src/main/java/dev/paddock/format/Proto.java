package dev.paddock.format;

import dev.paddock.program.Declared;
import dev.paddock.program.TypeCodes;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The vocabulary of ProgramDesc: the field numbers of its messages, its types and its attributes. */
final class Proto {
    static final int PROGRAM_BLOCKS = 1;
    static final int PROGRAM_VERSION = 4;
    static final int VERSION_NUMBER = 1;

    static final int BLOCK_VARS = 3;
    static final int BLOCK_OPS = 4;

    static final int VAR_NAME = 1;
    static final int VAR_TYPE = 2;
    static final int VAR_PERSISTABLE = 3;
    static final int VAR_IS_FED = 4;

    static final int TYPE_KIND = 1;
    static final int TYPE_DENSE = 3;
    static final int TYPE_ARRAY = 4;
    static final int DENSE_TENSOR = 1;
    static final int DENSE_LOD_LEVELS = 2;
    static final int TENSOR_DTYPE = 1;
    static final int TENSOR_DIMS = 2;

    static final int KIND_DENSE = 7;
    static final int KIND_FEEDS = 9;
    static final int KIND_FETCHES = 10;
    static final int KIND_ARRAY = 13;

    static final int OP_INPUTS = 1;
    static final int OP_OUTPUTS = 2;
    static final int OP_TYPE = 3;
    static final int OP_ATTRS = 4;
    static final int SLOT_NAME = 1;
    static final int SLOT_VARS = 2;

    static final int ATTR_NAME = 1;
    static final int ATTR_TYPE = 2;

    /** The types of attribute in the order of their codes, each with the field that holds its value. */
    enum Attr {
        INT(0, 3),
        FLOAT(1, 4),
        STRING(2, 5),
        INTS(3, 6),
        FLOATS(4, 7),
        STRINGS(5, 8),
        BOOLEAN(6, 10),
        BOOLEANS(7, 11),
        BLOCK(8, 12),
        LONG(9, 13),
        BLOCKS(10, 14),
        LONGS(11, 15),
        FLOAT64S(12, 16),
        VAR(13, 17),
        VARS(14, 18),
        FLOAT64(15, 19),
        SCALAR(16, 20),
        SCALARS(17, 21);

        private static final List<Attr> BY_CODE = List.of(values());

        final int code;
        final int field;

        Attr(int code, int field) {
            this.code = code;
            this.field = field;
        }

        static Attr of(Message attribute) {
            long code = attribute.integer(ATTR_TYPE, -1);
            if (code < 0 || code >= BY_CODE.size()) {
                throw new Malformed("attribute '%s' has an unknown type".formatted(attribute.text(ATTR_NAME)));
            }
            return BY_CODE.get((int) code);
        }

        Message named(String name) {
            return Message.EMPTY.with(ATTR_NAME, name).with(ATTR_TYPE, code);
        }
    }

    private static final Map<Long, String> OTHER_KINDS = Map.of(
            8L, "a tensor of selected rows",
            11L, "a list of scopes",
            12L, "a rank table",
            15L, "a reader",
            25L, "a string",
            26L, "a list of strings",
            27L, "a vocabulary",
            30L, "a sparse tensor",
            31L, "a sparse tensor");

    private static final int MOST_LOD_LEVELS = 16;

    private Proto() {}

    static Optional<DType> dtype(Message tensor) {
        return Optional.ofNullable(TypeCodes.ELEMENTS.get(tensor.integer(TENSOR_DTYPE, -1)));
    }

    static Message tensor(DType dtype, List<Long> dims) {
        long code = TypeCodes.ELEMENTS.entrySet().stream()
                .filter(entry -> entry.getValue() == dtype)
                .findFirst()
                .orElseThrow()
                .getKey();
        return Message.EMPTY.with(TENSOR_DTYPE, code).withIntegers(TENSOR_DIMS, dims);
    }

    static Declared type(Message type) {
        long kind = type.integer(TYPE_KIND, -1);
        if (kind != KIND_DENSE && kind != KIND_ARRAY) {
            return new Declared.Opaque(OTHER_KINDS.getOrDefault(kind, "a variable of kind " + kind));
        }
        Message dense = type.message(kind == KIND_DENSE ? TYPE_DENSE : TYPE_ARRAY);
        Message tensor = dense.message(DENSE_TENSOR);
        Optional<DType> dtype = dtype(tensor);
        if (kind == KIND_ARRAY) {
            return new Declared.TensorArray(dtype.orElse(DType.FLOAT32));
        }
        if (dtype.isEmpty()) {
            return new Declared.Opaque("a tensor of element type " + tensor.integer(TENSOR_DTYPE, -1));
        }
        long levels = dense.integer(DENSE_LOD_LEVELS, 0);
        if (levels > MOST_LOD_LEVELS) {
            throw new Malformed("a variable has %s levels of sequences".formatted(levels));
        }
        List<Long> dims = tensor.integers(TENSOR_DIMS).stream()
                .map(size -> Math.max(-1, size))
                .toList();
        return new Declared.Dense(dtype.get(), dims, (int) Math.max(0, levels));
    }

    /** An attribute's value. Blocks are their numbers, and variables their names. */
    static Object value(Message attribute) {
        Attr type = Attr.of(attribute);
        int field = type.field;
        return switch (type) {
            case INT, BLOCK -> (long) (int) attribute.integer(field, 0);
            case LONG -> attribute.integer(field, 0);
            case FLOAT -> Message.last(attribute.floats(field), 0.0);
            case FLOAT64 -> Message.last(attribute.doubles(field), 0.0);
            case STRING, VAR -> attribute.text(field);
            case BOOLEAN -> attribute.integer(field, 0) != 0;
            case SCALAR -> scalar(attribute.message(field));
            case INTS, BLOCKS ->
                attribute.integers(field).stream()
                        .map(value -> (long) value.intValue())
                        .toList();
            case LONGS -> attribute.integers(field);
            case FLOATS -> attribute.floats(field);
            case FLOAT64S -> attribute.doubles(field);
            case STRINGS, VARS -> List.copyOf(attribute.texts(field));
            case BOOLEANS ->
                attribute.integers(field).stream().map(value -> value != 0).toList();
            case SCALARS ->
                attribute.messages(field).stream().map(Proto::scalar).toList();
        };
    }

    /** A scalar's first field is its type, and each type has the field after its own number. */
    private static Object scalar(Message scalar) {
        return switch ((int) scalar.integer(1, 0)) {
            case 1 -> scalar.integer(2, 0) != 0;
            case 2 -> scalar.integer(3, 0);
            case 3 -> Message.last(scalar.doubles(4), 0.0);
            case 4 ->
                List.of(
                        Message.last(scalar.message(5).doubles(1), 0.0),
                        Message.last(scalar.message(5).doubles(2), 0.0));
            default -> throw new Malformed("a scalar has an unknown type");
        };
    }
}
