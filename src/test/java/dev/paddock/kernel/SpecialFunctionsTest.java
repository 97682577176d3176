package dev.paddock.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.hipparchus.special.Erf;
import org.junit.jupiter.api.Test;

class SpecialFunctionsTest {
    private static final double EULER = 0.5772156649015329;

    @Test
    void theErrorFunctionHoldsBetweenItsNodesAndInItsTail() {
        for (double x = -9; x < 9; x += 0.0037) {
            assertThat(ErrorFunction.erf(x)).isCloseTo(Erf.erf(x), within(1e-14));
            assertThat(ErrorFunction.erfc(x)).isCloseTo(Erf.erfc(x), withinPercentage(1e-4));
        }
    }

    @Test
    void digammaAndZetaHaveTheirClosedForms() {
        assertThat(SpecialFunctions.digamma(1)).isCloseTo(-EULER, within(1e-14));
        assertThat(SpecialFunctions.digamma(-0.5)).isCloseTo(2 - EULER - 2 * Math.log(2), within(1e-14));
        assertThat(SpecialFunctions.digamma(0)).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(SpecialFunctions.zeta(2, 1)).isCloseTo(Math.PI * Math.PI / 6, within(1e-14));
        // Far to the left, the sum covers every half-integer.
        assertThat(SpecialFunctions.zeta(2, -1e15 - 0.5)).isCloseTo(Math.PI * Math.PI, within(1e-13));
    }
}
