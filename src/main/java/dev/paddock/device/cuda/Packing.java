package dev.paddock.device.cuda;

import java.util.List;
import java.util.stream.IntStream;

/** The order of axes, and the storage, in which an operator wants a constant on the device. */
record Packing(List<Integer> order, Storage storage) {
    static Packing unpermuted(int rank, Storage storage) {
        return new Packing(IntStream.range(0, rank).boxed().toList(), storage);
    }
}
