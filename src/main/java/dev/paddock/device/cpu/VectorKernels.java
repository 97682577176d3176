package dev.paddock.device.cpu;

import dev.paddock.graph.Fused;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.Transposing;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Call;
import dev.paddock.kernel.Strided;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses the vector kernel for a float32 node, if there is one, and joins it to its epilogue. */
final class VectorKernels {
    /** A kernel, and whether it holds the weights and the bias. */
    private record Chosen(Head head, boolean holdsWeights) {}

    private VectorKernels() {}

    static boolean isHead(Op op) {
        return op instanceof NetworkOps.Linear
                || (op instanceof Transposing transposing
                        && (!(transposing.op() instanceof NetworkOps.Conv conv) || FirstConvolution.suits(conv)))
                || op instanceof NetworkOps.Pool
                || op instanceof NetworkOps.AdaptivePool
                || op instanceof NetworkOps.Resize
                || op instanceof ReduceOps.Softmax
                || op instanceof ReduceOps.Standardize;
    }

    static Optional<Prepared> prepare(Node node, Slabs slabs) {
        if (node.outputs().size() != 1 || node.output().dtype() != DType.FLOAT32) {
            return Optional.empty();
        }
        if (node.op() instanceof ShapeOps.Concat concat && ChannelConcat.suits(concat, node)) {
            // With everything stored, the plain kernel is as fast, and divides any shape between the threads.
            int images = node.inputs().size();
            TypeMemo type = new TypeMemo(concat, node.inputs(), Set.of());
            StreamAction.Stage stage = new StreamAction.Stage(new ChannelConcat(images), type, images, null);
            return Optional.of(new Prepared(Prepared.plain(concat).kernel(), Set.of(), stage));
        }
        if (!(node.op() instanceof Fused fused)) {
            return Optional.ofNullable(choose(node.op(), node, node.inputs().size(), slabs))
                    .map(chosen -> join(node.op(), node, node.inputs().size(), chosen, null));
        }
        Chain chain = new Chain(
                fused, node.inputs().subList(fused.headInputs(), node.inputs().size()));
        Op op = fused.head();
        if (op == null) {
            return Optional.of(new Prepared(
                    call -> runChain(call, chain, Simd.NONE, call.inputs(), inPlaceOutput(call)), Set.of()));
        }
        Chosen chosen = choose(op, node, fused.headInputs(), slabs);
        return Optional.of(join(
                op,
                node,
                fused.headInputs(),
                chosen == null ? new Chosen(plain(op, fused.headInputs()), false) : chosen,
                chain));
    }

    private static @Nullable Chosen choose(Op op, Node node, int inputs, Slabs slabs) {
        if (op instanceof NetworkOps.Linear || op instanceof Transposing) {
            boolean constant = node.inputs().subList(1, inputs).stream().allMatch(Value::isConstant)
                    && !node.input(1).type().elementCount().is(0);
            Head packed = constant ? withWeights(op, node, inputs, slabs) : null;
            if (packed != null) {
                return new Chosen(packed, true);
            }
        }
        Head head = withoutWeights(op, node, inputs);
        if (head instanceof LineHead) {
            // A resize has an empty output if it has an empty input.
            return new Chosen(head, false);
        }
        return head == null
                ? null
                : new Chosen(
                        (call, out, epilogue) -> {
                            boolean empty = call.input(0).size() == 0;
                            (empty ? plain(op, inputs) : head).run(call, out, epilogue);
                        },
                        false);
    }

    private static @Nullable Head withWeights(Op op, Node node, int inputs, Slabs slabs) {
        Value weights = node.input(1);
        if (op instanceof NetworkOps.MatMul product) {
            return weights.rank() == 2 ? Products.byConstant(product, node, inputs, slabs) : null;
        }
        Type out = op.infer(node.inputs().subList(0, inputs).stream()
                        .map(Value::type)
                        .toList())
                .get(0);
        float[] bias = Gemm.bias(node, inputs, (int) out.dim(-1).value());
        if (op instanceof Transposing transposing) {
            return new FirstConvolution((NetworkOps.Conv) transposing.op(), weights.constant(), bias);
        }
        if (op instanceof NetworkOps.ConvTranspose conv) {
            return conv.groups() == 1 && conv.window().rank() == 2
                    ? new TransposedConvolution(conv, weights.constant(), bias, slabs)
                    : null;
        }
        NetworkOps.Conv conv = (NetworkOps.Conv) op;
        if (Depthwise.suits(conv, weights.type())) {
            return new Depthwise(conv, weights.constant(), bias);
        }
        return Winograd.suits(conv, weights.type(), out)
                ? new Winograd(conv, weights.constant(), bias, slabs)
                : new Convolution(conv, weights.constant(), bias, slabs);
    }

    private static @Nullable Head withoutWeights(Op op, Node node, int inputs) {
        if (op instanceof NetworkOps.MatMul product && inputs == 2) {
            return new BatchedProduct(product);
        } else if (op instanceof Transposing orders && orders.op() instanceof NetworkOps.MatMul product) {
            return new BatchedProduct(product, orders);
        } else if (op instanceof NetworkOps.Conv conv && inputs == 2) {
            return (call, out, epilogue) -> new Convolution(
                            conv, call.input(1), new float[out.dim(-1) + Simd.LANES], new Slabs())
                    .run(call, out, epilogue);
        } else if (op instanceof NetworkOps.Pool pool && node.input(0).rank() == 4) {
            return Pools.pool(pool, pool.pooling());
        } else if (op instanceof NetworkOps.AdaptivePool pool && node.input(0).rank() == 4) {
            return Pools.pool(pool, pool.pooling());
        } else if (op instanceof NetworkOps.Resize resize
                && node.input(0).rank() == 4
                && resize.interpolation() != NetworkOps.Interpolation.CUBIC) {
            return new Resizing(resize);
        } else if (op instanceof ReduceOps.Softmax softmax) {
            return RowKernels.softmax(softmax);
        } else if (op instanceof ReduceOps.Standardize standardize) {
            return RowKernels.standardize(standardize);
        } else if (op instanceof ReduceOps.Reduce reduce && Reductions.suits(reduce)) {
            return Reductions.reduce(reduce);
        }
        return null;
    }

    private static Head plain(Op op, int inputs) {
        return (call, out, epilogue) -> {
            float[] result = call.run(op, call.inputs().subList(0, inputs).toArray(new Tensor[0]))
                    .floats();
            call.parallel(
                    out.size(),
                    1,
                    (from, to) -> epilogue.finish(Scratch.get(), result, from, out.floats(), from, to - from));
        };
    }

    private static Prepared join(Op op, Node node, int inputs, Chosen chosen, @Nullable Chain chain) {
        Head head = chosen.head();
        Set<Integer> held =
                chosen.holdsWeights() ? IntStream.range(1, inputs).boxed().collect(Collectors.toSet()) : Set.of();
        int passed = inputs - held.size();
        TypeMemo headType = new TypeMemo(op, node.inputs().subList(0, inputs), held);
        StreamAction.Stage stage = head instanceof LineHead rows && rows.streams()
                ? new StreamAction.Stage(rows, headType, passed, chain)
                : null;
        Epilogue unchanging = chain == null ? Epilogue.NONE : chain.unchanging;
        if (chain == null || unchanging != null) {
            Epilogue epilogue = Objects.requireNonNull(unchanging);
            return new Prepared(call -> head.run(call, call.blankOutput(), epilogue), held, stage);
        }
        return new Prepared(
                call -> {
                    Tensor out = call.blankOutput();
                    List<Tensor> operands =
                            call.inputs().subList(passed, call.inputs().size());
                    int[] shape = headType.outputs(call.inputs().subList(0, passed))
                            .get(0)
                            .shape();
                    if (Tensor.sizeOf(shape) == out.size()) {
                        head.run(
                                call,
                                shape.length == out.rank() ? out : out.reshape(shape),
                                Epilogue.of(chain, operands, out.shape()));
                        return;
                    }
                    // The steps broadcast the head's output, which only a run can show.
                    Tensor small = call.blank(DType.FLOAT32, shape);
                    head.run(call, small, Epilogue.NONE);
                    runChain(
                            call,
                            chain,
                            Strided.broadcast(call, small, out.shape()).floats(),
                            operands,
                            out);
                },
                held,
                stage);
    }

    /** An operand that dies here and has the output's size becomes the output, which halves the memory touched. */
    private static Tensor inPlaceOutput(Call call) {
        int[] shape = call.outputType(0).shape();
        int size = Tensor.sizeOf(shape);
        for (Tensor operand : call.inputs()) {
            if (operand.size() == size && call.host().mayOverwrite(operand)) {
                return call.setOutput(0, operand.reshape(shape));
            }
        }
        return call.blankOutput();
    }

    private static void runChain(Call call, Chain chain, float[] head, List<Tensor> operands, Tensor out) {
        Epilogue epilogue = Epilogue.of(chain, operands, out.shape());
        int unit = 16 * Simd.LANES;
        call.parallel(Simd.ceilDiv(out.size(), unit), 48L * (chain.instructions.length + 1), (from, to) -> {
            int at = from * unit;
            epilogue.finish(
                    Scratch.get(), head, at, out.floats(), at, (int) Math.min((long) to * unit, out.size()) - at);
        });
    }
}
