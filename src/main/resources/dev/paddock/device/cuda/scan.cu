// Running totals, a thread to a line.
struct Arguments { const X* x; i64 count, length, inner, exclusive, reverse; Chain chain; };

KERNEL {
    FOR_EACH(line, a.count) {
        const i64 first = line / a.inner * a.length * a.inner + line % a.inner;
        TOTAL total = START;
        for (i64 i = 0; i < a.length; i++) {
            const u32 at = (u32) (first + (a.reverse ? a.length - 1 - i : i) * a.inner);
            const TOTAL next = COMBINE(total, (TOTAL) widen(a.x[at]));
            emit(a.chain, at, (WIDE) (a.exclusive ? total : next));
            total = next;
        }
    }
}
