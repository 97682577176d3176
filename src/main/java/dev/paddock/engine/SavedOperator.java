package dev.paddock.engine;

import dev.paddock.program.Origin;
import java.util.Collection;
import java.util.List;

/**
 * An operator of the user's file.
 *
 * @param type its name as the file spells it, less any dialect prefix
 * @param block the number of its block, counted in file order from 0
 * @param index its position in that block, from 0
 * @param layer the layer that made it, or else its first result's name; empty if the file tells neither
 */
public record SavedOperator(String type, int block, int index, String layer) {
    static List<SavedOperator> listOf(Collection<Origin> origins) {
        return origins.stream()
                .map(origin -> new SavedOperator(origin.operator(), origin.block(), origin.index(), origin.layer()))
                .toList();
    }
}
