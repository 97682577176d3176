package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.engine.NamedTensor;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.tensor.Tensor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClassesTest {
    @Test
    void ranksEachRowWithTiesInOrderAndNanLast() throws IOException {
        Tensor scores = Tensor.of(new float[] {Float.NaN, -0f, 0f, -1.5f, Float.POSITIVE_INFINITY, 0.0078125f}, 2, 3);
        Classes classes = classify(scores, 9, true, List.of("a", "b", "猫"));

        assertThat(classes.shape()).containsExactly(2, 3);
        assertThat(texts(classes))
                .containsExactly(
                        "0.000000:1:b", "0.000000:2:猫", "NaN:0:a", "Infinity:1:b", "0.007812:2:猫", "-1.500000:0:a");
    }

    @Test
    void tellsApartIntegersThatADoubleWouldNot() throws IOException {
        Tensor scores = Tensor.of(new long[] {Long.MIN_VALUE, Long.MAX_VALUE - 1, Long.MAX_VALUE}, 1, 3);
        Classes classes = classify(scores, 1, false, List.of("of another output"));

        assertThat(classes.shape()).containsExactly(1);
        assertThat(texts(classes)).containsExactly("9223372036854775807:2");
    }

    private static Classes classify(Tensor scores, int count, boolean byRow, List<String> labels) {
        return new Classes(
                new NamedTensor("y", scores),
                count,
                byRow,
                labels,
                MemoryBudget.ofHeap().reserve());
    }

    private static List<String> texts(Classes classes) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        classes.writeBytes(out);
        assertThat((long) out.size()).isEqualTo(classes.byteLength());
        List<String> texts = new ArrayList<>();
        for (ByteBuffer bytes = ByteBuffer.wrap(out.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
                bytes.hasRemaining(); ) {
            byte[] text = new byte[bytes.getInt()];
            bytes.get(text);
            texts.add(new String(text, UTF_8));
        }
        return texts;
    }
}
