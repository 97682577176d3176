package dev.paddock.engine;

import dev.paddock.tensor.Tensor;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** How one input of several requests is joined, or one output of their batch is split. */
sealed interface Seam {
    Tensor join(List<Tensor> parts);

    /** {@code counts} has those of each request. */
    List<Tensor> split(Tensor merged, List<int[]> counts);

    /** What requests must agree on for this input to be joined. */
    Object keyOf(Tensor input);

    /** Enters what an input shows of its request's counts. Returns false if that is 0, or another input disagrees. */
    boolean note(Tensor input, int[] counts);

    private static boolean agree(int[] counts, int index, int value) {
        boolean agrees = value > 0 && (counts[index] == 0 || counts[index] == value);
        counts[index] = value;
        return agrees;
    }

    /** Each request's part of {@code size}, which is in proportion to one of its counts. */
    private static int[] shares(int size, List<int[]> counts, int index) {
        long total = counts.stream().mapToLong(own -> own[index]).sum();
        if (size % total != 0) {
            throw new IllegalStateException("%s cannot be split among %s rows.".formatted(size, total));
        }
        return counts.stream()
                .mapToInt(own -> (int) (size / total * own[index]))
                .toArray();
    }

    /** The same for all requests. */
    record Whole() implements Seam {
        @Override
        public Tensor join(List<Tensor> parts) {
            return parts.get(0);
        }

        @Override
        public List<Tensor> split(Tensor merged, List<int[]> counts) {
            return counts.stream().map(own -> merged.copy()).toList();
        }

        @Override
        public Object keyOf(Tensor input) {
            return IntStream.range(0, input.size())
                    .mapToObj(i ->
                            input.dtype().isFloat() ? Double.doubleToRawLongBits(input.getDouble(i)) : input.getLong(i))
                    .toList();
        }

        @Override
        public boolean note(Tensor input, int[] counts) {
            return true;
        }
    }

    /** Side by side on an axis, which for an input is the first. */
    record Along(int axis, int count) implements Seam {
        @Override
        public Tensor join(List<Tensor> parts) {
            int[] shape = parts.get(0).shape();
            shape[0] = parts.stream().mapToInt(part -> part.dim(0)).reduce(0, Math::addExact);
            Tensor merged = Tensor.zeros(parts.get(0).dtype(), shape);
            int at = 0;
            for (Tensor part : parts) {
                System.arraycopy(part.array(), 0, merged.array(), at, part.size());
                at += part.size();
            }
            return merged;
        }

        @Override
        public List<Tensor> split(Tensor merged, List<int[]> counts) {
            int outer = merged.size(0, axis);
            int inner = merged.size(axis + 1, merged.rank());
            int[] shape = merged.shape();
            List<Tensor> parts = new ArrayList<>(counts.size());
            int first = 0;
            for (int share : shares(merged.dim(axis), counts, count)) {
                shape[axis] = share;
                Tensor part = Tensor.zeros(merged.dtype(), shape);
                for (int i = 0; i < outer; i++) {
                    int from = (i * merged.dim(axis) + first) * inner;
                    System.arraycopy(merged.array(), from, part.array(), i * share * inner, share * inner);
                }
                parts.add(part);
                first += share;
            }
            return parts;
        }

        @Override
        public Object keyOf(Tensor input) {
            return IntBuffer.wrap(input.shape(), 1, input.rank() - 1);
        }

        @Override
        public boolean note(Tensor input, int[] counts) {
            return agree(counts, count, input.dim(0));
        }
    }

    /** Offsets: each request's go on from where the one before it ends. */
    record Chained(int count) implements Seam {
        @Override
        public Tensor join(List<Tensor> parts) {
            long[] offsets = new long
                    [1 + parts.stream().mapToInt(part -> part.size() - 1).sum()];
            int last = 0;
            for (Tensor part : parts) {
                long base = offsets[last];
                for (int i = 1; i < part.size(); i++) {
                    offsets[++last] = base + part.getLong(i);
                }
            }
            return Tensor.of(offsets, offsets.length);
        }

        @Override
        public List<Tensor> split(Tensor merged, List<int[]> counts) {
            List<Tensor> parts = new ArrayList<>(counts.size());
            int first = 0;
            for (int share : shares(merged.size() - 1, counts, count)) {
                long[] offsets = new long[share + 1];
                for (int i = 0; i <= share; i++) {
                    offsets[i] = merged.getLong(first + i) - merged.getLong(first);
                }
                parts.add(Tensor.of(offsets, offsets.length));
                first += share;
            }
            return parts;
        }

        @Override
        public Object keyOf(Tensor input) {
            return "";
        }

        @Override
        public boolean note(Tensor input, int[] counts) {
            return agree(counts, count, input.size() - 1);
        }
    }
}
