package dev.paddock.device.cuda;

/** How convolutions and matrix products multiply. Sums are float32 in each. */
enum Precision {
    FP32,
    TF32,
    FP16;

    /** What their operands and results are stored as. */
    Storage storage() {
        return this == FP16 ? Storage.HALF : Storage.FLOAT;
    }
}
