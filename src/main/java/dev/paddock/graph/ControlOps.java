package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Operators that decide what runs. */
public final class ControlOps {
    private ControlOps() {}

    /** Takes a condition, the inputs of the one graph, then those of the other. */
    public record If(Graph ifTrue, Graph ifFalse) implements Op.Nested {
        @Override
        public List<Type> infer(List<Type> in) {
            checkCondition(in.get(0));
            require(
                    ifTrue.outputs().size() == ifFalse.outputs().size(),
                    "its branches give different numbers of results");
            return IntStream.range(0, ifTrue.outputs().size())
                    .mapToObj(i -> ifTrue.outputs()
                            .get(i)
                            .type()
                            .join(ifFalse.outputs().get(i).type()))
                    .toList();
        }

        @Override
        public List<Graph> bodies() {
            return List.of(ifTrue, ifFalse);
        }

        @Override
        public If withBodies(List<Graph> bodies) {
            return new If(bodies.get(0), bodies.get(1));
        }
    }

    /**
     * Takes a condition and the body's inputs: carried values, then fixed ones. The body gives the next condition and the
     * next carried values.
     */
    public record While(Graph body) implements Op.Nested {
        public int carried() {
            return body.outputs().size() - 1;
        }

        @Override
        public List<Type> infer(List<Type> in) {
            checkCondition(in.get(0));
            checkCondition(body.outputs().get(0).type());
            return IntStream.rangeClosed(1, carried())
                    .mapToObj(i -> in.get(i).join(body.outputs().get(i).type()))
                    .toList();
        }

        @Override
        public List<Graph> bodies() {
            return List.of(body);
        }

        @Override
        public While withBodies(List<Graph> bodies) {
            return new While(bodies.get(0));
        }
    }

    /** Stops the run with {@code complaint}, a clause, unless every element of its input is true. */
    public record Assert(String complaint) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            require(in.get(0).dtype() == DType.BOOL, "the condition is %s, not bool", in.get(0));
            return List.of();
        }

        @Override
        public boolean hasEffect() {
            return true;
        }
    }

    /** Stands for a variable that is unset on this path. It may be handed on, but whatever reads it refuses the run. */
    public record Absent(Type type) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return type;
        }

        @Override
        public boolean isRepeatable() {
            return false;
        }
    }

    /** Whether its operand is anything but {@link Absent}, as a bool scalar. */
    public record IsSet() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(DType.BOOL);
        }

        @Override
        public boolean isRepeatable() {
            return false;
        }
    }

    /** A Paddle operator whose lowering needs a rank, size or value that only the run tells. */
    public record Deferred(Specializer specializer, List<Type> results) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            return results;
        }

        @Override
        public boolean isRepeatable() {
            return false;
        }

        @Override
        public boolean hasEffect() {
            return results.isEmpty();
        }

        @Override
        public String toString() {
            return "Deferred";
        }
    }

    /** Lowers a deferred operator for the inputs of a run, in which a tensor array is null. */
    public interface Specializer {
        /** A value that is equal for all inputs that one graph can serve. */
        Object key(List<@Nullable Tensor> inputs);

        /** A graph for these inputs. It may learn that more matters than was thought, so the key comes with it. */
        Specialized specialize(List<@Nullable Tensor> inputs);
    }

    /** A graph that serves all inputs with this key. */
    public record Specialized(Object key, Graph graph) {}

    private static void checkCondition(Type condition) {
        require(
                !condition.isArray() && !condition.elementCount().contradicts(Dim.ONE),
                "the condition is %s, not one element",
                condition);
    }
}
