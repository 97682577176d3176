package dev.paddock.ops;

import dev.paddock.error.Limit;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Constant;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.Op;
import dev.paddock.graph.Type;
import dev.paddock.kernel.Host;
import dev.paddock.kernel.Kernels;
import dev.paddock.program.Declared;
import dev.paddock.program.Limits;
import dev.paddock.program.Parameter;
import dev.paddock.tensor.Tensor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Computes a program's constants, and bounds what a small file can make its load compute and hold. */
final class LoweringBudget implements Builder.Evaluator {
    /** Most operators lower to a few core ones, and a recurrent layer to some hundreds. */
    private static final int NODES_PER_OPERATOR = 10;

    private final Limits limits;
    private final long start = System.nanoTime();
    private long nodes;
    private double keptBytes;
    private volatile boolean finished;

    LoweringBudget(Limits limits) {
        this.limits = limits;
    }

    /** A recipe may be run long after the lowering, and then has the whole time to itself. */
    @Override
    public List<Tensor> evaluate(Op op, List<Tensor> inputs) {
        long since = finished ? System.nanoTime() : start;
        return Kernels.evaluate(op, inputs, new Timed(since));
    }

    @Override
    public void admit(Op op) {
        requireTime(start);
        long most = NODES_PER_OPERATOR * limits.of(Limit.PROGRAM_OPERATORS);
        if (++nodes > most) {
            throw Limits.exceeded(
                    Limit.PROGRAM_OPERATORS,
                    "The program lowers to more than %s core operators".formatted(most),
                    "Export a smaller one");
        }
        if (op instanceof Constant constant && constant.cost() == 0 && constant.isSmall()) {
            keptBytes += bytesOf(constant.type());
            requireRoom(keptBytes);
        }
    }

    /** Large constants are only recipes so far, so they are refused before any has been computed. */
    void finish(Graph graph, List<Parameter> parameters) {
        finished = true;
        Set<Constant> constants = new HashSet<>();
        collect(graph, constants);
        double stored = parameters.stream()
                .map(parameter -> (Declared.Dense) parameter.variable().type())
                .mapToDouble(type -> bytesOf(Type.ofSizes(DTypes.real(type.dtype()), type.dims())))
                .sum();
        // A weight that is also used transposed is held twice.
        requireRoom(constants.stream()
                        .mapToDouble(constant -> bytesOf(constant.type()))
                        .sum()
                - 2 * stored);
    }

    private static void collect(Graph graph, Set<Constant> constants) {
        for (Node node : graph.nodes()) {
            if (node.op() instanceof Constant constant) {
                constants.add(constant);
            } else if (node.op() instanceof Op.Nested nested) {
                nested.bodies().forEach(body -> collect(body, constants));
            }
        }
    }

    /** A narrow weight counts as the float32 that it will become. */
    private static double bytesOf(Type type) {
        return type.isStatic()
                ? (double) type.elementCount().value()
                        * Math.max(Float.BYTES, type.dtype().bytes())
                : 0;
    }

    private void requireRoom(double bytes) {
        if (bytes > (double) limits.of(Limit.FOLDING_SIZE)) {
            throw Limits.exceeded(
                    Limit.FOLDING_SIZE,
                    "The program computes more than %s bytes of constants at load"
                            .formatted(limits.of(Limit.FOLDING_SIZE)),
                    "Export them as parameters");
        }
    }

    /** Runs a kernel on this thread, in pieces, and looks at the clock between them. */
    private final class Timed implements Host {
        private static final long PIECE_COST = 50_000_000;

        private final long since;

        Timed(long since) {
            this.since = since;
        }

        @Override
        public Object take(Class<?> storage, int size) {
            return SERIAL.take(storage, size);
        }

        @Override
        public boolean mayOverwrite(Tensor input) {
            return false;
        }

        @Override
        public void parallel(int count, long itemCost, Range body) {
            long piece = Math.max(1, PIECE_COST / Math.max(1, itemCost));
            for (long from = 0; from < count; from += piece) {
                checkDeadline();
                body.run((int) from, (int) Math.min(count, from + piece));
            }
        }

        @Override
        public void checkDeadline() {
            requireTime(since);
        }
    }

    private void requireTime(long since) {
        if (System.nanoTime() - since > limits.of(Limit.FOLDING_TIME) * 1_000_000) {
            throw Limits.exceeded(
                    Limit.FOLDING_TIME,
                    "Lowering the program and computing its constants takes more than %s ms"
                            .formatted(limits.of(Limit.FOLDING_TIME)),
                    "Export the constants as parameters");
        }
    }
}
