struct Arguments { const X* x; Lines lines; double epsilon; Chain chain; };

KERNEL {
    const Share share(a.lines);
    const auto add = [](float p, float q) { return p + q; };
    const float length = (float) a.lines.length;
    float sum = 0;
    FOR_SHARE(i, share) sum += widen(a.x[share.at(i)]);
    // Rounding leaves this off by much where the values lie far from 0, so the second pass corrects it.
    const float rough = share.fold(sum, add) / length;
    float rest = 0, squares = 0;
    FOR_SHARE(i, share) {
        const float distance = widen(a.x[share.at(i)]) - rough;
        rest += distance;
        squares += distance * distance;
    }
    rest = share.fold(rest, add) / length;
    const float variance = larger(share.fold(squares, add) / length - rest * rest, 0.0f);
    const float factor = 1 / sqrtf(variance + (float) a.epsilon);
    FOR_SHARE(i, share) emit(a.chain, share.at(i), (widen(a.x[share.at(i)]) - rough - rest) * factor);
}
