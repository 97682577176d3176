package dev.paddock.kernel;

import org.hipparchus.special.Erf;

/**
 * The error function, by a Taylor series about the nearest node of a table. Hipparchus, which fills the table, runs a
 * continued fraction for each call, and that is too slow for GELU.
 */
final class ErrorFunction {
    private static final int NODES_PER_UNIT = 32;
    /** From here on erf rounds to 1. */
    private static final int LIMIT = 6;

    private static final int NODES = LIMIT * NODES_PER_UNIT + 1;
    private static final int TERMS = 9;
    private static final double SQRT_PI = Math.sqrt(Math.PI);
    private static final double[] ERF = new double[NODES];
    private static final double[] ERFC = new double[NODES];
    private static final double[] COEFFICIENTS = new double[NODES * TERMS];

    static {
        for (int node = 0; node < NODES; node++) {
            double x = (double) node / NODES_PER_UNIT;
            ERF[node] = Erf.erf(x);
            ERFC[node] = Erf.erfc(x);
            // The derivative g obeys g' = -2xg, which gives each of its coefficients from the two before.
            double before = 0;
            double current = 2 / SQRT_PI * Math.exp(-x * x);
            for (int n = 0; n < TERMS; n++) {
                COEFFICIENTS[node * TERMS + n] = current / (n + 1);
                double next = -2 * (x * current + before) / (n + 1);
                before = current;
                current = next;
            }
        }
    }

    private ErrorFunction() {}

    static double erf(double x) {
        double size = Math.min(Math.abs(x), LIMIT);
        int node = nearest(size);
        return Math.copySign(ERF[node] + rise(node, size), x);
    }

    static double erfc(double x) {
        double size = Math.abs(x);
        double tail;
        if (size > LIMIT) {
            double u = 1 / (2 * size * size);
            tail = Math.exp(-size * size) / (size * SQRT_PI) * (1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u))));
        } else {
            int node = nearest(size);
            tail = ERFC[node] - rise(node, size);
        }
        return x < 0 ? 2 - tail : tail;
    }

    private static int nearest(double x) {
        return (int) (x * NODES_PER_UNIT + 0.5);
    }

    /** erf(x) less its value at the node. */
    private static double rise(int node, double x) {
        double distance = x - (double) node / NODES_PER_UNIT;
        double sum = 0;
        for (int n = TERMS - 1; n >= 0; n--) {
            sum = (sum + COEFFICIENTS[node * TERMS + n]) * distance;
        }
        return sum;
    }
}
