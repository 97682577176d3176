package dev.paddock.device.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SlabsTest {
    private static final int HEADER_BYTES = 16;
    private static final int SLAB_BYTES = 16 << 20;

    private final Slabs slabs = new Slabs();

    @Test
    void weightsKeepTheirValuesAndStartOnCacheLinesWhereverTheyAreMoved() {
        int[] sizes = {5, 0, 3_000_001, 17, 5_000_000, 1_500_003, 1000, 33};
        List<Slabs.Weights> all = new ArrayList<>();
        for (int size : sizes) {
            all.add(filled(size, all.size() + 1));
        }
        slabs.gather();

        for (int i = 0; i < sizes.length; i++) {
            Packed packed = all.get(i).packed();
            assertThat(packed.size()).isEqualTo(sizes[i]);
            assertThat((HEADER_BYTES + packed.at() * Float.BYTES) % 64).isZero();
            assertHolds(packed, i + 1);
        }
        assertThat(all.stream()
                        .map(weights -> weights.packed().array())
                        .distinct()
                        .count())
                .isEqualTo(3);
    }

    @Test
    void aSlabDoesNotSpillIntoAnotherRegion() {
        List<Slabs.Weights> all =
                IntStream.range(0, 20).mapToObj(i -> filled(512 * 512, i)).toList();
        slabs.gather();

        assertThat(all.stream().map(weights -> HEADER_BYTES + weights.packed().array().length * Float.BYTES))
                .allMatch(bytes -> bytes <= SLAB_BYTES);
    }

    @Test
    void aRunThatBeganBeforeTheMoveStillReadsItsWeights() {
        Slabs.Weights weights = filled(100, 7);
        Packed before = weights.packed();
        filled(100, 8);

        slabs.gather();

        assertThat(weights.packed().array() == before.array()).isFalse();
        assertHolds(before, 7);
    }

    private Slabs.Weights filled(int size, float value) {
        return slabs.pack(size, packed -> Arrays.fill(packed.array(), packed.at(), packed.at() + size, value));
    }

    private static void assertHolds(Packed packed, float value) {
        assertThat(IntStream.range(0, packed.size()).allMatch(i -> packed.array()[packed.at() + i] == value))
                .isTrue();
    }
}
