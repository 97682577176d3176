package dev.paddock.kernel;

import dev.paddock.graph.OperandException;
import org.hipparchus.exception.MathRuntimeException;
import org.hipparchus.special.Gamma;

/** The gamma and Bessel families over all doubles, where Hipparchus lacks them or covers only positive arguments. */
final class SpecialFunctions {
    /** The Bernoulli numbers B2, B4 and so on. */
    private static final double[] BERNOULLI = {1 / 6.0, -1 / 30.0, 1 / 42.0, -1 / 30.0, 5 / 66.0, -691 / 2730.0, 7 / 6.0
    };
    /** From here on the asymptotic series are as exact as a double. */
    private static final int ASYMPTOTIC = 20;

    private static final double PRECISION = 1e-16;
    private static final int MAX_TERMS = 100_000;

    private SpecialFunctions() {}

    static double logGamma(double x) {
        if (Double.isInfinite(x) || isPole(x)) {
            return Double.POSITIVE_INFINITY;
        }
        return x < 0
                ? Math.log(Math.PI / Math.abs(Math.sin(Math.PI * (x - Math.rint(x))))) - Gamma.logGamma(1 - x)
                : Gamma.logGamma(x);
    }

    private static boolean isPole(double x) {
        return x <= 0 && x == Math.rint(x);
    }

    static double digamma(double x) {
        if (isPole(x)) {
            return x == 0 ? -1 / x : Double.NaN;
        } else if (x < 0) {
            return digamma(1 - x) - Math.PI / Math.tan(Math.PI * (x - Math.rint(x)));
        }
        double sum = 0;
        double far = x;
        while (far < ASYMPTOTIC) {
            sum -= 1 / far;
            far++;
        }
        double power = 1;
        for (int k = 0; k < BERNOULLI.length; k++) {
            power /= far * far;
            sum -= BERNOULLI[k] / (2 * k + 2) * power;
        }
        return sum + Math.log(far) - 0.5 / far;
    }

    /** By the Euler-Maclaurin formula, for a whole {@code s} above 1. */
    static double zeta(double s, double q) {
        if (isPole(q)) {
            return Double.POSITIVE_INFINITY;
        } else if (q < -ASYMPTOTIC) {
            // The negative terms mirror the difference of two sums over positive ones.
            double fraction = q - Math.floor(q);
            return zeta(s, fraction) + Math.pow(-1, s) * (zeta(s, 1 - fraction) - zeta(s, 1 - q));
        }
        double sum = 0;
        double far = q;
        while (far < ASYMPTOTIC) {
            sum += Math.pow(far, -s);
            far++;
        }
        double term = Math.pow(far, -s);
        sum += Math.pow(far, 1 - s) / (s - 1) + term / 2;
        term *= s / (2 * far);
        for (int k = 0; k < BERNOULLI.length; k++) {
            sum += BERNOULLI[k] * term;
            term *= (s + 2 * k + 1) * (s + 2 * k + 2) / ((2 * k + 3) * (2 * k + 4) * far * far);
        }
        return sum;
    }

    static double gammaQ(double a, double x) {
        if (Double.isNaN(a) || Double.isNaN(x) || a < 0 || x < 0) {
            return Double.NaN;
        } else if (x == 0 || a == 0) {
            return 1;
        } else if (Double.isInfinite(x) || Double.isInfinite(a)) {
            return Double.isInfinite(x) ? 0 : 1;
        }
        try {
            return Gamma.regularizedGammaQ(a, x, 10 * PRECISION, MAX_TERMS);
        } catch (MathRuntimeException diverged) {
            throw new OperandException("the incomplete gamma function of %s and %s does not converge", a, x);
        }
    }

    /** I(x) · exp(-x), for the order 0 or 1 and an x that is not negative. */
    static double scaledBessel(int order, double x) {
        boolean near = x < ASYMPTOTIC;
        double sum = 1;
        double term = 1;
        for (int k = 1; Math.abs(term) > PRECISION * sum; k++) {
            term *= near ? x * x / (4.0 * k * (k + order)) : ((2.0 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * x);
            sum += term;
        }
        return near ? sum * Math.exp(-x) * (order == 0 ? 1 : x / 2) : sum / Math.sqrt(2 * Math.PI * x);
    }
}
