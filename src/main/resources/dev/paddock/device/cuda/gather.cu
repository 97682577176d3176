// From [outer, size, inner] to [outer, picks, inner].
struct Arguments { const X* x; const INDEX* indices; i64 count, size, picks, inner; Check check; Chain chain; };

KERNEL {
    FOR_EACH(i, a.count) {
        u32 outer = i;
        const int within = peel(outer, a.inner);
        const i64 index = widen(a.indices[peel(outer, a.picks)]);
        const i64 place = index < -a.size || index >= a.size ? fail(a.check, index) : index < 0 ? index + a.size : index;
        emit(a.chain, i, widen(a.x[(outer * a.size + place) * a.inner + within]));
    }
}
