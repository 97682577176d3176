package dev.paddock.device.cuda;

import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.List;
import jcuda.Pointer;

/** One run's copies between the host and the device. */
final class Transfers {
    /** Elements that will be at a byte offset of the pinned memory once the stream is idle. */
    private record Arrival(int offset, Tensor tensor, int from, int count) {}

    /** Queues the copy of one piece. */
    private interface Piece {
        void copy(int offset, int from, int count);
    }

    private static final int ALIGNMENT = 256;

    private final CommandStream stream;
    private final Staging staging;
    private final Recording recording;
    private final List<Arrival> arrivals = new ArrayList<>();
    private int used;
    private long sinceIdle;
    private long most;

    Transfers(Lane lane, Recording recording) {
        this.stream = lane.stream;
        this.staging = lane.staging;
        this.recording = recording;
    }

    void issue(Runnable command) {
        command.run();
        recording.add(command);
    }

    /** Returns the tensor's offset in the pinned memory, which means something only while the recording is repeatable. */
    int upload(Tensor tensor, long address) {
        CommandStream queue = stream;
        long width = tensor.dtype().bytes();
        return inPieces(tensor, (offset, from, count) -> {
            staging.write(offset, tensor, from, count);
            Pointer pinned = staging.at(offset);
            issue(() -> queue.upload(address + from * width, pinned, count * width));
        });
    }

    /** The tensor is filled by the next {@link #finish}. Returns what {@link #upload} does. */
    int download(long address, Tensor tensor) {
        CommandStream queue = stream;
        long width = tensor.dtype().bytes();
        return inPieces(tensor, (offset, from, count) -> {
            Pointer pinned = staging.at(offset);
            issue(() -> queue.download(pinned, address + from * width, count * width));
            arrivals.add(new Arrival(offset, tensor, from, count));
        });
    }

    private int inPieces(Tensor tensor, Piece piece) {
        int width = tensor.dtype().bytes();
        int offset = used;
        for (int from = 0, count; from < tensor.size(); from += count) {
            count = Math.min(tensor.size() - from, staging.capacity() / width);
            if (count * width > staging.capacity() - used) {
                recording.spoil();
                drain();
            }
            offset = used;
            int room = (count * width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
            used += room;
            sinceIdle += room;
            piece.copy(offset, from, count);
        }
        most = Math.max(most, sinceIdle);
        return offset;
    }

    /** Waits for all that is queued. */
    void finish() {
        drain();
        sinceIdle = 0;
    }

    private void drain() {
        stream.synchronize();
        arrivals.forEach(arrival -> staging.read(arrival.offset(), arrival.tensor(), arrival.from(), arrival.count()));
        arrivals.clear();
        used = 0;
    }

    /** The pinned memory with which no copy would have had to wait. */
    long bytesNeeded() {
        return most;
    }
}
