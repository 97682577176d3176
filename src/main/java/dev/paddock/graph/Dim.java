package dev.paddock.graph;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/**
 * An integer as far as it is known before a run: a factor times a product of symbols. Equal dims are provably equal in
 * every run; unequal ones may still turn out equal.
 */
public final class Dim {
    private static final AtomicLong NEXT_SYMBOL = new AtomicLong(1);
    /** Squaring a size doubles its symbols, so a short program could make billions. */
    private static final int MOST_SYMBOLS = 64;

    private static final long[] NO_SYMBOLS = {};
    private static final Dim[] SMALL =
            IntStream.range(0, 2049).mapToObj(i -> new Dim(i, NO_SYMBOLS)).toArray(Dim[]::new);
    public static final Dim ONE = of(1);

    private final long factor;
    /** Sorted. A positive symbol stands for a size, a negative one for any integer. */
    private final long[] symbols;

    private Dim(long factor, long[] symbols) {
        this.factor = factor;
        this.symbols = symbols;
    }

    public static Dim of(long value) {
        return value >= 0 && value < SMALL.length ? SMALL[(int) value] : new Dim(value, NO_SYMBOLS);
    }

    /** A new symbol for a size. */
    public static Dim unknown() {
        return new Dim(1, new long[] {NEXT_SYMBOL.getAndIncrement()});
    }

    /** A new symbol for an integer that may be negative. */
    public static Dim anyInteger() {
        return new Dim(1, new long[] {-NEXT_SYMBOL.getAndIncrement()});
    }

    public boolean isKnown() {
        return symbols.length == 0;
    }

    public boolean is(long value) {
        return isKnown() && factor == value;
    }

    /** Whether it cannot be negative. */
    public boolean isSize() {
        return factor >= 0 && (isKnown() || symbols[0] > 0);
    }

    public long value() {
        if (!isKnown()) {
            throw NotStatic.size();
        }
        return factor;
    }

    /** The symbols that it is a multiple of, each as a dim of its own. */
    public List<Dim> symbols() {
        return Arrays.stream(symbols)
                .mapToObj(symbol -> new Dim(1, new long[] {symbol}))
                .toList();
    }

    /** Whether the two are certain to differ. */
    public boolean contradicts(Dim other) {
        return isKnown() && other.isKnown() && factor != other.factor;
    }

    /** Applies {@code rule} if this is known, and is otherwise a new unknown size. */
    public Dim map(LongUnaryOperator rule) {
        return isKnown() ? of(rule.applyAsLong(factor)) : unknown();
    }

    /** Saturates, so that a product of sizes never wraps around to one that looks small. */
    public Dim times(Dim other) {
        long product = factor * other.factor;
        if (Math.multiplyHigh(factor, other.factor) != product >> 63) {
            product = Long.MAX_VALUE;
        }
        if (product == 0 || (isKnown() && other.isKnown())) {
            return of(product);
        }
        if (symbols.length + other.symbols.length > MOST_SYMBOLS) {
            return isSize() && other.isSize() ? unknown() : anyInteger();
        }
        long[] joined = Arrays.copyOf(symbols, symbols.length + other.symbols.length);
        System.arraycopy(other.symbols, 0, joined, symbols.length, other.symbols.length);
        Arrays.sort(joined);
        return new Dim(product, joined);
    }

    public Dim plus(Dim other) {
        if (is(0) || other.is(0)) {
            return is(0) ? other : this;
        }
        if (Arrays.equals(symbols, other.symbols)) {
            long sum = factor + other.factor;
            if (sum < 0 && factor > 0 && other.factor > 0) {
                sum = Long.MAX_VALUE;
            }
            return isKnown() || sum == 0 ? of(sum) : new Dim(sum, symbols);
        }
        return isSize() && other.isSize() ? unknown() : anyInteger();
    }

    /** The quotient where it is provably exact, and otherwise a new symbol. */
    public Dim dividedBy(Dim divisor) {
        long[] left = new long[symbols.length];
        int kept = 0;
        int cancelled = 0;
        for (long symbol : symbols) {
            if (cancelled < divisor.symbols.length && divisor.symbols[cancelled] == symbol) {
                cancelled++;
            } else {
                left[kept++] = symbol;
            }
        }
        if (cancelled < divisor.symbols.length || divisor.factor == 0 || factor % divisor.factor != 0) {
            return isSize() && divisor.isSize() ? unknown() : anyInteger();
        }
        return kept == 0 ? of(factor / divisor.factor) : new Dim(factor / divisor.factor, Arrays.copyOf(left, kept));
    }

    public static Dim product(List<Dim> dims) {
        Dim product = ONE;
        for (Dim dim : dims) {
            product = product.times(dim);
        }
        return product;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Dim dim && factor == dim.factor && Arrays.equals(symbols, dim.symbols);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(factor) * 31 + Arrays.hashCode(symbols);
    }

    @Override
    public String toString() {
        return isKnown() ? Long.toString(factor) : "?";
    }
}
