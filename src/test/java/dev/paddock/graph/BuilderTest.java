package dev.paddock.graph;

import static dev.paddock.tensor.DType.BOOL;
import static dev.paddock.tensor.DType.FLOAT32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.kernel.Kernels;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class BuilderTest {
    private final Builder builder = new Builder(Kernels::evaluate);
    private final Value again = builder.input(Type.of(BOOL));
    private final Value x = builder.input(Type.ofSizes(FLOAT32, List.of(-1L, 3L, 4L)));

    @Test
    void aLoopWidensOnlyTheSizesThatItChanges() {
        Value grown = builder.loop(
                        again, List.of(x), carried -> List.of(again, builder.concat(List.of(carried.get(0), x), 1)))
                .get(0);
        assertThat(grown.type().dim(0)).isEqualTo(x.type().dim(0));
        assertThat(grown.type().dim(1).isKnown()).isFalse();
        assertThat(grown.dim(2)).isEqualTo(4);
    }

    @Test
    void wideningReachesAValueThatChangesOnlyOnALaterPass() {
        List<Value> last = builder.loop(
                again,
                List.of(x, x, x),
                carried -> List.of(again, carried.get(0).slice(2, 1, 9), carried.get(0), carried.get(1)));
        assertThat(last).noneMatch(value -> value.type().dim(2).isKnown());
        assertThat(last.stream().map(value -> value.type().dim(2))).doesNotHaveDuplicates();
    }

    @Test
    void aLoopThatChangesARankForgetsIt() {
        Value last = builder.loop(
                        again,
                        List.of(x),
                        carried -> List.of(again, carried.get(0).flatten()))
                .get(0);
        assertThat(last.type().hasRank()).isFalse();
    }

    @Test
    void aCounterIsNotTakenForItsFirstValue() {
        Value last = builder.loop(
                        again,
                        List.of(x.size(1)),
                        carried -> List.of(again, carried.get(0).add(1)))
                .get(0);
        assertThat(last.isConstant()).isFalse();
        assertThat(last.type().contents()).isNull();
    }

    @Test
    void anArrayKeepsWhatItsElementsShare() {
        Value first = builder.vector(0);
        Value array = builder.loop(
                        again,
                        List.of(builder.apply(new ArrayOps.Create(FLOAT32))),
                        carried -> List.of(again, carried.get(0).apply(new ArrayOps.Write(), first, x)))
                .get(0);
        assertThat(array.type().element()).hasToString("float32 [?, 3, 4]");
        assertThat(array.apply(new ArrayOps.Write(), first, x.slice(1, 0, 2))
                        .type()
                        .element())
                .hasToString("float32 [?, ?, 4]");
        assertThat(array.apply(new ArrayOps.Write(), first, x.flatten())
                        .type()
                        .element()
                        .hasRank())
                .isFalse();
        assertThat(array.type().element().dim(0))
                .isNotEqualTo(array.type().element().dim(0));
    }

    @Test
    void sizesAreFollowedThroughShapeArithmetic() {
        Value rows = x.reshape(x.size(0).mul(3), -1);
        assertThat(rows.dim(1)).isEqualTo(4);
        assertThat(rows.reshape(-1, 12).type().dim(0)).isEqualTo(x.type().dim(0));
    }

    @Test
    void aTensorThatIsAlwaysEmptyCanBeReshaped() {
        assertThat(x.slice(1, 0, 0).reshape(-1, 5)).hasToString("float32 [0, 5]");
    }

    @Property(seed = "1", tries = 300)
    void aSliceTakesWhatALoopWouldVisit(
            @ForAll @IntRange(max = 6) int size,
            @ForAll @IntRange(min = -9, max = 9) int start,
            @ForAll @IntRange(min = -9, max = 9) int end,
            @ForAll @IntRange(min = 1, max = 4) int stride,
            @ForAll boolean backward) {
        int step = backward ? -stride : stride;
        int from = start < 0 ? start + size : start;
        int to = end < 0 ? end + size : end;
        long[] visited = backward
                ? LongStream.iterate(Math.min(from, size - 1), i -> i >= 0 && i > to, i -> i + step)
                        .toArray()
                : LongStream.iterate(Math.max(from, 0), i -> i < size && i < to, i -> i + step)
                        .toArray();
        assertThat(builder.iota(size).slice(0, start, end, step).constant().toLongArray())
                .isEqualTo(visited);
    }
}
