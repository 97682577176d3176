// The index of the first element that no other beats. NaN beats nothing.
struct Arguments { const X* x; Lines lines; Chain chain; };

KERNEL {
    const Share share(a.lines);
    WIDE best = START;
    i64 place = 0;
    FOR_SHARE(i, share) {
        const WIDE x = widen(a.x[share.at(i)]);
        if (x BEATS best) {
            best = x;
            place = i;
        }
    }
    const WIDE winner = share.fold(best, [](WIDE p, WIDE q) { return q BEATS p ? q : p; });
    place = share.fold(best == winner ? place : MOST_I64, [](i64 p, i64 q) { return smaller(p, q); });
    if (share.leads) emit(a.chain, share.line, place);
}
