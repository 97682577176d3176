package dev.paddock.kernel;

/** An element of a {@link Matrix}. Between real numbers its arithmetic is real, so that infinities stay what they are. */
record Complex(double re, double im) {
    static final Complex ZERO = of(0);
    static final Complex ONE = of(1);

    static Complex of(double re) {
        return new Complex(re, 0);
    }

    Complex plus(Complex other) {
        return new Complex(re + other.re, im + other.im);
    }

    Complex minus(Complex other) {
        return new Complex(re - other.re, im - other.im);
    }

    Complex times(double factor) {
        return new Complex(re * factor, im == 0 ? 0 : im * factor);
    }

    Complex times(Complex other) {
        return other.im == 0
                ? times(other.re)
                : new Complex(re * other.re - im * other.im, re * other.im + im * other.re);
    }

    Complex over(Complex other) {
        if (other.im == 0) {
            return new Complex(re / other.re, im == 0 ? 0 : im / other.re);
        }
        Complex length = of(other.abs());
        return times(other.conjugate().over(length)).over(length);
    }

    Complex conjugate() {
        return new Complex(re, -im);
    }

    Complex sqrt() {
        double larger = Math.sqrt((abs() + Math.abs(re)) / 2);
        double smaller = larger == 0 ? 0 : Math.abs(im) / (2 * larger);
        return re >= 0
                ? new Complex(larger, im < 0 ? -smaller : smaller)
                : new Complex(smaller, im < 0 ? -larger : larger);
    }

    double abs() {
        return im == 0 ? Math.abs(re) : Math.hypot(re, im);
    }

    /** The measure by which LAPACK chooses pivots. */
    double taxicab() {
        return Math.abs(re) + Math.abs(im);
    }
}
