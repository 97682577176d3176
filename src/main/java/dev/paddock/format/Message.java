package dev.paddock.format;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A protocol-buffers message without a schema: its fields, in order. Nested messages are parsed when they are asked
 * for, and fields that nobody asks for survive an edit. Immutable.
 */
final class Message {
    static final Message EMPTY = new Message(List.of());

    /** A field of two bytes takes a hundred in memory, so a small file could fill the heap. */
    private static final long MOST_VALUES = Runtime.getRuntime().maxMemory() / 256;

    private record Field(int number, int wireType, long bits, ByteString bytes) {}

    private final List<Field> fields;

    private Message(List<Field> fields) {
        this.fields = fields;
    }

    static Message parse(ByteString bytes) {
        List<Field> fields = new ArrayList<>();
        CodedInputStream in = bytes.newCodedInput();
        try {
            for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
                requireRoom(fields);
                int number = WireFormat.getTagFieldNumber(tag);
                int wireType = WireFormat.getTagWireType(tag);
                if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                    int length = in.readRawVarint32();
                    int start = in.getTotalBytesRead();
                    in.skipRawBytes(length);
                    fields.add(new Field(number, wireType, 0, bytes.substring(start, start + length)));
                } else {
                    fields.add(new Field(number, wireType, readBits(in, wireType), ByteString.EMPTY));
                }
            }
        } catch (IOException e) {
            throw cutShort(e);
        }
        return new Message(fields);
    }

    int count(int number) {
        return (int) fields.stream().filter(field -> field.number == number).count();
    }

    long integer(int number, long otherwise) {
        return last(integers(number), otherwise);
    }

    String text(int number) {
        return last(texts(number), "");
    }

    Message message(int number) {
        return last(messages(number), EMPTY);
    }

    List<Long> integers(int number) {
        return numbers(number, WireFormat.WIRETYPE_VARINT);
    }

    List<Double> floats(int number) {
        return numbers(number, WireFormat.WIRETYPE_FIXED32).stream()
                .map(bits -> (double) Float.intBitsToFloat(bits.intValue()))
                .toList();
    }

    List<Double> doubles(int number) {
        return numbers(number, WireFormat.WIRETYPE_FIXED64).stream()
                .map(Double::longBitsToDouble)
                .toList();
    }

    List<String> texts(int number) {
        List<String> texts = new ArrayList<>();
        for (Field field : fields) {
            if (field.number == number) {
                texts.add(field.bytes.toStringUtf8());
            }
        }
        return texts;
    }

    List<Message> messages(int number) {
        List<Message> messages = new ArrayList<>();
        for (Field field : fields) {
            if (field.number == number) {
                messages.add(parse(field.bytes));
            }
        }
        return messages;
    }

    static <T> T last(List<T> values, T otherwise) {
        return values.isEmpty() ? otherwise : values.get(values.size() - 1);
    }

    Message with(int number, long value) {
        return withIntegers(number, List.of(value));
    }

    Message with(int number, String value) {
        return withTexts(number, List.of(value));
    }

    Message with(int number, Message value) {
        return withMessages(number, List.of(value));
    }

    Message withIntegers(int number, List<Long> values) {
        return replace(
                number,
                values.stream()
                        .map(value -> new Field(number, WireFormat.WIRETYPE_VARINT, value, ByteString.EMPTY))
                        .toList());
    }

    Message withTexts(int number, List<String> values) {
        return withBytes(number, values.stream().map(ByteString::copyFromUtf8).toList());
    }

    Message withMessages(int number, List<Message> values) {
        return withBytes(number, values.stream().map(Message::toBytes).toList());
    }

    ByteString toBytes() {
        ByteString.Output bytes = ByteString.newOutput();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
        try {
            for (Field field : fields) {
                switch (field.wireType) {
                    case WireFormat.WIRETYPE_VARINT -> out.writeInt64(field.number, field.bits);
                    case WireFormat.WIRETYPE_FIXED32 -> out.writeFixed32(field.number, (int) field.bits);
                    case WireFormat.WIRETYPE_FIXED64 -> out.writeFixed64(field.number, field.bits);
                    default -> out.writeBytes(field.number, field.bytes);
                }
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteString();
    }

    private Message withBytes(int number, List<ByteString> values) {
        return replace(
                number,
                values.stream()
                        .map(value -> new Field(number, WireFormat.WIRETYPE_LENGTH_DELIMITED, 0, value))
                        .toList());
    }

    /** Keeps the fields in the order of their numbers, as Paddle writes them. */
    private Message replace(int number, List<Field> replacements) {
        List<Field> edited = new ArrayList<>();
        fields.stream().filter(field -> field.number < number).forEach(edited::add);
        edited.addAll(replacements);
        fields.stream().filter(field -> field.number > number).forEach(edited::add);
        return new Message(edited);
    }

    /** Repeated numbers may come one to a field, or packed. */
    private List<Long> numbers(int number, int wireType) {
        List<Long> numbers = new ArrayList<>();
        for (Field field : fields) {
            if (field.number != number) {
                continue;
            }
            if (field.wireType == wireType) {
                numbers.add(field.bits);
            } else if (field.wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED) {
                unpack(field.bytes.newCodedInput(), wireType, numbers);
            } else {
                throw new Malformed("a field has the wrong type");
            }
        }
        return List.copyOf(numbers);
    }

    private static void unpack(CodedInputStream in, int wireType, List<Long> numbers) {
        try {
            while (!in.isAtEnd()) {
                requireRoom(numbers);
                numbers.add(readBits(in, wireType));
            }
        } catch (IOException e) {
            throw cutShort(e);
        }
    }

    private static void requireRoom(List<?> values) {
        if (values.size() >= MOST_VALUES) {
            throw new PaddockException(
                    ErrorCode.TOO_LARGE,
                    "There is not enough memory for a program with a list of over %s values.".formatted(MOST_VALUES),
                    "Give Java a larger heap with -Xmx, or export its large constants as parameters.");
        }
    }

    private static long readBits(CodedInputStream in, int wireType) throws IOException {
        return switch (wireType) {
            case WireFormat.WIRETYPE_VARINT -> in.readRawVarint64();
            case WireFormat.WIRETYPE_FIXED32 -> in.readRawLittleEndian32();
            case WireFormat.WIRETYPE_FIXED64 -> in.readRawLittleEndian64();
            default -> throw new Malformed("a field has an unknown type");
        };
    }

    private static Malformed cutShort(IOException cause) {
        Malformed malformed = new Malformed("it is cut short, or a length in it is wrong");
        malformed.initCause(cause);
        return malformed;
    }
}
