package dev.paddock.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class DimTest {
    private final Dim batch = Dim.unknown();
    private final Dim width = Dim.unknown();

    @Test
    void productsAreEqualInAnyOrder() {
        assertThat(batch.times(Dim.of(6)).times(width))
                .isEqualTo(Dim.of(2).times(width).times(Dim.of(3)).times(batch));
        assertThat(batch.times(batch)).isNotEqualTo(batch.times(width));
        assertThat(batch.times(Dim.of(0))).isEqualTo(Dim.of(0));
    }

    @Test
    void onlyLikeTermsAddUp() {
        assertThat(batch.plus(batch)).isEqualTo(batch.times(Dim.of(2)));
        assertThat(batch.plus(Dim.of(0))).isEqualTo(batch);
        assertThat(batch.plus(batch.times(Dim.of(-1)))).isEqualTo(Dim.of(0));
        assertThat(batch.plus(Dim.ONE)).isNotEqualTo(batch.plus(width)).isNotEqualTo(batch);
        assertThat(batch.plus(Dim.ONE).isSize()).isTrue();
        assertThat(batch.plus(Dim.of(-1)).isSize()).isFalse();
    }

    @Test
    void aQuotientIsKeptOnlyWhereItIsExact() {
        Dim count = batch.times(width).times(Dim.of(12));
        assertThat(count.dividedBy(width.times(Dim.of(4)))).isEqualTo(batch.times(Dim.of(3)));
        assertThat(count.dividedBy(count)).isEqualTo(Dim.ONE);
        assertThat(count.dividedBy(Dim.of(5)).times(Dim.of(5))).isNotEqualTo(count);
        assertThat(batch.dividedBy(width).isKnown()).isFalse();
        assertThat(Dim.of(6).dividedBy(Dim.of(0)).isKnown()).isFalse();
    }

    @Test
    void aHugeProductNeverLooksSmall() {
        assertThat(Dim.of(1L << 32).times(Dim.of(1L << 32)).value()).isEqualTo(Long.MAX_VALUE);
        assertThat(Dim.of(Long.MAX_VALUE).plus(Dim.of(2)).value()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void onlyKnownSizesContradict() {
        assertThat(Dim.of(2).contradicts(Dim.of(3))).isTrue();
        assertThat(batch.contradicts(Dim.of(3))).isFalse();
        assertThatThrownBy(batch::value).isInstanceOf(NotStatic.class);
    }

    @Test
    void aSizeThatIsSquaredAgainAndAgainStaysSmall() {
        Dim size = Dim.unknown();
        for (int i = 0; i < 20; i++) {
            size = size.times(size);
        }
        assertThat(size.isSize()).isTrue();
        assertThat(size.symbols()).hasSizeBetween(1, 64);
    }
}
