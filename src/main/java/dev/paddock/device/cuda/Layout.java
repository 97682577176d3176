package dev.paddock.device.cuda;

/** A tensor on the device as a kernel walks it: from an offset, with a stride for each axis of the walk, in elements. */
@SuppressWarnings("ArrayRecordComponent")
record Layout(Datum datum, long offset, long[] strides) {
    /** Walks a tensor in {@code shape}, to which its own broadcasts. */
    static Layout of(Datum datum, int[] shape) {
        long[] strides = new long[shape.length];
        long stride = 1;
        for (int back = 1; back <= datum.shape.length; back++) {
            strides[shape.length - back] = datum.dim(-back) == 1 ? 0 : stride;
            stride *= datum.dim(-back);
        }
        return new Layout(datum, 0, strides);
    }

    static Layout of(Datum datum) {
        return of(datum, datum.shape);
    }

    /** Starts {@code start} further along an axis, and goes by {@code step} there. */
    Layout along(int axis, long start, long step) {
        long[] stepped = strides.clone();
        stepped[axis] *= step;
        return new Layout(datum, offset + start * strides[axis], stepped);
    }

    long address() {
        return datum.address() + offset * datum.storage().bytes;
    }
}
