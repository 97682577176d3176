// A chain alone: element-wise operators, and every copy with strides.
struct Arguments { i64 count; Chain chain; };

KERNEL {
    FOR_EACH(i, a.count / WIDTH) emit(a.chain, i * WIDTH);
}
