struct Arguments { const Flag* x; i64 count; Check check; };

KERNEL {
    FOR_EACH(i, a.count) if (!widen(a.x[i])) fail(a.check, 0);
}
