package dev.paddock.autodiff;

import dev.paddock.graph.Builder;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Origin;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A function to differentiate, and the shapes of its operands. */
record Trial(String name, List<List<Integer>> shapes, Function<List<Value>, Value> function) {
    /** How much the graph knows of the operands. */
    enum Knowledge {
        SIZES,
        RANKS,
        /** The function is one deferred operator. */
        NOTHING
    }

    static Trial of(String name, List<Integer> shape, UnaryOperator<Value> function) {
        return new Trial(name, List.of(shape), in -> function.apply(in.get(0)));
    }

    static Trial of(String name, List<Integer> first, List<Integer> second, BinaryOperator<Value> function) {
        return new Trial(name, List.of(first, second), in -> function.apply(in.get(0), in.get(1)));
    }

    /** Elements from 0.1 to 0.9, where most functions are defined. */
    static Tensor random(Random random, int... shape) {
        return Tensor.of(random.doubles(Tensor.sizeOf(shape), 0.1, 0.9).toArray(), shape);
    }

    List<Tensor> operands(Random random) {
        return shapes.stream()
                .map(shape -> random(
                        random, shape.stream().mapToInt(Integer::intValue).toArray()))
                .toList();
    }

    List<Integer> positions() {
        return IntStream.range(0, shapes.size()).boxed().toList();
    }

    Graph graph(Knowledge knowledge, DType dtype) {
        Builder builder = new Builder(Kernels::evaluate);
        builder.origin(new Origin(name, 0, 0, ""));
        List<Value> inputs = shapes.stream()
                .map(shape -> builder.input(
                        switch (knowledge) {
                            case SIZES ->
                                Type.of(
                                        dtype,
                                        shape.stream().map(size -> Dim.of(size)).toList());
                            case RANKS -> Type.ofRank(dtype, shape.size());
                            case NOTHING -> Type.unranked(dtype);
                        }))
                .toList();
        if (knowledge != Knowledge.NOTHING) {
            return builder.finish(List.of(function.apply(inputs)));
        }
        ControlOps.Specializer later = new ControlOps.Specializer() {
            @Override
            public Object key(List<@Nullable Tensor> actual) {
                return name;
            }

            @Override
            public ControlOps.Specialized specialize(List<@Nullable Tensor> actual) {
                return new ControlOps.Specialized(name, graph(Knowledge.SIZES, dtype));
            }
        };
        return builder.finish(builder.applyAll(new ControlOps.Deferred(later, List.of(Type.unranked(dtype))), inputs));
    }
}
