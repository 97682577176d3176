package dev.paddock.engine;

import java.util.List;

/**
 * Where a model runs at one moment. It changes if a GPU fails.
 *
 * @param devices each device that holds its weights: {@code cpu} alone, or one or more GPUs. It is empty once every GPU
 *     has failed under a model that may not move to the CPU.
 * @param notes what a user should know, in whole sentences: why {@code auto} took the CPU, or why the GPU's answers were
 *     not checked
 * @param cpuOperators the types of the operators that a model on a GPU runs on the CPU, between copies
 */
public record Placement(List<String> devices, List<String> notes, List<String> cpuOperators) {
    public Placement {
        devices = List.copyOf(devices);
        notes = List.copyOf(notes);
        cpuOperators = List.copyOf(cpuOperators);
    }
}
