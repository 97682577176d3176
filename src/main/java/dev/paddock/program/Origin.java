package dev.paddock.program;

/**
 * Where an operator stands in the user's file.
 *
 * @param operator its name as the file spells it, less any dialect prefix
 * @param block the number of its block, counted in file order from 0
 * @param index its position in that block, from 0
 * @param layer the layer that made it, or else its first result's name; empty if the file tells neither
 */
public record Origin(String operator, int block, int index, String layer) {
    @Override
    public String toString() {
        String place = block == 0 ? "number " + index : "number " + index + " of block " + block;
        return "'" + operator + "' (" + place + (layer.isEmpty() ? "" : ", at " + layer) + ")";
    }
}
