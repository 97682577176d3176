package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.engine.NamedTensor;
import dev.paddock.scheduler.Reservation;
import dev.paddock.tensor.Tensor;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import tools.jackson.core.JsonGenerator;

/** An output under the classification extension: its highest elements, as {@code value:index[:label]}. */
final class Classes implements ProtocolReply.Output {
    /** About what one element's text takes in memory. */
    private static final int ELEMENT_BYTES = 64;

    private final String name;
    private final int[] shape;
    private final List<byte[]> elements = new ArrayList<>();

    /** With {@code byRow}, each entry of the first axis is ranked by itself. The other axes count as one. */
    Classes(NamedTensor output, int count, boolean byRow, List<String> labels, Reservation memory) {
        Tensor scores = output.tensor();
        int rows = byRow ? scores.dim(0) : 1;
        int width = byRow ? scores.size(1, scores.rank()) : scores.size();
        int kept = Math.min(count, width);
        name = output.name();
        shape = byRow ? new int[] {rows, kept} : new int[] {kept};
        memory.grow((long) rows * kept * ELEMENT_BYTES);
        // Labels are for the output that has one element for each.
        boolean labelled = labels.size() == width;
        for (int row = 0; row < rows && kept > 0; row++) {
            for (int position : highest(scores, row * width, width, kept)) {
                int index = position - row * width;
                String text = textOf(scores, position) + ":" + index + (labelled ? ":" + labels.get(index) : "");
                elements.add(text.getBytes(UTF_8));
            }
        }
    }

    /** Highest first. Of equal elements the earlier wins, and NaN comes last. */
    private static List<Integer> highest(Tensor scores, int from, int width, int count) {
        Comparator<Integer> byScore = scores.dtype().isFloat()
                ? Comparator.comparingDouble(i -> 0.0 - scores.getDouble(i))
                : Comparator.comparingLong(i -> ~scores.getLong(i));
        Comparator<Integer> bestFirst = byScore.thenComparing(Comparator.naturalOrder());
        PriorityQueue<Integer> kept = new PriorityQueue<>(bestFirst.reversed());
        for (int i = from; i < from + width; i++) {
            if (kept.size() < count) {
                kept.add(i);
            } else if (bestFirst.compare(i, kept.element()) < 0) {
                kept.remove();
                kept.add(i);
            }
        }
        return kept.stream().sorted(bestFirst).toList();
    }

    /** Floats have six decimals, as in Triton. */
    private static String textOf(Tensor scores, int position) {
        if (!scores.dtype().isFloat()) {
            return Long.toString(scores.getLong(position));
        }
        double value = scores.getDouble(position);
        return Double.isFinite(value)
                ? new BigDecimal(value).setScale(6, RoundingMode.HALF_EVEN).toPlainString()
                : Double.toString(value);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String datatype() {
        return "BYTES";
    }

    @Override
    public int[] shape() {
        return shape.clone();
    }

    @Override
    public long byteLength() {
        return elements.stream()
                .mapToLong(text -> (long) Integer.BYTES + text.length)
                .sum();
    }

    @Override
    public void writeBytes(OutputStream out) throws IOException {
        ByteBuffer length = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (byte[] text : elements) {
            out.write(length.putInt(0, text.length).array());
            out.write(text);
        }
    }

    @Override
    public void writeElements(JsonGenerator json) {
        elements.forEach(text -> json.writeString(new String(text, UTF_8)));
    }
}
