// Channels-last, over depth, height and width. The table has the taps of each axis in turn.
struct Tap { int position; float weight; };
struct Arguments { const X* x; const Tap* table; i64 count, channels, in[3], out[3], taps[3]; Chain chain; };

KERNEL {
    const Tap* rows = a.table + a.out[0] * a.taps[0];
    const Tap* columns = rows + a.out[1] * a.taps[1];
    FOR_EACH(i, a.count) {
        u32 image = i;
        const int channel = peel(image, a.channels);
        const Tap* across = columns + peel(image, a.out[2]) * a.taps[2];
        const Tap* down = rows + peel(image, a.out[1]) * a.taps[1];
        const Tap* deep = a.table + peel(image, a.out[0]) * a.taps[0];
        float total = -0.0f;
        for (int z = 0; z < (int) a.taps[0]; z++) {
            for (int y = 0; y < (int) a.taps[1]; y++) {
                const u32 layer = image * (u32) a.in[0] + deep[z].position;
                const u32 row = (layer * (u32) a.in[1] + down[y].position) * (u32) a.in[2];
                float line = -0.0f;
                for (int x = 0; x < (int) a.taps[2]; x++) {
                    line += across[x].weight * widen(a.x[(row + across[x].position) * (u32) a.channels + channel]);
                }
                total += deep[z].weight * down[y].weight * line;
            }
        }
        emit(a.chain, i, total);
    }
}
