package dev.paddock.device.cuda;

import dev.paddock.graph.ElementOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Value;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The GPU's way to run a core operator.
 *
 * @param numbers the inputs that the host reads, as they hold sizes or bounds
 */
record Operator(Function<Job, Datum> kernel, Set<Integer> numbers) {
    private Operator(Function<Job, Datum> kernel, Integer... numbers) {
        this(kernel, Set.of(numbers));
    }

    /** Whether element-wise steps can follow it in its kernel. */
    static boolean isHead(Op op) {
        return op instanceof NetworkOps.Linear
                || op instanceof NetworkOps.Pool
                || op instanceof NetworkOps.AdaptivePool
                || op instanceof NetworkOps.Resize
                || op instanceof ReduceOps.Reduce
                || op instanceof ReduceOps.Softmax
                || op instanceof ReduceOps.Standardize
                || op instanceof IndexOps.Gather;
    }

    /** Null if there is none for these inputs. */
    static @Nullable Operator of(Op op, List<Value> inputs, Origin origin) {
        if (inputs.isEmpty() || !inputs.stream().allMatch(input -> Storage.holds(input.dtype()))) {
            return null;
        }
        DType dtype = inputs.get(0).dtype();
        Operator network = dtype == DType.FLOAT32 ? onFloats(op) : null;
        return network != null ? network : onAny(op, dtype, origin);
    }

    private static @Nullable Operator onFloats(Op op) {
        if (op instanceof NetworkOps.MatMul product) {
            return new Operator(job -> Products.multiply(product, job));
        } else if (op instanceof NetworkOps.Conv conv) {
            return new Operator(job -> new Convolution(job, conv.window(), conv.groups(), false).run());
        } else if (op instanceof NetworkOps.ConvTranspose conv) {
            return new Operator(job -> new Convolution(job, conv.window(), conv.groups(), true).run());
        } else if (op instanceof NetworkOps.Pool pool) {
            return new Operator(job -> ImageKernels.pool(pool, pool.pooling(), job));
        } else if (op instanceof NetworkOps.AdaptivePool pool) {
            return new Operator(job -> ImageKernels.pool(pool, pool.pooling(), job), 1);
        } else if (op instanceof NetworkOps.Resize resize) {
            return new Operator(job -> ImageKernels.resize(resize, job), 1, 2);
        } else if (op instanceof ReduceOps.Softmax softmax) {
            return new Operator(job -> LineKernels.softmax(softmax, job));
        } else if (op instanceof ReduceOps.Standardize norm) {
            return new Operator(job -> LineKernels.standardize(norm, job));
        }
        return null;
    }

    private static @Nullable Operator onAny(Op op, DType dtype, Origin origin) {
        if (op instanceof ElementOps.Elementwise) {
            Formula formula = Formula.of(op, dtype, origin);
            boolean fits = !(op instanceof ElementOps.Cast cast) || Storage.holds(cast.dtype());
            return formula != null && fits ? new Operator(job -> Copies.elementwise(formula, job)) : null;
        } else if (op instanceof ReduceOps.Reduce reduce) {
            return new Operator(job -> LineKernels.reduce(reduce, job));
        } else if (op instanceof ReduceOps.ArgExtreme extreme) {
            return new Operator(job -> LineKernels.argExtreme(extreme, job));
        } else if (op instanceof ReduceOps.Scan scan && scan.running() != ReduceOps.Running.LOG_SUM_EXP) {
            return new Operator(job -> LineKernels.scan(scan, job));
        } else if (op instanceof IndexOps.Gather gather) {
            return new Operator(job -> Copies.gather(gather, job));
        } else if (op instanceof ShapeOps.Transpose transpose) {
            return new Operator(job -> Copies.transpose(
                    job.run(), job.input(0), transpose.order(), job.input(0).storage()));
        } else if (op instanceof ShapeOps.Broadcast) {
            return new Operator(Copies::broadcast, 1);
        } else if (op instanceof ShapeOps.Iota) {
            return new Operator(Copies::iota, 0);
        } else if (op instanceof ShapeOps.Concat concat) {
            return new Operator(job -> Copies.concat(concat, job));
        } else if (op instanceof ShapeOps.Slice slice) {
            return new Operator(job -> Copies.slice(slice, job), 1, 2);
        } else if (op instanceof ShapeOps.SliceUpdate update) {
            return new Operator(job -> Copies.sliceUpdate(update, job), 1, 2);
        } else if (op instanceof ShapeOps.Pad) {
            return new Operator(
                    job -> Copies.pad(
                            job.run(),
                            job.input(0),
                            job.numbers(1).toLongArray(),
                            job.output().shape(),
                            job.input(3)),
                    1,
                    2);
        }
        return null;
    }
}
