package dev.paddock.format;

import dev.paddock.program.Declared;
import dev.paddock.program.Dialect;
import dev.paddock.program.Origin;
import dev.paddock.program.Variable;
import java.util.List;
import java.util.Map;

/**
 * A program of either format as Paddle runs it: operators read and overwrite cells. {@link SsaBuilder} makes values of
 * those. Control flow already has the slots of {@link dev.paddock.program.Operation}, but carries only what the file
 * carries openly.
 *
 * @param inputs in the order of their columns
 * @param operators those of the top block, among them {@link #FETCH}
 */
record StoredProgram(Dialect dialect, List<Write> inputs, List<Weight> weights, List<Op> operators) {
    /** An output. It has one operand, and the attributes {@code name} and {@code col}. */
    static final String FETCH = "fetch";

    /** A place that holds one value at a time. Identity tells cells apart. */
    static final class Cell {
        final String name;
        final Declared type;
        final int depth;
        private Cell storage = this;

        /** The {@code depth} of the top block's cells is 0. */
        Cell(String name, Declared type, int depth) {
            this.name = name;
            this.type = type;
            this.depth = depth;
        }

        /** Makes this another name for a cell of an outer block, also where it has been used already. */
        void shareWith(Cell outer) {
            storage = outer.storage();
        }

        /** The cell that really holds the value. */
        Cell storage() {
            return storage.equals(this) ? this : storage.storage();
        }
    }

    /** A value, and the cell that receives it. */
    record Write(Cell cell, Variable value) {}

    record Op(
            String name,
            Map<String, List<Cell>> operands,
            Map<String, List<Write>> results,
            Map<String, Object> attributes,
            List<Body> bodies,
            Origin origin) {}

    record Body(List<Write> arguments, List<Op> operators, List<Cell> results) {
        static final Body EMPTY = new Body(List.of(), List.of(), List.of());
    }

    /** A value that a parameter file may hold under its name. */
    record Weight(Write write, Saved saved) {
        String name() {
            return write.value().name();
        }

        Declared type() {
            return write.value().type();
        }
    }

    enum Saved {
        ALWAYS,
        /** Not in combined files, though perhaps in a checkpoint. */
        NEVER,
        /** A persistable input, which only some of Paddle's savers write. It stays an input if it is not found. */
        SOMETIMES
    }
}
