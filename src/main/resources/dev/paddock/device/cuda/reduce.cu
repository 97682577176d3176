struct Arguments { const X* x; Lines lines; Chain chain; };

KERNEL {
    const Share share(a.lines);
    WIDE total = START;
    FOR_SHARE(i, share) total = COMBINE(total, widen(a.x[share.at(i)]));
    total = share.fold(total, [](WIDE p, WIDE q) { return COMBINE(p, q); });
    if (share.leads) emit(a.chain, share.line, MEAN ? total / (WIDE) a.lines.length : total);
}
