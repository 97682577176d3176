package dev.paddock.graph;

import static dev.paddock.graph.OperandException.require;

import java.util.List;

/** The parts of losses that do not compose from other operators. */
public final class LossOps {
    private LossOps() {}

    /**
     * The connectionist temporal classification loss of each sequence. Takes log probabilities [batch, time, classes],
     * labels [batch, length], and the lengths of both. Labels that cannot fit in the time cost 0, as in Paddle.
     */
    public record Ctc(int blank) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return perSequence(in, 3, blank);
        }
    }

    /** As {@link Ctc}, for a transducer's log probabilities [batch, time, length + 1, classes]. */
    public record Transducer(int blank) implements Op.Single {
        @Override
        public Type inferOne(List<Type> in) {
            return perSequence(in, 4, blank);
        }
    }

    private static Type perSequence(List<Type> in, int rank, int blank) {
        Type scores = in.get(0);
        Domain.FLOAT.check(scores, "the input");
        require(
                scores.rank() == rank && in.get(1).rank() == 2,
                "%s and the labels %s must have %s and 2 axes",
                scores,
                in.get(1),
                rank);
        require(
                blank >= 0
                        && (!scores.dim(-1).isKnown() || blank < scores.dim(-1).value()),
                "the blank %s is no class of %s",
                blank,
                scores);
        for (Type part : in.subList(1, 4)) {
            Domain.INDEX.check(part, "a list of labels or lengths");
            require(!part.dim(0).contradicts(scores.dim(0)), "%s does not fit a batch of %s", part, scores.dim(0));
        }
        return Type.of(scores.dtype(), scores.dim(0));
    }

    /**
     * Takes labels. Gives each one's place in a list of classes, and that list: the classes in use, ascending, then
     * others drawn at random until there are {@code samples}.
     *
     * @param seed 0 for a different draw in each run
     */
    public record SampleClasses(int classes, int samples, long seed) implements RandomOps.Draw {
        @Override
        public List<Type> infer(List<Type> in) {
            Type labels = in.get(0);
            Domain.INDEX.check(labels, "the label");
            require(samples > 0 && samples <= classes, "%s of %s classes cannot be drawn", samples, classes);
            return List.of(labels.withoutContents(), Type.ofRank(labels.dtype(), 1));
        }
    }
}
