package dev.paddock.format;

import com.google.protobuf.ByteString;
import dev.paddock.program.Declared;
import dev.paddock.tensor.DType;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Paddle's own parameter files: tensor records end to end, without names, a count or a checksum. */
final class TensorRecords {
    /** The order of the records in a combined file: by the bytes of their names. */
    static final Comparator<String> FILE_ORDER =
            Comparator.comparing(name -> name.codePoints().toArray(), Arrays::compare);

    private static final int MOST_LOD_LEVELS = 16;
    private static final int MOST_DESCRIPTION_BYTES = 1024;
    private static final int HEADER_BYTES = 20;

    private TensorRecords() {}

    /** Whether a file that starts so holds records. */
    static boolean startsWithRecord(byte[] head) {
        ByteBuffer bytes = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN);
        if (head.length <= HEADER_BYTES || bytes.getInt() != 0) {
            return false;
        }
        long levels = bytes.getLong();
        return levels == 0
                ? bytes.getInt() == 0 && bytes.getInt() > 0 && bytes.get() == 8
                : levels > 0 && levels <= MOST_LOD_LEVELS && bytes.getLong() % Long.BYTES == 0;
    }

    /** Finds one record for each weight, reading only headers. The last must end where the file does. */
    static Map<String, StoredTensor> index(SourceFile file, List<StoredProgram.Weight> weights) {
        Map<String, StoredTensor> tensors = new LinkedHashMap<>();
        String name = "";
        try (Cursor in = new Cursor(file.content())) {
            for (StoredProgram.Weight weight : weights.stream()
                    .sorted(Comparator.comparing(StoredProgram.Weight::name, FILE_ORDER))
                    .toList()) {
                name = weight.name();
                if (in.remaining() == 0) {
                    throw new Malformed("it ends after %s of the program's %s parameters, before '%s'"
                            .formatted(tensors.size(), weights.size(), name));
                }
                StoredTensor tensor = header(file, in, name);
                requireFit(weight, tensor);
                in.skip(StoredTensor.byteCount(tensor.dtype(), tensor.dims()));
                tensors.put(name, tensor);
            }
            if (in.remaining() > 0) {
                throw new Malformed(
                        "%s bytes are left after the program's last parameter, '%s'".formatted(in.remaining(), name));
            }
        } catch (EOFException e) {
            throw Refusals.badParameters(file.name(), "it is cut short in parameter '%s'".formatted(name), e);
        } catch (Malformed e) {
            throw Refusals.badParameters(file.name(), e.getMessage(), e);
        } catch (IOException e) {
            throw Refusals.unreadable(file.name(), e);
        }
        return tensors;
    }

    static void requireFit(StoredProgram.Weight weight, StoredTensor tensor) {
        if (!(weight.type() instanceof Declared.Dense declared)) {
            throw new Malformed(
                    "the program does not declare '%s' as a tensor of a known type".formatted(weight.name()));
        }
        if (!fits(declared.dtype(), tensor.dtype()) || !fits(declared.dims(), tensor.dims())) {
            throw new Malformed("the program needs '%s' as %s %s, but the file has %s in its place"
                    .formatted(weight.name(), declared.dtype(), declared.dims(), tensor));
        }
    }

    /** Paddle's quantiser stores int8 weights, and leaves them declared as floats. */
    private static boolean fits(DType declared, DType stored) {
        return declared == stored || (declared.isFloat() && stored == DType.INT8);
    }

    private static boolean fits(List<Long> declared, List<Long> stored) {
        if (declared.size() != stored.size()) {
            // Releases before 2.5 wrote [] and [1] for the same thing, and the quantiser declares [1, n] scales as [n].
            return withoutOnes(declared).equals(withoutOnes(stored));
        }
        for (int axis = 0; axis < declared.size(); axis++) {
            if (declared.get(axis) >= 0 && !declared.get(axis).equals(stored.get(axis))) {
                return false;
            }
        }
        return true;
    }

    private static List<Long> withoutOnes(List<Long> dims) {
        return dims.stream().filter(size -> size != 1).toList();
    }

    private static StoredTensor header(SourceFile file, Cursor in, String name) throws IOException {
        int version = in.int32();
        long levels = in.int64();
        if (version != 0 || levels < 0 || levels > MOST_LOD_LEVELS) {
            throw notARecord(name);
        }
        for (int level = 0; level < levels; level++) {
            in.skip(in.int64());
        }
        version = in.int32();
        int length = in.int32();
        if (version != 0 || length < 0 || length > MOST_DESCRIPTION_BYTES) {
            throw notARecord(name);
        }
        Message description = Message.parse(ByteString.copyFrom(in.bytes(length)));
        DType dtype = Proto.dtype(description)
                .orElseThrow(() -> new Malformed("parameter '%s' has an unknown element type".formatted(name)));
        long start = in.position();
        return new StoredTensor(
                file, dtype, description.integers(Proto.TENSOR_DIMS), () -> StoredTensor.openAt(file, start));
    }

    private static Malformed notARecord(String name) {
        return new Malformed("there is no tensor where parameter '%s' should be".formatted(name));
    }

    /** Writes all of a record but its elements. */
    static void writeHeader(DType dtype, List<Long> dims, OutputStream out) throws IOException {
        ByteString description = Proto.tensor(dtype, dims).toBytes();
        out.write(ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(HEADER_BYTES - Integer.BYTES, description.size())
                .array());
        description.writeTo(out);
    }
}
