package dev.paddock.autodiff;

import dev.paddock.graph.AlgebraOps;
import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.BinaryFn;
import dev.paddock.graph.ControlOps;
import dev.paddock.graph.ElementOps;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.IndexOps.Combine;
import dev.paddock.graph.NetworkOps;
import dev.paddock.graph.NetworkOps.Interpolation;
import dev.paddock.graph.NetworkOps.Pooling;
import dev.paddock.graph.Op;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SamplingOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.ShapeOps;
import dev.paddock.graph.SortOps;
import dev.paddock.graph.UnaryFn;
import dev.paddock.graph.Value;
import dev.paddock.graph.Window;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The functions whose gradients are compared with finite differences. A new rule needs a row here. */
final class Trials {
    private static final List<Integer> MATRIX = List.of(3, 4);
    private static final List<Integer> IMAGE = List.of(2, 5, 6, 2);
    private static final List<Boolean> BOTH = List.of(false, true);

    private final List<Trial> all = new ArrayList<>();

    private Trials() {}

    static List<Trial> all() {
        Trials trials = new Trials();
        trials.elements();
        trials.shapes();
        trials.indices();
        trials.reductions();
        trials.products();
        trials.convolutions();
        trials.images();
        trials.algebra();
        trials.control();
        trials.arrays();
        return trials.all;
    }

    private void add(Object name, List<Integer> shape, UnaryOperator<Value> function) {
        all.add(Trial.of(name.toString(), shape, function));
    }

    private void add(Object name, List<Integer> first, List<Integer> second, BinaryOperator<Value> function) {
        all.add(Trial.of(name.toString(), first, second, function));
    }

    private void elements() {
        Set<UnaryFn> positive = EnumSet.of(
                UnaryFn.SQRT,
                UnaryFn.LOG,
                UnaryFn.LOG1P,
                UnaryFn.LOG2,
                UnaryFn.LOG10,
                UnaryFn.LGAMMA,
                UnaryFn.DIGAMMA,
                UnaryFn.ACOSH);
        Set<UnaryFn> small = EnumSet.of(UnaryFn.ASIN, UnaryFn.ACOS, UnaryFn.ATANH, UnaryFn.ERFINV, UnaryFn.TAN);
        for (UnaryFn fn : EnumSet.complementOf(EnumSet.of(UnaryFn.NOT))) {
            add(
                    fn,
                    List.of(4, 5),
                    x -> (positive.contains(fn) ? x.add(1) : x.sub(0.5).mul(small.contains(fn) ? 2 : 11)).map(fn));
        }
        for (BinaryFn fn : List.of(
                BinaryFn.ADD,
                BinaryFn.SUB,
                BinaryFn.MUL,
                BinaryFn.DIV,
                BinaryFn.FLOOR_DIV,
                BinaryFn.MOD,
                BinaryFn.POW,
                BinaryFn.MAX,
                BinaryFn.MIN,
                BinaryFn.ATAN2)) {
            add(fn, List.of(2, 1, 3), List.of(4, 1), (a, b) -> a.map(fn, b));
        }
        add("copy sign", MATRIX, MATRIX, (a, b) -> a.sub(0.5).map(BinaryFn.COPY_SIGN, b.sub(0.5)));
        add("incomplete gamma", MATRIX, x -> x.literal(1.5).map(BinaryFn.GAMMA_Q, x));
        add("zeta", MATRIX, x -> x.literal(3).map(BinaryFn.ZETA, x.add(1)));
        add("select", MATRIX, List.of(4), (a, b) -> a.gt(0.5).select(a.exp(), b));
        add(
                "cast",
                MATRIX,
                x -> x.exp().apply(new ElementOps.Cast(DType.FLOAT64)).cast(x.dtype()));
        add(
                "through an integer",
                MATRIX,
                x -> x.mul(9).cast(DType.INT32).cast(x.dtype()).mul(x));
        add("an operand twice", MATRIX, x -> x.mul(x).div(x.exp()));
    }

    private void shapes() {
        add("reshape", MATRIX, x -> x.reshape(2, -1, 3));
        add("regroup", List.of(2, 3, 2), x -> x.merge(0, 2).unsqueeze(1));
        add("squeeze", List.of(3, 1), x -> x.apply(new ShapeOps.Squeeze(List.of(1))));
        add(
                "unknown rank",
                List.of(3, 1),
                List.of(3),
                (x, y) ->
                        x.apply(new ShapeOps.DropOnes(List.of(1))).mul(y).tanh().apply(new ShapeOps.AssumeRank(1)));
        add("transpose", List.of(2, 3, 4), x -> x.transpose(1, 2, 0));
        add("broadcast", List.of(3, 1), x -> x.broadcast(2, 3, 4));
        add("concat", MATRIX, List.of(3, 1), (a, b) -> a.builder().concat(List.of(a, b, a), 1));
        add("slices that overlap", List.of(3, 6), x -> x.slice(1, 0, 3).mul(x.slice(1, -1, -7, -2)));
        add(
                "slice update",
                MATRIX,
                List.of(2),
                (x, y) -> x.apply(
                        new ShapeOps.SliceUpdate(new ShapeOps.Slice(List.of(1), List.of(2L))),
                        vector(x, 1),
                        vector(x, 4),
                        y));
        add("pad", MATRIX, List.of(1), (x, y) -> x.apply(new ShapeOps.Pad(), vector(x, 1, 0), vector(x, 2, 1), y));
    }

    private void indices() {
        add("gather", MATRIX, x -> x.gather(1, vector(x, 3, 0, -1, 3).reshape(2, 2)));
        add("gather one", List.of(2, 3, 4), x -> x.at(1, 2));
        add(
                "top k",
                MATRIX,
                x -> SortOps.take(x, 1, SortOps.topIndices(x, 1, x.builder().scalar(DType.INT64, 2), true)));
        for (Combine combine : Combine.values()) {
            add(
                    "scatter " + combine,
                    MATRIX,
                    List.of(3, 3),
                    (x, y) -> x.apply(new IndexOps.Scatter(1, combine), vector(x, 3, 0, -1), y));
            add(
                    "scatter elements " + combine,
                    MATRIX,
                    List.of(2, 2),
                    (x, y) -> x.apply(
                            new IndexOps.ScatterElements(1, combine),
                            vector(x, 1, 1, 3, 0).reshape(2, 2),
                            y));
        }
        for (SequenceOps.Summary summary : SequenceOps.Summary.values()) {
            add(
                    "sequences " + summary,
                    List.of(5, 2),
                    x -> x.apply(new SequenceOps.Summarize(summary, 0), vector(x, 0, 2, 2, 5)));
        }
    }

    private void reductions() {
        for (Reduction reduction : Reduction.values()) {
            add(reduction, List.of(2, 3, 2), x -> x.reduce(reduction, 0, 2));
        }
        for (ReduceOps.Running running : ReduceOps.Running.values()) {
            for (boolean reverse : BOTH) {
                for (boolean exclusive : BOTH) {
                    Op scan = new ReduceOps.Scan(running, 1, exclusive, reverse);
                    // An exclusive sum of no exponentials is -Infinity.
                    add(scan, MATRIX, x -> x.apply(scan).max(-9));
                }
            }
        }
        add("softmax", List.of(2, 3, 2), x -> x.apply(new ReduceOps.Softmax(1)));
        add("standardize", List.of(2, 3, 2), x -> x.apply(new ReduceOps.Standardize(1, 0.01)));
    }

    private void products() {
        for (boolean first : BOTH) {
            for (boolean second : BOTH) {
                Op product = new NetworkOps.MatMul(first, second);
                List<Integer> a = first ? List.of(2, 1, 3, 2) : List.of(2, 1, 2, 3);
                add(
                        product + " of batches",
                        a,
                        second ? List.of(2, 4, 3) : List.of(2, 3, 4),
                        (x, y) -> x.apply(product, y));
                add(product + " by a matrix", a, second ? List.of(4, 3) : List.of(3, 4), (x, y) -> x.apply(product, y));
            }
        }
        add("bias", MATRIX, List.of(3), (x, bias) -> x.apply(new NetworkOps.MatMul(false, true), x, bias));
    }

    private void convolutions() {
        List<Window> windows = List.of(
                Window.plain(2),
                new Window(List.of(1, 1), List.of(2, 1), List.of(1, 0), List.of(2, 1), false),
                new Window(List.of(2, 3), List.of(1, 1), List.of(1, 0), List.of(0, 1), false),
                new Window(List.of(1, 2), List.of(1, 1), List.of(3, 2), List.of(0, 3), false),
                new Window(List.of(2, 1), List.of(1, 1), List.of(0, 0), List.of(0, 0), true));
        for (Window window : windows) {
            for (int groups : List.of(1, 2)) {
                Op conv = new NetworkOps.Conv(window, groups);
                Op transposed = new NetworkOps.ConvTranspose(window, groups, List.of(1, 0));
                add(conv, IMAGE, List.of(4, 2 / groups, 3, 2), (x, w) -> x.apply(conv, w));
                add(transposed, List.of(2, 3, 4, 2), List.of(2, 2, 3, 2), (x, w) -> x.apply(transposed, w));
            }
            Tensor filter = Trial.random(new Random(1), 2, 1, 3, 3);
            add(
                    "depthwise " + window,
                    IMAGE,
                    x -> x.apply(
                            new NetworkOps.Conv(window, 2),
                            x.builder().constant(filter).cast(x.dtype())));
        }
        Op overhanging = new NetworkOps.Conv(new Window(List.of(2), List.of(1), List.of(0), List.of(0), false), 1);
        add("a window wider than its image", List.of(1, 2, 2), List.of(2, 2, 3), (x, w) -> x.apply(overhanging, w));
        Op solid = new NetworkOps.Conv(
                new Window(List.of(2, 1, 2), List.of(1, 1, 1), List.of(1, 0, 0), List.of(0, 0, 1), false), 1);
        add("three axes", List.of(1, 3, 3, 4, 2), List.of(2, 2, 2, 2, 2), (x, w) -> x.apply(solid, w));
        add("a residual block", List.of(1, 2, 4, 4), List.of(2, 2, 3, 3), (x, w) -> {
            Op conv = new NetworkOps.Conv(
                    new Window(List.of(1, 1), List.of(1, 1), List.of(1, 1), List.of(0, 0), false), 1);
            UnaryOperator<Value> layer =
                    in -> in.moveAxis(1, -1).apply(conv, w.sub(0.5)).moveAxis(-1, 1);
            return layer.apply(x)
                    .map(UnaryFn.RELU)
                    .add(layer.apply(x.slice(2, 0, 2).exp()));
        });
    }

    private void images() {
        Window window = new Window(List.of(2, 1), List.of(1, 1), List.of(1, 0), List.of(1, 0), false);
        for (Pooling pooling : Pooling.values()) {
            add("pool " + pooling, IMAGE, x -> x.apply(new NetworkOps.Pool(pooling, List.of(3, 2), window, true)));
            add("adaptive " + pooling, IMAGE, x -> x.apply(new NetworkOps.AdaptivePool(pooling), vector(x, 3, 4)));
        }
        add(
                "a pool of many channels",
                List.of(1, 3, 35),
                x -> x.apply(new NetworkOps.Pool(Pooling.MAX, List.of(2), Window.plain(1), false)));
        add(
                "pool with index",
                IMAGE,
                x -> x.apply(
                        new SamplingOps.PoolWithIndex(new NetworkOps.Pool(Pooling.MAX, List.of(3, 2), window, false))));
        add(
                "fractional pool",
                IMAGE,
                x -> x.apply(
                        new SamplingOps.FractionalPool(List.of(0, 0)),
                        vector(x, 2, 4),
                        x.builder().scalar(DType.FLOAT32, 0.3)));
        for (Interpolation interpolation : Interpolation.values()) {
            for (boolean corners : BOTH) {
                Op resize = new NetworkOps.Resize(
                        interpolation, corners, !corners && interpolation != Interpolation.NEAREST);
                add(
                        resize,
                        IMAGE,
                        x -> x.apply(resize, vector(x, 8, 4), vector(x, 0, 0).cast(DType.FLOAT32)));
            }
        }
        add(
                "sample",
                List.of(2, 3, 4, 2),
                List.of(2, 3, 2, 2),
                (x, points) ->
                        x.apply(new SamplingOps.SamplePoints(), points.mul(7).sub(2)));
    }

    private void algebra() {
        for (boolean upper : BOTH) {
            for (boolean unit : BOTH) {
                Op solve = new AlgebraOps.TriangularSolve(1, upper, unit);
                add(
                        solve,
                        List.of(3, 3),
                        List.of(2, 3, 2),
                        (a, b) -> wide(a.add(1)).apply(solve, wide(b)).cast(a.dtype()));
            }
        }
        add(
                "cholesky",
                List.of(2, 3, 6),
                x -> wide(x).apply(new NetworkOps.MatMul(false, true), wide(x))
                        .apply(new AlgebraOps.Cholesky())
                        .cast(x.dtype()));
        add(
                "lu",
                List.of(2, 4, 4),
                x -> wide(x).apply(new AlgebraOps.Lu(1, true)).cast(x.dtype()));
        add(
                "fourier",
                List.of(2, 5),
                List.of(2, 5),
                (re, im) -> product(re.builder().applyAll(new AlgebraOps.Fourier(false), List.of(re, im))));
        add(
                "real fourier",
                List.of(2, 6),
                x -> product(x.builder().applyAll(new AlgebraOps.Fourier(true), List.of(x))));
    }

    private void control() {
        for (double threshold : List.of(0.0, 1.0)) {
            add(
                    "branch at " + threshold,
                    MATRIX,
                    List.of(4),
                    (x, y) -> x.builder()
                            .branch(
                                    x.reduceAll(Reduction.MEAN).gt(threshold),
                                    () -> List.of(x.mul(y)),
                                    () -> List.of(x.tanh().slice(0, 0, 2)))
                            .get(0));
        }
        for (int passes : List.of(0, 3)) {
            add(
                    "recurrence of " + passes,
                    MATRIX,
                    List.of(4, 4),
                    (x, w) -> product(repeat(passes, List.of(x.slice(0, 0, 1), x), (i, state) -> {
                        Value next = state.get(0).matmul(w).add(x.gather(0, i)).tanh();
                        Op write = new ShapeOps.SliceUpdate(new ShapeOps.Slice(List.of(0), List.of(1L)));
                        return List.of(next, state.get(1).apply(write, vector(x, i), vector(x, i.add(1)), next));
                    })));
        }
        add(
                "a value that grows",
                List.of(2),
                x -> repeat(
                                3,
                                List.of(x),
                                (i, state) -> List.of(
                                        x.builder().concat(List.of(state.get(0).tanh(), x), 0)))
                        .get(0));
        add(
                "values that change places",
                List.of(2),
                x -> repeat(
                                3,
                                List.of(
                                        x,
                                        x.literal(2).broadcast(2),
                                        x.literal(3).broadcast(2)),
                                (i, state) -> List.of(
                                        state.get(1),
                                        state.get(2).exp(),
                                        state.get(0).mul(state.get(1))))
                        .get(1));
        add(
                "a value unset at first",
                List.of(2),
                x -> repeat(
                                2,
                                List.of(x.builder().apply(new ControlOps.Absent(x.type()))),
                                (i, state) ->
                                        List.of(x.mul(i.add(1).cast(x.dtype())).exp()))
                        .get(0));
        add("a value set on one path", List.of(2), x -> {
            Value never = x.reduceAll(Reduction.MAX).gt(1);
            Value unset = x.builder().apply(new ControlOps.Absent(x.type()));
            Value either = x.builder()
                    .branch(never, () -> List.of(x.exp()), () -> List.of(unset))
                    .get(0);
            return x.builder()
                    .branch(never, () -> List.of(either), () -> List.of(x.tanh()))
                    .get(0);
        });
        add(
                "nested",
                List.of(2),
                x -> repeat(
                                3,
                                List.of(x),
                                (i, outer) -> x.builder()
                                        .branch(
                                                i.eq(1),
                                                () -> List.of(outer.get(0).exp()),
                                                () -> repeat(
                                                        2,
                                                        outer,
                                                        (j, inner) -> List.of(inner.get(0)
                                                                .mul(x)
                                                                .tanh()))))
                        .get(0));
    }

    private void arrays() {
        for (boolean stack : BOTH) {
            add(
                    "a list built in a loop, stacked " + stack,
                    List.of(2, 2),
                    x -> repeat(3, List.of(list(x)), (i, state) -> {
                                Value last = state.get(0).apply(new ArrayOps.Read(false), vector(x, -1));
                                return List.of(state.get(0)
                                        .apply(
                                                new ArrayOps.Write(),
                                                state.get(0).apply(new ArrayOps.Length()),
                                                last.mul(x).tanh()));
                            })
                            .get(0)
                            .apply(new ArrayOps.Join(-1, stack)));
        }
        add(
                "a list edited",
                List.of(2),
                List.of(3),
                (x, y) -> list(x, y, x.exp(), y.log())
                        .apply(new ArrayOps.Write(), vector(x, 0), y.tanh())
                        .apply(new ArrayOps.Remove(), vector(x, -3))
                        .apply(new ArrayOps.Pick(), vector(x, 2, 1, 2, 0))
                        .apply(new ArrayOps.Join(0, false)));
        add("a list read in a loop and after it", List.of(2), List.of(2), (x, y) -> {
            Value list = list(x, y);
            Value product = repeat(
                            2,
                            List.of(x),
                            (i, state) -> List.of(state.get(0).mul(list.apply(new ArrayOps.Read(false), i))))
                    .get(0);
            return product.add(list.apply(new ArrayOps.Read(false), vector(x, 1)));
        });
    }

    static Value list(Value... elements) {
        Value array = elements[0].builder().apply(new ArrayOps.Create(elements[0].dtype()));
        for (int i = 0; i < elements.length; i++) {
            array = array.apply(new ArrayOps.Write(), vector(array, i), elements[i]);
        }
        return array;
    }

    static List<Value> repeat(int passes, List<Value> initial, BiFunction<Value, List<Value>, List<Value>> pass) {
        Value zero = initial.get(0).builder().scalar(DType.INT64, 0);
        List<Value> last = zero.builder()
                .loop(
                        zero.lt(passes),
                        Stream.concat(Stream.of(zero), initial.stream()).toList(),
                        state -> {
                            Value next = state.get(0).add(1);
                            return Stream.concat(
                                            Stream.of(next.lt(passes), next),
                                            pass.apply(state.get(0), state.subList(1, state.size())).stream())
                                    .toList();
                        });
        return last.subList(1, last.size());
    }

    private static Value product(List<Value> factors) {
        return factors.get(0).mul(factors.get(1));
    }

    private static Value wide(Value x) {
        return x.cast(DType.FLOAT64);
    }

    private static Value vector(Value neighbour, Object... parts) {
        return neighbour.builder().vector(parts);
    }
}
