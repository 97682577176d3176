package dev.paddock.passes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.graph.Builder;
import dev.paddock.graph.Dim;
import dev.paddock.graph.Graph;
import dev.paddock.graph.Node;
import dev.paddock.graph.RandomOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.ReduceOps.Reduction;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Type;
import dev.paddock.graph.Value;
import dev.paddock.kernel.Kernels;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Graphs that look batchable by their shapes, and near misses that are. Each takes x, of shape [batch, 6]. */
class RowProofTest {
    private final Dim batch = Dim.unknown();

    @Test
    void followsTheBatchThroughReshapesAndShapeArithmetic() {
        assertThat(axisOf(x -> x.reshape(x.size(0).mul(2), 3).exp().reshape(-1, 6)))
                .isZero();
        assertThat(axisOf(x -> x.reshape(-1, 2))).isZero();
        assertThat(axisOf(x -> x.transpose(1, 0))).isOne();
        assertThat(axisOf(x -> x.transpose(1, 0).reshape(-1, 1).tanh().reshape(6, -1)))
                .isOne();
        assertThat(axisOf(x -> x.add(x.literal(1).broadcast(x.size(0), 1)))).isZero();
        assertThat(axisOf(x -> x.slice(0, 0, x.size(0)))).isZero();
    }

    @Test
    void refusesWhatLooksAcrossRows() {
        assertAlone(x -> x.sub(x.reduce(Reduction.MEAN, 0)), "works along the batch axis");
        assertAlone(x -> x.apply(new ReduceOps.Softmax(0)), "works along the batch axis");
        assertAlone(x -> x.slice(0, -1, Long.MIN_VALUE, -1), "works along the batch axis");
        assertAlone(x -> x.slice(0, 0, 1000), "works along the batch axis");
        assertAlone(x -> x.builder().concat(List.of(x, x), 0), "works along the batch axis");
        assertAlone(x -> x.matmul(x.transpose(1, 0)).matmul(x), "pairs rows");
        assertAlone(x -> x.gather(0, x.at(1, 0).cast(DType.INT64)), "works along the batch axis");
    }

    @Test
    void refusesReshapesThatKeepTheSizeButMoveTheRows() {
        assertAlone(x -> x.transpose(1, 0).reshape(-1, 6).add(x), "reshapes rows into each other");
        assertAlone(x -> x.transpose(1, 0).flatten().add(x.flatten()), "not laid out by row");
        assertAlone(x -> x.reshape(6, -1), "reshapes rows into each other");
        assertAlone(x -> x.reshape(-1, 4), "reshapes the batch axis away");
        assertAlone(x -> x.squeeze(0), "reshapes the batch axis away");
    }

    @Test
    void refusesABatchSizeThatLeaksIntoValues() {
        assertAlone(x -> x.div(x.size(0).cast(DType.FLOAT32)), "size of the batch");
        assertAlone(x -> x.cast(DType.INT64).add(x.size(0)), "size of the batch");
        assertAlone(x -> x.slice(1, 0, x.size(0)), "size of the batch");
        assertAlone(x -> x.gather(1, x.size(0).sub(1)), "size of the batch");
        assertAlone(x -> x.size(0).gt(1).select(x, x.neg()), "size of the batch");
        assertAlone(x -> x.literal(1).broadcast(x.size(0).mul(x.size(0))), "size of the batch");
        assertAlone(x -> x.literal(1).broadcast(x.size(0), x.size(0)), "pairs rows");
        assertAlone(x -> x.add(x.builder().iota(x.size(0)).cast(DType.FLOAT32).unsqueeze(1)), "not known to keep");
    }

    @Test
    void refusesAConstantThatAMergedBatchMightHappenToFit() {
        assertAlone(x -> x.add(x.builder().constant(Tensor.zeros(DType.FLOAT32, 4, 6))), "not laid out by row");
    }

    @Test
    void refusesRandomNumbersEvenIfEveryRowWouldGetTheSame() {
        assertAlone(
                x -> x.add(x.builder().vector(6).apply(new RandomOps.Noise(true, DType.FLOAT32, 1))), "random numbers");
    }

    @Test
    void followsOnlyBranchesAndLoopsThatAllRequestsTakeAlike() {
        assertThat(axisOf(x -> thrice(x, Value::tanh))).isZero();
        assertAlone(x -> thrice(x, y -> y.sub(y.reduce(Reduction.MAX, 0))), "works along the batch axis");
        assertAlone(x -> thrice(x, y -> y.transpose(1, 0)), "lays rows out differently");
        assertAlone(
                x -> x.builder()
                        .branch(x.at(1, 0).gt(0), () -> List.of(x.neg()), () -> List.of(x.exp()))
                        .get(0),
                "branches on the request's data");
    }

    @Test
    void followsSequencesOnlyWhileEachPlaceStaysInItsRequest() {
        Dim rows = Dim.unknown();
        Builder builder = new Builder(Kernels::evaluate);
        Value x = builder.input(Type.of(DType.FLOAT32, rows, Dim.of(6)));
        Value offsets = builder.input(Type.ofRank(DType.INT64, 1));
        List<RowFact> inputs =
                List.of(new RowFact.Rows(x.type(), 0, rows, Dim.ONE), new RowFact.Offsets(offsets.type(), batch, rows));
        Value pooled = x.apply(new SequenceOps.Summarize(SequenceOps.Summary.MAX, 0), offsets);
        Value centred = x.sub(pooled.gather(0, offsets.apply(new SequenceOps.Owners(), builder.vector(x.size(0)))));
        // The start of an empty last sequence is the next request's first row.
        Value firsts = x.gather(0, offsets.slice(0, 0, -1));
        Graph all = builder.finish(List.of(centred, firsts));
        List<Node> others =
                all.nodes().stream().filter(node -> node != firsts.node()).toList();
        RowProof proof = new RowProof(List.of(batch, rows), List.of());

        assertThat(proof.prove(new Graph(all.inputs(), others, List.of(pooled, centred)), inputs)
                        .outputs())
                .map(fact -> ((RowFact.Rows) fact).size())
                .containsExactly(batch, rows);
        assertThat(proof.prove(all, inputs).obstacle().orElseThrow()).contains("sequences");
    }

    private static Value thrice(Value x, UnaryOperator<Value> step) {
        Value zero = x.builder().scalar(DType.INT64, 0);
        return x.builder()
                .loop(
                        zero.lt(3),
                        List.of(zero, x),
                        before -> List.of(before.get(0).lt(2), before.get(0).add(1), step.apply(before.get(1))))
                .get(1);
    }

    private RowProof.Verdict prove(UnaryOperator<Value> model) {
        Builder builder = new Builder(Kernels::evaluate);
        Value x = builder.input(Type.ofSizes(DType.FLOAT32, List.of(-1L, 6L)));
        RowFact input = new RowFact.Rows(x.type().withDim(0, batch), 0, batch, Dim.ONE);
        return new RowProof(List.of(batch), List.of()).prove(builder.finish(List.of(model.apply(x))), List.of(input));
    }

    private int axisOf(UnaryOperator<Value> model) {
        RowProof.Verdict verdict = prove(model);
        assertThat(verdict.obstacle()).isEmpty();
        return ((RowFact.Rows) verdict.outputs().get(0)).axis();
    }

    private void assertAlone(UnaryOperator<Value> model, String reason) {
        assertThat(prove(model).obstacle().orElse("batchable")).contains(reason);
    }
}
