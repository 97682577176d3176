package dev.paddock.format;

import static dev.paddock.format.Pickle.as;

import dev.paddock.format.Pickle.Call;
import dev.paddock.format.Pickle.Dictionary;
import dev.paddock.format.Pickle.Sequence;
import dev.paddock.format.Pickle.Span;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.tensor.DType;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@code .pdparams} file: a pickled dictionary of NumPy arrays. */
final class Checkpoint {
    /** Maps the keys of a layer's state to the names in its program. */
    private static final String PROGRAM_NAMES = "StructuredToParameterName@@";

    /** Lists the arrays that were saved in flat pieces, because old protocols cannot hold large ones. */
    private static final String PIECES = "UnpackBigParamInfor@@";

    /** NumPy has no bfloat16, so Paddle saves it as uint16. */
    private static final Map<String, DType> ELEMENT_TYPES = Map.ofEntries(
            Map.entry("b1", DType.BOOL),
            Map.entry("i1", DType.INT8),
            Map.entry("u1", DType.UINT8),
            Map.entry("i2", DType.INT16),
            Map.entry("i4", DType.INT32),
            Map.entry("i8", DType.INT64),
            Map.entry("f2", DType.FLOAT16),
            Map.entry("u2", DType.BFLOAT16),
            Map.entry("f4", DType.FLOAT32),
            Map.entry("f8", DType.FLOAT64),
            Map.entry("c8", DType.COMPLEX64),
            Map.entry("c16", DType.COMPLEX128));

    private record Array(DType dtype, List<Long> dims, Span data) {}

    private final SourceFile file;
    private final Map<String, Object> entries;

    private Checkpoint(SourceFile file, Dictionary root) {
        this.file = file;
        this.entries = root.entries;
    }

    /** The weights that the file holds, which must be at least one. */
    static Map<String, StoredTensor> index(SourceFile file, List<Weight> weights) {
        try (Cursor in = new Cursor(file.content())) {
            return new Checkpoint(file, as(Dictionary.class, Pickle.read(in))).find(weights);
        } catch (EOFException e) {
            throw Refusals.badParameters(file.name(), "it is cut short", e);
        } catch (Malformed e) {
            throw Refusals.badParameters(file.name(), e.getMessage(), e);
        } catch (IOException e) {
            throw Refusals.unreadable(file.name(), e);
        }
    }

    private Map<String, StoredTensor> find(List<Weight> weights) {
        Map<String, String> keys = new HashMap<>();
        table(PROGRAM_NAMES)
                .forEach((key, name) -> keys.put(as(Span.class, name).text(), key));
        Map<String, StoredTensor> tensors = new HashMap<>();
        for (Weight weight : weights) {
            String key = keys.getOrDefault(weight.name(), weight.name());
            if (entries.containsKey(key) || table(PIECES).containsKey(key)) {
                StoredTensor tensor = tensor(key);
                TensorRecords.requireFit(weight, tensor);
                tensors.put(weight.name(), tensor);
            }
        }
        if (tensors.isEmpty()) {
            throw new Malformed("it has none of the program's parameters, such as '%s'"
                    .formatted(weights.get(0).name()));
        }
        return tensors;
    }

    private Map<String, Object> table(String key) {
        return entries.get(key) instanceof Dictionary table ? table.entries : Map.of();
    }

    private StoredTensor tensor(String key) {
        List<Array> pieces = new ArrayList<>();
        List<Long> dims;
        if (table(PIECES).get(key) instanceof Dictionary split) {
            for (Object piece : as(Sequence.class, split.entries.get("slices")).items) {
                pieces.add(array(key, entries.get(as(Span.class, piece).text())));
            }
            dims = shape(split.entries.get("OriginShape"));
        } else {
            pieces.add(array(key, entries.get(key)));
            dims = pieces.get(0).dims();
        }
        long bytes = 0;
        for (Array piece : pieces) {
            bytes += StoredTensor.byteCount(pieces.get(0).dtype(), piece.dims());
        }
        if (pieces.isEmpty() || bytes != StoredTensor.byteCount(pieces.get(0).dtype(), dims)) {
            throw wrongLength(key);
        }
        return new StoredTensor(file, pieces.get(0).dtype(), dims, () -> new ArrayBytes(file, pieces));
    }

    /** An array's state is a version, its shape, its element type, whether it is column-major, and its bytes. */
    private static Array array(String key, @Nullable Object pickled) {
        if (!(pickled instanceof Call array) || array.function != Pickle.Function.ARRAY || array.state.size() != 5) {
            throw new Malformed("'%s' is not an array".formatted(key));
        }
        List<Long> dims = shape(array.state.get(1));
        Call type = as(Call.class, array.state.get(2));
        DType dtype = ELEMENT_TYPES.get(as(Span.class, item(type.arguments, 0)).text());
        if (dtype == null || as(Span.class, item(type.state, 1)).text().equals(">")) {
            throw new Malformed("'%s' has an element type that Paddle does not save".formatted(key));
        }
        if (array.state.get(3).equals(true) || array.state.get(3).equals(1L)) {
            throw new Malformed("'%s' is in column-major order, which Paddle does not save".formatted(key));
        }
        Object bytes = array.state.get(4);
        Span data = as(Span.class, bytes instanceof Call encoded ? item(encoded.arguments, 0) : bytes);
        long count = StoredTensor.byteCount(dtype, dims);
        // As text, a byte takes one place or two; the exact count shows only when it is read.
        if (data.length() < count || data.length() - count > (data.unicode() ? count : 0)) {
            throw wrongLength(key);
        }
        return new Array(dtype, dims, data);
    }

    private static Malformed wrongLength(String key) {
        return new Malformed("the bytes of '%s' do not fit its shape".formatted(key));
    }

    private static @Nullable Object item(List<Object> items, int index) {
        return index < items.size() ? items.get(index) : null;
    }

    private static List<Long> shape(@Nullable Object pickled) {
        return as(Sequence.class, pickled).items.stream()
                .limit(StoredTensor.MOST_AXES + 1)
                .map(size -> as(Long.class, size))
                .toList();
    }

    /** The elements of some arrays, end to end. */
    private static final class ArrayBytes extends InputStream {
        private final Cursor in;
        private final Iterator<Array> pieces;
        private boolean unicode;
        private long end;

        ArrayBytes(SourceFile file, List<Array> pieces) throws IOException {
            this.in = new Cursor(file.content());
            this.pieces = pieces.iterator();
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            while (in.position() >= end) {
                if (!pieces.hasNext()) {
                    return -1;
                }
                Span next = pieces.next().data();
                in.seek(next.offset());
                end = next.offset() + next.length();
                unicode = next.unicode();
            }
            if (!unicode) {
                int count = (int) Math.min(length, end - in.position());
                System.arraycopy(in.bytes(count), 0, target, offset, count);
                return count;
            }
            int count = 0;
            while (count < length && in.position() < end) {
                int first = in.unsignedByte();
                target[offset + count++] = (byte) (first < 0x80 ? first : (first << 6) | (in.unsignedByte() & 0x3f));
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }
}
