struct Arguments { i64 count; Chain chain; };

KERNEL {
    FOR_EACH(i, a.count) emit(a.chain, i, (i64) i);
}
