package dev.paddock.kernel;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.tensor.Tensor;
import java.util.Arrays;

/**
 * The Fourier transform of one length, in n log n steps: Stockham's passes over its prime factors or, if one of those is
 * large, Bluestein's convolution of a length that is a power of two.
 */
final class Fft {
    private static final int LARGEST_RADIX = 31;
    /** From this length on, rows take turns at one set of buffers that is charged to the run. */
    private static final int LONG = 1 << 14;

    private static final class Signal {
        final double[] re;
        final double[] im;

        Signal(double[] re, double[] im) {
            this.re = re;
            this.im = im;
        }

        Signal(Host host, int length) {
            this((double[]) host.take(double.class, length), (double[]) host.take(double.class, length));
        }

        void clear(int from, int to) {
            Arrays.fill(re, from, to, 0);
            Arrays.fill(im, from, to, 0);
        }

        /** Sets an element to (x + iy) times an element of another signal. */
        void setProduct(int at, double x, double y, Signal other, int index) {
            double c = other.re[index];
            double s = other.im[index];
            re[at] = x * c - y * s;
            im[at] = x * s + y * c;
        }
    }

    private final Host host;
    private final int length;
    /** The length that the passes run on. */
    private final int padded;

    private final Signal roots;
    private final Signal chirp;
    private final Signal filter;

    private Fft(Host host, int length) {
        this.host = host;
        this.length = length;
        int rest = length;
        while (rest > 1 && radix(rest) <= LARGEST_RADIX) {
            rest /= radix(rest);
        }
        padded = rest == 1 ? length : Tensor.sizeOf(4, Integer.highestOneBit(length));
        roots = new Signal(host, padded);
        for (int k = 0; k < padded; k++) {
            setTurn(roots, k, k, padded);
        }
        chirp = new Signal(host, rest == 1 ? 0 : length);
        filter = rest == 1 ? chirp : chirpFilter();
    }

    static void run(AlgebraOps.Fourier op, Call call) {
        Tensor re = call.output(0);
        Tensor im = call.output(1);
        int length = call.input(0).dim(-1);
        int kept = re.dim(-1);
        Fft plan = new Fft(call.host(), length);
        Host memory = length < LONG ? Host.SERIAL : call.host();
        Host.Range rows = (from, to) -> {
            Signal signal = new Signal(memory, plan.padded);
            Signal spare = new Signal(memory, plan.padded);
            for (int row = from; row < to; row++) {
                signal.clear(0, plan.padded);
                for (int plane = 0; plane < call.inputs().size(); plane++) {
                    Elements.read(call.input(plane), row * length, plane == 0 ? signal.re : signal.im, length);
                }
                Signal spectrum = plan.padded == length ? plan.passes(signal, spare) : plan.convolve(signal, spare);
                if (call.inputs().size() == 1) {
                    // These are exactly real, and rounding must not decide their angles.
                    spectrum.im[0] = 0;
                    spectrum.im[length % 2 == 0 ? length / 2 : 0] = 0;
                }
                Elements.write(spectrum.re, re, row * kept, kept);
                Elements.write(spectrum.im, im, row * kept, kept);
            }
        };
        if (length < LONG) {
            call.parallel(re.size() / kept, 40L * plan.padded, rows);
        } else {
            rows.run(0, re.size() / kept);
        }
    }

    /** The next factor to take from a length; beyond {@link #LARGEST_RADIX} if it has no small one. */
    private static int radix(int length) {
        int radix = length % 4 == 0 ? 4 : 2;
        while (radix <= LARGEST_RADIX && length % radix != 0) {
            radix++;
        }
        return radix;
    }

    /** Stores exp(-2πi part / whole), exactly if that lies on an axis. */
    private static void setTurn(Signal target, int at, long part, long whole) {
        double angle = -2 * Math.PI * (double) part / (double) whole;
        boolean onAxis = 4 * part % whole == 0;
        target.re[at] = onAxis ? Math.rint(Math.cos(angle)) : Math.cos(angle);
        target.im[at] = onAxis ? Math.rint(Math.sin(angle)) : Math.sin(angle);
    }

    private Signal chirpFilter() {
        Signal taps = new Signal(host, padded);
        taps.clear(0, padded);
        for (int k = 0; k < length; k++) {
            setTurn(chirp, k, (long) k * k % (2L * length), 2L * length);
            for (int at : new int[] {k, (padded - k) % padded}) {
                taps.re[at] = chirp.re[k] / padded;
                taps.im[at] = -chirp.im[k] / padded;
            }
        }
        return passes(taps, new Signal(host, padded));
    }

    private Signal convolve(Signal signal, Signal spare) {
        for (int k = 0; k < length; k++) {
            signal.setProduct(k, signal.re[k], signal.im[k], chirp, k);
        }
        Signal spectrum = passes(signal, spare);
        for (int k = 0; k < padded; k++) {
            spectrum.setProduct(k, spectrum.re[k], spectrum.im[k], filter, k);
        }
        // Swapping the planes before and after turns the transform into its inverse.
        Signal swapped = passes(new Signal(spectrum.im, spectrum.re), spectrum.equals(signal) ? spare : signal);
        for (int k = 0; k < length; k++) {
            swapped.setProduct(k, swapped.im[k], swapped.re[k], chirp, k);
        }
        return swapped;
    }

    /** Transforms the signal, using up both buffers, and returns the one that holds the result. */
    private Signal passes(Signal signal, Signal spare) {
        Signal source = signal;
        Signal target = spare;
        int stride = 1;
        while (stride < padded) {
            if (length >= LONG) {
                host.checkDeadline();
            }
            int radix = radix(padded / stride);
            if (radix == 4) {
                passOfFour(source, target, stride);
            } else {
                pass(source, target, stride, radix);
            }
            Signal written = target;
            target = source;
            source = written;
            stride *= radix;
        }
        return source;
    }

    private void passOfFour(Signal source, Signal target, int stride) {
        int quarter = padded / 4;
        double[] re = source.re;
        double[] im = source.im;
        for (int turn = 0; turn < quarter; turn += stride) {
            for (int a = turn; a < turn + stride; a++) {
                int b = a + quarter;
                int c = b + quarter;
                int d = c + quarter;
                int at = a + 3 * turn;
                target.re[at] = (re[a] + re[c]) + (re[b] + re[d]);
                target.im[at] = (im[a] + im[c]) + (im[b] + im[d]);
                target.setProduct(
                        at + stride, (re[a] - re[c]) + (im[b] - im[d]), (im[a] - im[c]) - (re[b] - re[d]), roots, turn);
                target.setProduct(
                        at + 2 * stride,
                        (re[a] + re[c]) - (re[b] + re[d]),
                        (im[a] + im[c]) - (im[b] + im[d]),
                        roots,
                        2 * turn);
                target.setProduct(
                        at + 3 * stride,
                        (re[a] - re[c]) - (im[b] - im[d]),
                        (im[a] - im[c]) + (re[b] - re[d]),
                        roots,
                        3 * turn);
            }
        }
    }

    private void pass(Signal source, Signal target, int stride, int radix) {
        int part = padded / radix;
        for (int turn = 0; turn < part; turn += stride) {
            for (int first = turn; first < turn + stride; first++) {
                for (int k = 0; k < radix; k++) {
                    double x = source.re[first];
                    double y = source.im[first];
                    int root = 0;
                    for (int at = first + part; at < padded; at += part) {
                        root += root >= padded - k * part ? k * part - padded : k * part;
                        x += source.re[at] * roots.re[root] - source.im[at] * roots.im[root];
                        y += source.re[at] * roots.im[root] + source.im[at] * roots.re[root];
                    }
                    target.setProduct(first + (radix - 1) * turn + k * stride, x, y, roots, k * turn);
                }
            }
        }
    }
}
