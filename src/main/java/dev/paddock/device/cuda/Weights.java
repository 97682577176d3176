package dev.paddock.device.cuda;

import dev.paddock.device.Deadline;
import dev.paddock.graph.Constant;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One model's constants on one device, each held once for every form in which it is read. */
final class Weights {
    private record Form(Constant constant, Packing packing) {}

    private final Gpu gpu;
    private final Map<Form, Datum> loaded = new HashMap<>();
    private final List<Long> addresses = new ArrayList<>();

    Weights(Gpu gpu) {
        this.gpu = gpu;
    }

    /** A constant that the device cannot hold, or that is empty, stays on the host. */
    Datum onDevice(Constant constant, @Nullable Packing packing) {
        Type type = constant.type();
        if (!Storage.holds(type.dtype()) || type.elementCount().is(0)) {
            return Datum.of(Datum.Kind.CONSTANT, constant.tensor());
        }
        Packing plain = Packing.unpermuted(type.rank(), Storage.of(type.dtype()));
        return loaded.computeIfAbsent(new Form(constant, packing != null ? packing : plain), form -> load(form, plain));
    }

    private Datum load(Form form, Packing plain) {
        Tensor tensor = form.constant().tensor();
        Storage storage = form.packing().storage();
        Datum datum = new Datum(Datum.Kind.CONSTANT, tensor.dtype(), tensor.shape());
        datum.host = form.constant().isSmall() ? tensor : null;
        datum.recipe = form.constant();
        datum.isPacked = !form.packing().order().equals(plain.order());
        Tensor ordered = datum.isPacked
                ? Kernels.evaluate(new ShapeOps.Transpose(form.packing().order()), List.of(tensor))
                        .get(0)
                : tensor;
        long bytes = (long) datum.size * storage.bytes;
        // A lane is borrowed for each constant, so that other models go on serving while files are read.
        return gpu.withLane(Deadline.NONE, lane -> {
            if (datum.block == null) {
                datum.place(new BlockPool.Block(gpu.allocate(bytes, lane), bytes), storage);
                addresses.add(datum.address());
            }
            Run run = new Run(gpu, lane, Precision.FP32, Deadline.NONE, null);
            if (storage == plain.storage()) {
                run.transfers.upload(ordered, datum.address());
            } else {
                Copies.map(run, Formula.COPY, List.of(run.table(ordered.reshape(datum.shape))), datum);
            }
            run.transfers.finish();
            return datum;
        });
    }

    void free() {
        gpu.unload(addresses);
    }
}
