package dev.paddock.format;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;

/** A parameter in its file, read a piece at a time, so that looking at a large one takes no memory. */
public final class StoredParameter {
    private static final int PIECE_ELEMENTS = 1 << 14;

    private final StoredTensor tensor;

    StoredParameter(StoredTensor tensor) {
        this.tensor = tensor;
    }

    public DType dtype() {
        return tensor.dtype();
    }

    public List<Long> shape() {
        return tensor.dims();
    }

    /** Hands over the elements in order, as vectors. Complex numbers come as pairs of reals. */
    public void forEachPiece(Consumer<Tensor> visitor) {
        DType real = tensor.realType();
        try (InputStream in = tensor.bytes().open()) {
            for (long left = StoredTensor.byteCount(dtype(), shape()) / real.bytes();
                    left > 0;
                    left -= PIECE_ELEMENTS) {
                visitor.accept(TensorBytes.read(in, real, (int) Math.min(left, PIECE_ELEMENTS)));
            }
        } catch (IOException e) {
            throw Refusals.unreadable(tensor.file().name(), e);
        }
    }

    public void writeNpy(OutputStream out) throws IOException {
        Npy.writeHeader(dtype(), shape(), out);
        tensor.copyTo(out);
    }
}
