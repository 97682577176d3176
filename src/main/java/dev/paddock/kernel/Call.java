package dev.paddock.kernel;

import dev.paddock.graph.Dim;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of a kernel: its inputs, and the means to make its outputs. Arrays may be longer than their tensors. */
public final class Call {
    private final Host host;
    private final List<Tensor> inputs;
    private final List<Type> types;
    private final @Nullable Tensor[] outputs;

    /** {@code types} are what the operator infers from these inputs. */
    public Call(Host host, List<Tensor> inputs, List<Type> types) {
        this.host = host;
        this.inputs = inputs;
        this.types = types;
        this.outputs = new Tensor[types.size()];
    }

    public Host host() {
        return host;
    }

    public List<Tensor> inputs() {
        return inputs;
    }

    public Tensor input(int index) {
        return inputs.get(index);
    }

    public Type outputType(int index) {
        return types.get(index);
    }

    /** Makes an output of the inferred shape, filled with zeros. */
    public Tensor output(int index) {
        return output(index, types.get(index).shape());
    }

    /** Makes an output whose shape depends on the data, filled with zeros. */
    public Tensor output(int index, int... shape) {
        return setOutput(index, zeros(types.get(index).dtype(), shape));
    }

    /** Makes the first output, every element of which the kernel will write. */
    public Tensor blankOutput() {
        return setOutput(0, blank(types.get(0).dtype(), types.get(0).shape()));
    }

    /** Makes the first output start as the first input, in the same array if nothing else needs that. */
    public Tensor outputOverInput() {
        Tensor source = input(0);
        if (host.mayOverwrite(source)
                && inputs.stream()
                                .filter(other -> other.array() == source.array())
                                .count()
                        == 1) {
            return setOutput(0, source);
        }
        Tensor copy = blank(source.dtype(), source.shape());
        System.arraycopy(source.array(), 0, copy.array(), 0, source.size());
        return setOutput(0, copy);
    }

    /** The tensor may share an input's array. */
    public Tensor setOutput(int index, Tensor tensor) {
        outputs[index] = tensor;
        return tensor;
    }

    public Tensor result(int index) {
        return Objects.requireNonNull(outputs[index], "The kernel left an output out.");
    }

    /** Scratch memory with any contents, charged to the run. */
    public Tensor blank(DType dtype, int... shape) {
        return Tensor.wrap(dtype, host.take(dtype.storage(), Tensor.sizeOf(shape)), shape);
    }

    /** Scratch memory, charged to the run. */
    public Tensor zeros(DType dtype, int... shape) {
        Tensor tensor = blank(dtype, shape);
        Elements.clear(tensor);
        return tensor;
    }

    /** A tensor's elements as doubles, to read only. */
    public double[] doubles(Tensor tensor) {
        if (tensor.array() instanceof double[] doubles) {
            return doubles;
        }
        double[] copy = (double[]) host.take(double.class, tensor.size());
        Elements.read(tensor, 0, copy, tensor.size());
        return copy;
    }

    public void parallel(int count, long itemCost, Host.Range body) {
        host.parallel(count, itemCost, body);
    }

    /** Runs another core operator as part of this one. */
    public Tensor run(Op op, Tensor... operands) {
        Host borrowing = new Host() {
            @Override
            public Object take(Class<?> storage, int size) {
                return host.take(storage, size);
            }

            @Override
            public boolean mayOverwrite(Tensor input) {
                return false;
            }

            @Override
            public void parallel(int count, long itemCost, Range body) {
                host.parallel(count, itemCost, body);
            }

            @Override
            public void checkDeadline() {
                host.checkDeadline();
            }
        };
        return Kernels.evaluate(op, List.of(operands), borrowing).get(0);
    }

    /** If every output is known to be empty, makes them and returns true. */
    public boolean finishIfEmpty() {
        for (int i = 0; i < outputs.length; i++) {
            if (!types.get(i).dims().contains(Dim.of(0)) || !types.get(i).isStatic()) {
                return false;
            }
        }
        for (int i = 0; i < outputs.length; i++) {
            output(i);
        }
        return outputs.length > 0;
    }
}
