package dev.paddock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapTrimmerTest {
    private long mebibytes = 256;
    private long needed = 256;
    private int markings;
    private final HeapTrimmer trimmer = new HeapTrimmer(() -> mebibytes << 20, () -> {
        markings++;
        mebibytes = needed;
    });

    @Test
    void aCreepingHeapIsBroughtBack() {
        for (int region = 0; region < 30; region++) {
            resize(mebibytes + 4);
            assertThat(mebibytes).isLessThan(256 + 8);
        }
        assertThat(markings).isEqualTo(15);
    }

    @Test
    void aHeapThatIsNeededIsMarkedOnceAndIsWatchedAgainAfterItShrinks() {
        needed = 4000;
        resize(4000);
        resize(4100);
        assertThat(markings).isEqualTo(1);

        needed = 256;
        resize(256);
        resize(268);
        assertThat(markings).isEqualTo(2);
    }

    private void resize(long size) {
        mebibytes = size;
        trimmer.trimIfGrown();
    }
}
