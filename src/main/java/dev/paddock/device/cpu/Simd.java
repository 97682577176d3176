package dev.paddock.device.cpu;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** The one vector shape that all kernels use; the JIT specialises badly for more than one. */
final class Simd {
    static final VectorSpecies<Float> SPECIES = FloatVector.SPECIES_PREFERRED;
    static final Class<? extends FloatVector> TYPE = SPECIES.vectorType().asSubclass(FloatVector.class);
    static final int LANES = SPECIES.length();
    static final float[] NONE = {};

    private Simd() {}

    static int roundUp(int count) {
        return (count + LANES - 1) & -LANES;
    }

    /** Where a vector of a row starts. The last of a ragged row overlaps the one before it. */
    static int vectorStart(int vector, int width) {
        return Math.max(0, Math.min(vector * LANES, width - LANES));
    }

    static int ceilDiv(int dividend, int divisor) {
        return (int) ((dividend + (divisor - 1L)) / divisor);
    }

    /** Runs a loop of one operand over whole vectors. */
    static void map(Loop loop, float[] x, int xAt, float first, float second, float[] out, int outAt, int count) {
        loop.run(x, xAt, NONE, 0, NONE, 0, first, second, out, outAt, count);
    }
}
