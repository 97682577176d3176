package dev.paddock.ops;

import dev.paddock.graph.ArrayOps;
import dev.paddock.graph.Builder;
import dev.paddock.graph.Domain;
import dev.paddock.graph.IndexOps;
import dev.paddock.graph.ReduceOps;
import dev.paddock.graph.SequenceOps;
import dev.paddock.graph.Value;
import dev.paddock.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Operators that turn scores into sequences of tokens, or compare such sequences. */
final class DecodingLowerings {
    private DecodingLowerings() {}

    static void register(Lowerings table) {
        table.addMany("viterbi_decode potentials transition_params lengths -> scores path", DecodingLowerings::viterbi)
                .legacy("viterbi_decode potentials=Input transition_params=Transition lengths=Length");
        table.add("crf_decoding emission transition label length -> viterbi_path", DecodingLowerings::crf)
                .legacy();
        table.addMany(
                        "edit_distance hyps refs hyps_length refs_length -> sequence_num out",
                        DecodingLowerings::editDistance)
                .legacy();
        table.addMany("ctc_align input input_length -> output output_length", DecodingLowerings::collapse)
                .legacy();
        table.addMany(
                        "beam_search pre_ids pre_scores ids scores -> selected_ids selected_scores parent_idx",
                        DecodingLowerings::beamStep)
                .legacy();
        table.addMany("beam_search_decode ids scores -> sentence_ids sentence_scores", DecodingLowerings::sentences)
                .legacy();
    }

    private static void viterbi(OpContext op) {
        Value x = op.input("potentials").withRank(3);
        Value transitions = op.input("transition_params").withRank(2);
        Sequences given = Sequences.ofLengths(op.input("lengths"));
        // Paddle scores the first step even of an empty sequence.
        Sequences scored = Sequences.ofLengths(given.lengths().max(1));
        boolean bounded = op.flag("include_bos_eos_tag", true);
        Value none = x.literal(0).broadcast(x.size(2));
        Value start = bounded ? transitions.at(0, -1) : none;
        Value stop = bounded ? transitions.at(0, -2) : none;
        List<Value> best = op.builder()
                .applyAll(
                        new SequenceOps.Viterbi(),
                        List.of(scored.unpad(x), scored.offsets(), transitions, start, stop));
        Value isEmpty = given.lengths().eq(0);
        Value firstOnly =
                x.at(1, 0).add(start).reduce(ReduceOps.Reduction.MAX, 1).flatten();
        op.result("scores", isEmpty.select(firstOnly, best.get(0)).reshape(x.size(0)));
        Value tags = given.take(best.get(1), scored.starts());
        op.result("path", given.pad(tags, given.longest(), tags.literal(0)).reshape(x.size(0), given.longest()));
    }

    private static Value crf(OpContext op) {
        boolean padded = op.has("length");
        Value x = op.input("emission").withRank(padded ? 3 : 2);
        Value weights = op.input("transition").withRank(2);
        Sequences sequences = padded ? Sequences.ofLengths(op.input("length")) : Sequences.of(op, "emission");
        List<Value> operands = List.of(
                padded ? sequences.unpad(x) : x,
                sequences.offsets(),
                weights.slice(0, 2, Long.MAX_VALUE),
                weights.at(0, 0),
                weights.at(0, 1));
        Value tags = op.builder().applyAll(new SequenceOps.Viterbi(), operands).get(1);
        if (op.has("label")) {
            Value labels = op.input("label").reshape(x.sizes(0, x.rank() - 1)).cast(DType.INT64);
            tags = tags.eq(padded ? sequences.unpad(labels) : labels).cast(DType.INT64);
        }
        return padded ? sequences.pad(tags, x.size(1), tags.literal(0)) : tags.unsqueeze(1);
    }

    private static void editDistance(OpContext op) {
        List<Value> operands = new ArrayList<>();
        for (String side : List.of("hyps", "refs")) {
            Domain.INDEX.check(op.input(side).type(), "the token");
            boolean padded = op.has(side + "_length");
            Sequences sequences = padded ? Sequences.ofLengths(op.input(side + "_length")) : Sequences.of(op, side);
            Value tokens = op.input(side).cast(DType.INT64);
            operands.addAll(
                    List.of(padded ? sequences.unpad(tokens.withRank(2)) : tokens.flatten(), sequences.offsets()));
        }
        Value distances =
                op.builder().apply(new SequenceOps.EditDistance(), operands).cast(DType.FLOAT32);
        if (op.flag("normalized", false)) {
            Value lengths = Sequences.ofOffsets(operands.get(3)).lengths();
            lengths.gt(0).require("a distance to an empty reference cannot be normalised");
            distances = distances.div(lengths.cast(DType.FLOAT32));
        }
        op.dropLod();
        op.result("out", distances.unsqueeze(1));
        op.result("sequence_num", distances.shape());
    }

    private static void collapse(OpContext op) {
        Builder builder = op.builder();
        Value given = op.input("input");
        boolean padded = op.has("input_length");
        Sequences sequences = padded ? Sequences.ofLengths(op.input("input_length")) : Sequences.at(op, "input", 0);
        Value x = padded ? sequences.unpad(given.withRank(2)) : given.reshape(sequences.rows());
        Value stays = x.ne(x.literal(op.longValue("blank", 0)));
        if (op.flag("merge_repeated", true)) {
            stays = stays.and(
                    x.ne(sequences.windows(x, -1, 1, x.literal(-1).flatten()).flatten()));
        }
        Value kept = stays.apply(new IndexOps.NonZero());
        Sequences left = sequences.keeping(kept);
        Value tokens = x.gather(0, kept);
        if (padded) {
            op.result(
                    "output", left.pad(tokens, given.withRank(2).size(1), x.literal(op.longValue("padding_value", 0))));
            op.result("output_length", left.lengths().cast(x.dtype()).unsqueeze(1));
        } else {
            // When nothing is left, Paddle gives a single -1.
            Value marked = builder.concat(List.of(tokens, x.literal(-1).flatten()), 0)
                    .slice(0, 0, kept.size(0).max(1));
            left.result(op, "output", marked.unsqueeze(1));
        }
    }

    private static void sentences(OpContext op) {
        Operand ids = op.operand("ids");
        if (ids.lod().size() != 2) {
            throw op.unsupported("on ids without two levels of sequences");
        }
        UnaryOperator<Value> joined =
                array -> array.apply(new ArrayOps.Join(0, false)).flatten();
        UnaryOperator<Value> sizes = array -> array.apply(new ArrayOps.Extents(0));
        Value tokens = joined.apply(ids.value()).cast(DType.INT64);
        Value scores = joined.apply(op.input("scores"));
        List<Value> operands = new ArrayList<>(List.of(tokens, scores, sizes.apply(ids.value())));
        ids.lod().forEach(level -> operands.addAll(List.of(joined.apply(level), sizes.apply(level))));
        List<Value> traced = op.builder().applyAll(new SequenceOps.Backtrace(op.longValue("end_id", 0)), operands);
        Sequences.result(op, "sentence_ids", tokens.gather(0, traced.get(0)), traced.subList(1, 3));
        Sequences.result(op, "sentence_scores", scores.gather(0, traced.get(0)), traced.subList(1, 3));
    }

    /** Each row of the scores continues one prefix. The best few for each source are kept, in the order of their prefixes. */
    private static void beamStep(OpContext op) {
        Builder builder = op.builder();
        Sequences sources = Sequences.at(op, "scores", op.integer("level", 0));
        Value given = Sequences.ranked(op, "scores");
        Value scores = given.merge(1, given.rank());
        Value width = scores.size(1);
        Value before = op.input("pre_scores").reshape(sources.rows(), 1);
        Value end = builder.scalar(DType.INT64, op.longValue("end_id", 0));
        Value ended = op.input("pre_ids").reshape(sources.rows(), 1).eq(end);
        Value totals = ended.select(before, op.flag("is_accumulated", true) ? scores : before.add(scores.log()))
                .flatten();
        Value tokens = op.has("ids")
                ? op.input("ids").reshape(scores.shape())
                : builder.iota(width).broadcast(scores.shape());

        // A prefix that has ended offers only the end again.
        Value offered = ended.not().or(builder.iota(width).eq(0)).apply(new IndexOps.NonZero());
        Sequences offers = Sequences.ofOwners(sources.owners().gather(0, offered.div(width)), sources.count());
        Value best = offered.gather(
                0, totals.gather(0, offered).apply(new SequenceOps.Best(op.integer("beam_size", 1)), offers.offsets()));

        // A source is dropped once all that it keeps had ended before.
        Value owners = sources.owners().gather(0, best.div(width));
        Value growing = ended.not().flatten().gather(0, best.div(width)).apply(new IndexOps.NonZero());
        Value alive = Sequences.ofOwners(owners.gather(0, growing), sources.count())
                .lengths()
                .gather(0, owners);
        Value kept = best.gather(0, alive.apply(new IndexOps.NonZero()));
        Value chosen = kept.gather(0, kept.div(width).apply(new SequenceOps.Regather()));

        Value parents = chosen.div(width);
        List<Value> levels = List.of(
                sources.offsets(), Sequences.ofOwners(parents, sources.rows()).offsets());
        Sequences.result(
                op,
                "selected_ids",
                ended.select(end, tokens).flatten().gather(0, chosen).unsqueeze(1),
                levels);
        Sequences.result(op, "selected_scores", totals.gather(0, chosen).unsqueeze(1), levels);
        op.result("parent_idx", parents.cast(DType.INT32));
    }
}
