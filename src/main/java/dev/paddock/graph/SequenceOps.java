package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import dev.paddock.tensor.DType;
import java.util.List;

/**
 * Operators on sequences that lie end to end along the first axis. Their offsets are an int64 vector that starts at 0,
 * never falls, and ends at the number of rows; any other is refused.
 */
public final class SequenceOps {
    private SequenceOps() {}

    /** Takes the int64 lengths of sequences, and gives their offsets. */
    public record Offsets() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(DType.INT64, in.get(0).dim(0).map(count -> count + 1));
        }
    }

    /** Takes offsets and the number of rows, and gives the number of the sequence that each row is in. */
    public record Owners() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(DType.INT64, ShapeOps.sizes(in.get(1)));
        }
    }

    /** What stands for all the rows of a sequence. */
    public enum Summary {
        SUM,
        AVERAGE,
        /** The sum over the square root of the length. */
        SQRT,
        MAX,
        MIN,
        FIRST,
        LAST
    }

    /** Takes rows and offsets, and gives one row for each sequence. */
    public record Summarize(Summary summary, double ifEmpty) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.FLOAT.check(in.get(0), "the input");
            return in.get(0).withDim(0, count(in.get(1)));
        }
    }

    /**
     * Finds the best path of tags through each sequence. Takes scores [rows, tags], offsets, scores [from, to] of
     * transitions, and scores [tags] for starting and for stopping. Gives each path's score and each row's tag.
     */
    public record Viterbi() implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Type scores = in.get(0);
            Type transitions = in.get(2);
            Domain.FLOAT.check(scores, "the input");
            Domain.checkSame(scores, transitions);
            Dim tags = scores.dim(1);
            require(
                    !tags.is(0) && !tags.contradicts(transitions.dim(0)) && !tags.contradicts(transitions.dim(1)),
                    "the transitions %s do not fit %s tags",
                    transitions,
                    tags);
            return List.of(Type.of(scores.dtype(), count(in.get(1))), Type.of(DType.INT64, scores.dim(0)));
        }
    }

    /** Takes int64 tokens and their offsets, twice, and gives the Levenshtein distance of each pair of sequences. */
    public record EditDistance() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Dim pairs = count(in.get(1));
            require(
                    !pairs.contradicts(count(in.get(3))),
                    "%s sequences cannot be compared with %s",
                    pairs,
                    count(in.get(3)));
            return Type.of(DType.INT64, pairs);
        }
    }

    /**
     * Takes a vector of scores and its offsets, and gives the indices of the highest {@code limit} of each sequence, best
     * first. Of equal scores the later wins.
     */
    public record Best(int limit) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            Domain.FLOAT.check(in.get(0), "the score");
            require(limit >= 0, "it cannot keep %s candidates", limit);
            return Type.ofRank(DType.INT64, 1);
        }
    }

    /** Takes the number of the sequence that each row belongs in, and gives the rows in that order, stably. */
    public record Regather() implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return Type.of(DType.INT64, in.get(0).dim(0));
        }
    }

    /**
     * Reads the sentences out of a beam search. Takes the int64 tokens and the scores of all steps' candidates, and how many
     * each step has. Then, for each of two levels, all steps' offsets end to end, and how many each step has. Gives the
     * indices of the sentences' tokens, the sources' offsets among the sentences, and the sentences' offsets.
     */
    public record Backtrace(long end) implements Op {
        @Override
        public List<Type> infer(List<Type> in) {
            Domain.FLOAT.check(in.get(1), "the score");
            return List.of(Type.ofRank(DType.INT64, 1), Type.ofRank(DType.INT64, 1), Type.ofRank(DType.INT64, 1));
        }
    }

    /** How many sequences these offsets bound. */
    static Dim count(Type offsets) {
        require(!offsets.dim(0).is(0), "its sequence offsets are empty");
        return offsets.dim(0).map(size -> size - 1);
    }
}
