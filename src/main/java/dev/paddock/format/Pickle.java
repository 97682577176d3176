package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a Python pickle of protocol 2 to 5 as data. Nothing that it names is looked up or called: the few calls that
 * build NumPy arrays are only noted, and any other is refused. Long strings and bytes stay in the file.
 */
final class Pickle {
    /** A string or bytes. {@code text} is empty for a long one. */
    record Span(long offset, long length, boolean unicode, String text) {}

    /** A tuple or list. Pickles may hold cycles, so containers are never compared or printed. */
    static final class Sequence {
        final List<Object> items;

        Sequence(List<Object> items) {
            this.items = items;
        }
    }

    /** A dictionary's entries whose keys are strings. */
    static final class Dictionary {
        final Map<String, Object> entries = new LinkedHashMap<>();
    }

    /** What Python would have called, with what, and the state that it would then have set. */
    static final class Call {
        final Function function;
        final List<Object> arguments;
        List<Object> state = List.of();

        Call(Function function, List<Object> arguments) {
            this.function = function;
            this.arguments = arguments;
        }
    }

    enum Function {
        ARRAY("numpy.core.multiarray._reconstruct", "numpy._core.multiarray._reconstruct"),
        ARRAY_CLASS("numpy.ndarray"),
        DTYPE("numpy.dtype"),
        ORDERED_DICTIONARY("collections.OrderedDict"),
        /** How protocol 2 spells bytes: a string of the code points 0 to 255. */
        ENCODE("_codecs.encode"),
        NO_BYTES("__builtin__.bytes", "builtins.bytes");

        @SuppressWarnings("ImmutableEnumChecker")
        private final Set<String> names;

        Function(String... names) {
            this.names = Set.of(names);
        }

        static Function named(String name) {
            for (Function function : values()) {
                if (function.names.contains(name)) {
                    return function;
                }
            }
            throw new Malformed("it asks Python to run '%s', and Paddock reads only arrays".formatted(name));
        }
    }

    /** Stands for None, and for the numbers that no array's description uses. */
    private static final Object IGNORED = new Object();

    private static final int LONGEST_TEXT = 1024;
    private static final int MOST_TEXT = 64 << 20;

    /** An array takes about twenty, and one may leave a hundred bytes in memory. */
    private static final long MOST_INSTRUCTIONS =
            Math.min(4_000_000, Runtime.getRuntime().maxMemory() / 256);

    private final Cursor in;
    private final List<Object> stack = new ArrayList<>();
    private final Deque<Integer> marks = new ArrayDeque<>();
    private final Map<Integer, Object> memo = new HashMap<>();
    private long textBytes;

    private Pickle(Cursor in) {
        this.in = in;
    }

    static Object read(Cursor in) throws IOException {
        Pickle pickle = new Pickle(in);
        for (int count = 0; count < MOST_INSTRUCTIONS; count++) {
            int opcode = in.unsignedByte();
            if (opcode == '.') {
                return pickle.pop();
            }
            Object pushed = pickle.value(opcode);
            if (pushed == null) {
                pickle.act(opcode);
            } else {
                pickle.stack.add(pushed);
            }
        }
        throw new PaddockException(
                ErrorCode.TOO_LARGE,
                "A checkpoint has more than %s pickle instructions.".formatted(MOST_INSTRUCTIONS),
                "Save only the weights in it. Under a heap of 1 GB, a larger -Xmx allows more.");
    }

    /** What an instruction pushes; null, with nothing read, if it is not of that kind. */
    private @Nullable Object value(int opcode) throws IOException {
        return switch (opcode) {
            case 'N' -> IGNORED; // NONE
            case 0x88, 0x89 -> opcode == 0x88; // NEWTRUE, NEWFALSE
            case 'K' -> (long) in.unsignedByte(); // BININT1
            case 'M' -> (long) in.unsignedShort(); // BININT2
            case 'J' -> (long) in.int32(); // BININT
            case 0x8a -> integer(in.bytes(in.unsignedByte())); // LONG1
            case 'G' -> Double.longBitsToDouble(Long.reverseBytes(in.int64())); // BINFLOAT
            case 0x8c -> span(in.unsignedByte(), true); // SHORT_BINUNICODE
            case 'X' -> span(Integer.toUnsignedLong(in.int32()), true); // BINUNICODE
            case 0x8d -> span(in.int64(), true); // BINUNICODE8
            case 'C', 'U' -> span(in.unsignedByte(), false); // SHORT_BINBYTES, SHORT_BINSTRING
            case 'B', 'T' -> span(Integer.toUnsignedLong(in.int32()), false); // BINBYTES, BINSTRING
            case 0x8e, 0x96 -> span(in.int64(), false); // BINBYTES8, BYTEARRAY8
            case '}' -> new Dictionary(); // EMPTY_DICT
            case ')', ']' -> new Sequence(new ArrayList<>()); // EMPTY_TUPLE, EMPTY_LIST
            case 0x85, 0x86, 0x87 -> new Sequence(pop(opcode - 0x84)); // TUPLE1, TUPLE2, TUPLE3
            case 't' -> new Sequence(popToMark()); // TUPLE
            case 'h' -> recall(in.unsignedByte()); // BINGET
            case 'j' -> recall(in.int32()); // LONG_BINGET
            case 'c' -> Function.named(line() + "." + line()); // GLOBAL
            case 0x93 -> global(pop(2)); // STACK_GLOBAL
            case 'R' -> call(pop(2)); // REDUCE
            default -> null;
        };
    }

    private void act(int opcode) throws IOException {
        switch (opcode) {
            case 0x80 -> in.skip(1); // PROTO
            case 0x95 -> in.skip(Long.BYTES); // FRAME
            case '(' -> marks.push(stack.size()); // MARK
            case 0x94 -> memo.put(memo.size(), top()); // MEMOIZE
            case 'q' -> memo.put(in.unsignedByte(), top()); // BINPUT
            case 'r' -> memo.put(in.int32(), top()); // LONG_BINPUT
            case 'a' -> append(pop(1)); // APPEND
            case 'e' -> append(popToMark()); // APPENDS
            case 's' -> setItems(pop(2)); // SETITEM
            case 'u' -> setItems(popToMark()); // SETITEMS
            case 'b' -> build(pop()); // BUILD
            default ->
                throw new Malformed(
                        "byte %s is a pickle instruction that plain arrays do not need".formatted(in.position() - 1));
        }
    }

    static <T> T as(Class<T> type, @Nullable Object value) {
        if (!type.isInstance(value)) {
            throw notArrays();
        }
        return type.cast(value);
    }

    static Malformed notArrays() {
        return new Malformed("it is not a pickled dictionary of arrays");
    }

    private static Object integer(byte[] littleEndian) {
        if (littleEndian.length > Long.BYTES) {
            return IGNORED;
        }
        long value = 0;
        for (int i = littleEndian.length - 1; i >= 0; i--) {
            value = i == littleEndian.length - 1 ? littleEndian[i] : (value << Byte.SIZE) | (littleEndian[i] & 0xff);
        }
        return value;
    }

    private Span span(long length, boolean unicode) throws IOException {
        long offset = in.position();
        if (length < 0 || length > LONGEST_TEXT) {
            in.skip(length);
            return new Span(offset, length, unicode, "");
        }
        textBytes += length;
        if (textBytes > MOST_TEXT) {
            throw new Malformed("it has more than %s MiB of short strings".formatted(MOST_TEXT >> 20));
        }
        return new Span(offset, length, unicode, new String(in.bytes((int) length), StandardCharsets.UTF_8));
    }

    private String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.unsignedByte(); next != '\n'; next = in.unsignedByte()) {
            if (line.append((char) next).length() > LONGEST_TEXT) {
                throw notArrays();
            }
        }
        return line.toString();
    }

    private static Function global(List<Object> parts) {
        return Function.named(as(Span.class, parts.get(0)).text() + "."
                + as(Span.class, parts.get(1)).text());
    }

    private static Object call(List<Object> parts) {
        Function function = as(Function.class, parts.get(0));
        List<Object> arguments = as(Sequence.class, parts.get(1)).items;
        if (function == Function.ORDERED_DICTIONARY && arguments.isEmpty()) {
            return new Dictionary();
        }
        return function == Function.NO_BYTES ? new Span(0, 0, false, "") : new Call(function, arguments);
    }

    private void build(Object state) {
        if (top() instanceof Call call) {
            call.state = as(Sequence.class, state).items;
        }
    }

    private void append(List<Object> items) {
        as(Sequence.class, top()).items.addAll(items);
    }

    private void setItems(List<Object> items) {
        Dictionary dictionary = as(Dictionary.class, top());
        for (int i = 0; i + 1 < items.size(); i += 2) {
            if (items.get(i) instanceof Span key) {
                dictionary.entries.put(key.text(), items.get(i + 1));
            }
        }
    }

    private Object recall(int index) {
        return as(Object.class, memo.get(index));
    }

    private Object top() {
        if (stack.isEmpty()) {
            throw notArrays();
        }
        return stack.get(stack.size() - 1);
    }

    private Object pop() {
        return pop(1).get(0);
    }

    private List<Object> popToMark() {
        return pop(stack.size() - as(Integer.class, marks.poll()));
    }

    private List<Object> pop(int count) {
        if (count < 0 || count > stack.size()) {
            throw notArrays();
        }
        List<Object> tail = stack.subList(stack.size() - count, stack.size());
        List<Object> popped = new ArrayList<>(tail);
        tail.clear();
        return popped;
    }
}
