package dev.paddock.device.cpu;

import dev.paddock.kernel.Host;
import dev.paddock.tensor.Tensor;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a channels-last image, numbered through its batch. They are stored in a tensor, or each is computed when it
 * is asked for, from the rows of another image. So a run of convolutions can pass a few rows along in the cache, where
 * whole images would go through memory.
 */
final class Lines {
    private static final AtomicLong NEXT_ID = new AtomicLong();

    /** Computes one row. What it leaves in the scratch memory is there for the next, unless the table has been reset. */
    interface Writer {
        void write(Scratch scratch, int line, float[] target, int at);
    }

    /**
     * What computing the rows takes.
     *
     * @param work for all rows, in the unit of {@link Host#parallel}
     * @param cached the floats that a thread should keep in its cache
     * @param overlap how many rows two threads both compute where their shares meet
     */
    record Needs(long work, long cached, int overlap) {
        static final Needs NOTHING = new Needs(0, 0, 0);

        /** These, and those of an image that is read beside the first. */
        Needs beside(Lines other) {
            return other.isStored()
                    ? this
                    : new Needs(
                            work + other.needs.work,
                            cached + other.needs.cached + other.length,
                            Math.max(overlap, other.needs.overlap));
        }
    }

    final int[] shape;
    /** The floats in a row. */
    final int length;

    final Needs needs;
    private final long id = NEXT_ID.incrementAndGet();
    private final float[] stored;
    private final @Nullable Writer writer;

    private Lines(int[] shape, float[] stored, @Nullable Writer writer, Needs needs) {
        this.shape = shape;
        this.length = shape[2] * shape[3];
        this.stored = stored;
        this.writer = writer;
        this.needs = needs;
    }

    static Lines of(Tensor image) {
        return new Lines(image.shape(), image.floats(), null, Needs.NOTHING);
    }

    /** The image that {@code writer} makes of this one. */
    Lines then(int[] outShape, Needs own, Writer next) {
        return new Lines(
                outShape,
                Simd.NONE,
                next,
                new Needs(
                        needs.work() + own.work(),
                        needs.cached() + own.cached() + (writer == null ? 0 : length),
                        needs.overlap() + own.overlap()));
    }

    /** The same rows, which also need an image that their epilogue reads. */
    Lines beside(Lines operand) {
        return new Lines(shape, stored, writer, needs.beside(operand));
    }

    int count() {
        return shape[0] * shape[1];
    }

    boolean isStored() {
        return writer == null;
    }

    /** The array that holds a row at {@link #offset}, until the reader asks for another. */
    float[] fetch(Scratch reader, int line) {
        return fetch(reader, 0, line, 1, 1);
    }

    /**
     * The array that holds {@code count} rows from the first one's {@link #offset} on. Those of the last call are not computed
     * again.
     *
     * @param branch which of the reader's images this is
     * @param most the largest count that the reader ever asks for
     */
    float[] fetch(Scratch reader, int branch, int first, int count, int most) {
        if (writer == null) {
            return stored;
        }
        Scratch own = reader.inner(branch, id);
        float[] buffer = own.floats(Scratch.Use.LINE, (long) most * length);
        int passed = first - own.firstLine;
        int kept = passed < 0 ? 0 : Math.max(0, own.lineCount - passed);
        if (passed > 0 && kept > 0) {
            System.arraycopy(buffer, passed * length, buffer, 0, kept * length);
        }
        own.firstLine = first;
        for (own.lineCount = kept; own.lineCount < count; own.lineCount++) {
            writer.write(own, first + own.lineCount, buffer, own.lineCount * length);
        }
        return buffer;
    }

    int offset(int line) {
        return writer == null ? line * length : 0;
    }

    /** Computes every row. */
    void store(Host host, float[] out) {
        storeSideBySide(host, new Lines[] {this}, out);
    }

    /** Computes an image that is cut into strips from left to right, one strip after another. */
    static void storeSideBySide(Host host, Lines[] strips, float[] out) {
        int count = strips[0].count();
        int length = (strips.length - 1) * strips[0].length + strips[strips.length - 1].length;
        host.parallel(strips.length * count, strips[0].needs.work() / count, (from, to) -> {
            Scratch scratch = Scratch.get();
            for (int task = from; task < to; task++) {
                Lines strip = strips[task / count];
                int at = task % count * length + task / count * strips[0].length;
                Objects.requireNonNull(strip.writer).write(scratch.inner(0, strip.id), task % count, out, at);
            }
            scratch.inner(0, strips[(to - 1) / count].id).dropLarge();
        });
    }
}
