package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** NumPy's file of one array. NumPy has no bfloat16, so its bits go as uint16, as they do in Paddle. */
public final class Npy {
    private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
    private static final int ALIGNMENT = 64;
    private static final int LONGEST_HEADER = 1 << 16;
    private static final Pattern TYPE = Pattern.compile("'descr':\\s*'([<>|=])(\\w+)'");
    private static final Pattern ORDER = Pattern.compile("'fortran_order':\\s*(True|False)");
    private static final Pattern SHAPE = Pattern.compile("'shape':\\s*\\(([\\d,\\s]*)\\)");

    private Npy() {}

    public static void write(Tensor tensor, OutputStream out) throws IOException {
        writeHeader(
                tensor.dtype(),
                Arrays.stream(tensor.shape()).asLongStream().boxed().toList(),
                out);
        TensorBytes.write(tensor, out);
    }

    /** The elements must follow, row-major and little-endian. */
    static void writeHeader(DType dtype, List<Long> shape, OutputStream out) throws IOException {
        String facts = "{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }"
                .formatted(
                        dtype.bytes() == 1 ? "|" : "<",
                        code(dtype),
                        shape.stream().map(size -> size + ",").collect(Collectors.joining(" ")));
        int before = MAGIC.length + 4;
        String header = facts + " ".repeat(Math.floorMod(-(before + facts.length() + 1), ALIGNMENT)) + "\n";
        out.write(MAGIC);
        out.write(new byte[] {1, 0, (byte) header.length(), (byte) (header.length() >> 8)});
        out.write(header.getBytes(StandardCharsets.US_ASCII));
    }

    /** Refuses anything but one array of real numbers with {@code BAD_INPUT}. */
    public static Tensor read(Path file) {
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            return read(in, Files.size(file));
        } catch (IOException unreadable) {
            throw refusal(
                    file,
                    "it cannot be read (%s)".formatted(unreadable.getClass().getSimpleName()),
                    unreadable);
        } catch (Malformed malformed) {
            throw refusal(file, malformed.getMessage(), malformed);
        }
    }

    private static Tensor read(InputStream in, long fileBytes) throws IOException {
        if (!Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
            throw new Malformed("it is not a .npy file");
        }
        int lengthBytes = Arrays.equals(in.readNBytes(2), new byte[] {1, 0}) ? 2 : 4;
        int length = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(lengthBytes), 4))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        if (length < 0 || length > LONGEST_HEADER) {
            throw new Malformed("its header is damaged");
        }
        String header = new String(in.readNBytes(length), StandardCharsets.ISO_8859_1);
        DType dtype = dtype(find(TYPE, header));
        int[] shape = shape(find(SHAPE, header).group(1));
        long needed = StoredTensor.byteCount(
                dtype, Arrays.stream(shape).asLongStream().boxed().toList());
        if (needed != fileBytes - MAGIC.length - 2 - lengthBytes - length) {
            throw new Malformed("its length is not that of %s %s".formatted(dtype, Arrays.toString(shape)));
        }
        Tensor tensor = TensorBytes.read(in, dtype, shape);
        return find(ORDER, header).group(1).equals("True") ? fromColumnMajor(tensor) : tensor;
    }

    private static Matcher find(Pattern fact, String header) {
        Matcher matcher = fact.matcher(header);
        if (!matcher.find()) {
            throw new Malformed("its header does not describe an array of numbers");
        }
        return matcher;
    }

    private static DType dtype(Matcher type) {
        return Arrays.stream(DType.values())
                .filter(dtype -> !dtype.isComplex()
                        && code(dtype).equals(type.group(2))
                        && !type.group(1).equals(">"))
                .findFirst()
                .orElseThrow(() ->
                        new Malformed("no input has the element type '%s%s'".formatted(type.group(1), type.group(2))));
    }

    private static int[] shape(String sizes) {
        try {
            return Arrays.stream(sizes.split(",", -1))
                    .map(String::strip)
                    .filter(size -> !size.isEmpty())
                    .mapToInt(Integer::parseInt)
                    .toArray();
        } catch (NumberFormatException impossible) {
            throw new Malformed("its shape is impossible");
        }
    }

    /** NumPy saves a transposed array with its first axis varying fastest. */
    private static Tensor fromColumnMajor(Tensor stored) {
        Tensor tensor = Tensor.zeros(stored.dtype(), stored.shape());
        for (int target = 0; target < tensor.size(); target++) {
            int source = 0;
            int rest = target;
            for (int axis = tensor.rank() - 1; axis >= 0; axis--) {
                source = source * tensor.dim(axis) + rest % tensor.dim(axis);
                rest /= tensor.dim(axis);
            }
            System.arraycopy(stored.array(), source, tensor.array(), target, 1);
        }
        return tensor;
    }

    private static String code(DType dtype) {
        String kind = switch (dtype) {
            case BOOL -> "b";
            case UINT8, BFLOAT16 -> "u";
            case INT8, INT16, INT32, INT64 -> "i";
            case FLOAT16, FLOAT32, FLOAT64 -> "f";
            case COMPLEX64, COMPLEX128 -> "c";
        };
        return kind + dtype.bytes();
    }

    private static PaddockException refusal(Path file, @Nullable String clause, Exception cause) {
        return new PaddockException(
                ErrorCode.BAD_INPUT,
                "The tensor file %s cannot be used: %s.".formatted(file, clause),
                "Save one little-endian array of the input's type with numpy.save.",
                cause);
    }
}
