struct Arguments { const X* x; Lines lines; Chain chain; };

KERNEL {
    const Share share(a.lines);
    float peak = -INF;
    FOR_SHARE(i, share) peak = fmaxf(peak, widen(a.x[share.at(i)]));
    peak = share.fold(peak, [](float p, float q) { return fmaxf(p, q); });
    float sum = 0;
    FOR_SHARE(i, share) sum += expf(widen(a.x[share.at(i)]) - peak);
    sum = share.fold(sum, [](float p, float q) { return p + q; });
    FOR_SHARE(i, share) emit(a.chain, share.at(i), expf(widen(a.x[share.at(i)]) - peak) / sum);
}
