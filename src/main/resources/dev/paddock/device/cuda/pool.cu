// Channels-last, over depth, height and width. The table has the cells of each axis in turn.
struct Cell { int start, end, divisor; };
struct Arguments { const X* x; const Cell* cells; i64 count, channels, in[3], out[3]; Chain chain; };

KERNEL {
    FOR_EACH(i, a.count) {
        u32 image = i;
        const int channel = peel(image, a.channels);
        const Cell across = a.cells[a.out[0] + a.out[1] + peel(image, a.out[2])];
        const Cell down = a.cells[a.out[0] + peel(image, a.out[1])];
        const Cell deep = a.cells[peel(image, a.out[0])];
        float total = LARGEST ? -INF : 0.0f;
        for (int z = deep.start; z < deep.end; z++) {
            for (int y = down.start; y < down.end; y++) {
                const u32 row = ((image * (u32) a.in[0] + z) * (u32) a.in[1] + y) * (u32) a.in[2];
                for (int x = across.start; x < across.end; x++) {
                    const float element = widen(a.x[(row + x) * (u32) a.channels + channel]);
                    total = LARGEST ? larger(total, element) : total + element;
                }
            }
        }
        emit(a.chain, i, LARGEST ? total : total / ((float) deep.divisor * down.divisor * across.divisor));
    }
}
