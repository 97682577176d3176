package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.format.StoredProgram.Saved;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.program.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds a program's weights: in one combined file, in a file for each, or in a checkpoint's pickle. */
final class WeightFinder {
    private final Found program;
    private final List<Weight> weights;
    private final List<Weight> required;
    private final List<Found> files;

    WeightFinder(Found program, List<Weight> weights, List<Found> files) {
        this.program = program;
        this.weights = weights;
        this.required = select(weights, weight -> weight.saved() == Saved.ALWAYS);
        this.files = files;
    }

    /** The stored tensors by name. Only a checkpoint may lack some that the program always saves. */
    Map<String, StoredTensor> find() {
        Map<String, Found> separate = separateFiles();
        List<Weight> lacking = select(required, weight -> !separate.containsKey(weight.name()));
        if (lacking.isEmpty() && !separate.isEmpty()) {
            Map<String, StoredTensor> tensors = new HashMap<>();
            for (Weight weight : weights) {
                Found file = separate.get(weight.name());
                if (file != null) {
                    tensors.putAll(records(file, List.of(weight)));
                }
            }
            return tensors;
        }
        Set<Found> taken = new HashSet<>(separate.values());
        List<Found> combined = nearest(file -> !taken.contains(file)
                && (isNamedAsCombined(file) || (file.content() == Content.TENSORS && taken.isEmpty())));
        List<Found> pickles = nearest(file -> file.endsWith(".pdparams")
                || (file.content() == Content.PICKLE && !file.endsWith(".pdopt", ".info", ".states", ".pdstates")));
        if (required.isEmpty()) {
            return optional(combined);
        }
        if (!combined.isEmpty()
                && (isNamesake(combined.get(0)) || pickles.stream().noneMatch(this::isNamesake))) {
            return theOneThatFits(combined, this::combined);
        }
        if (!pickles.isEmpty() && taken.isEmpty()) {
            return theOneThatFits(pickles, this::checkpoint);
        }
        throw missing(lacking, !taken.isEmpty());
    }

    /** A program with no parameters needs no file, but its persistable inputs may have been saved in one. */
    private Map<String, StoredTensor> optional(List<Found> combined) {
        boolean saved = combined.size() == 1 && combined.get(0).content() == Content.TENSORS && !weights.isEmpty();
        return saved ? combined(combined.get(0)) : Map.of();
    }

    private Map<String, Found> separateFiles() {
        Map<String, Found> byName = new HashMap<>();
        for (Found file : files) {
            if (file.name().startsWith(program.folder()) && !file.equals(program)) {
                byName.put(file.name().substring(program.folder().length()), file);
            }
        }
        // The program may have been given loose, and its weights in an archive or a folder.
        for (Found file : files) {
            if (file.content() == Content.TENSORS) {
                byName.putIfAbsent(file.baseName(), file);
            }
        }
        Set<String> names = new HashSet<>();
        weights.forEach(weight -> names.add(weight.name()));
        byName.keySet().retainAll(names);
        return byName;
    }

    /** Those that pass with the program's name; failing that, in its folder; failing that, anywhere. */
    private List<Found> nearest(Predicate<Found> test) {
        List<Found> all = select(files, test);
        List<Found> beside = select(all, file -> file.folder().equals(program.folder()));
        List<Found> namesakes = select(beside, this::isNamesake);
        return !namesakes.isEmpty() ? namesakes : !beside.isEmpty() ? beside : all;
    }

    private static boolean isNamedAsCombined(Found file) {
        return file.endsWith(".pdiparams", "__params__") || file.baseName().equalsIgnoreCase("params");
    }

    private boolean isNamesake(Found file) {
        return file.stem().equals(program.stem());
    }

    private Map<String, StoredTensor> theOneThatFits(
            List<Found> candidates, Function<Found, Map<String, StoredTensor>> reader) {
        List<Found> fitting = new ArrayList<>();
        List<PaddockException> refusals = new ArrayList<>();
        Map<String, StoredTensor> tensors = Map.of();
        for (Found candidate : candidates) {
            try {
                tensors = reader.apply(candidate);
                fitting.add(candidate);
            } catch (PaddockException e) {
                refusals.add(e);
            }
        }
        if (fitting.isEmpty()) {
            throw refusals.get(0);
        }
        if (fitting.size() > 1) {
            throw new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "More than one parameter file fits '%s': %s."
                            .formatted(program.name(), ProgramFinder.names(fitting)),
                    "Give only the one that you mean.");
        }
        return tensors;
    }

    private Map<String, StoredTensor> combined(Found file) {
        List<Weight> withInputs = select(weights, weight -> weight.saved() != Saved.NEVER);
        try {
            return records(file, required);
        } catch (PaddockException refusal) {
            if (withInputs.size() == required.size()) {
                throw refusal;
            }
            try {
                return records(file, withInputs);
            } catch (PaddockException again) {
                refusal.addSuppressed(again);
                throw refusal;
            }
        }
    }

    private Map<String, StoredTensor> checkpoint(Found file) {
        if (file.content() == Content.TENSORS) {
            return combined(file);
        }
        if (file.content() != Content.PICKLE) {
            throw wrongContent(file);
        }
        return Checkpoint.index(file.file(), weights);
    }

    private static Map<String, StoredTensor> records(Found file, List<Weight> expected) {
        // What is unknown may be a header that was cut short, which the reader explains better.
        if (file.content() != Content.TENSORS && file.content() != Content.UNKNOWN) {
            throw wrongContent(file);
        }
        return TensorRecords.index(file.file(), expected);
    }

    private static PaddockException wrongContent(Found file) {
        return new PaddockException(
                ErrorCode.BAD_PARAMETERS,
                "The parameter file '%s' is %s.".formatted(file.name(), file.content().description),
                file.content().remedy());
    }

    private PaddockException missing(List<Weight> lacking, boolean othersAreThere) {
        if (othersAreThere) {
            return new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "The program '%s' keeps each parameter in a file of its name, and these are missing: %s."
                            .formatted(
                                    program.name(),
                                    Names.list(
                                            lacking.stream().map(Weight::name).toList())),
                    "Give the model's whole folder.");
        }
        return new PaddockException(
                ErrorCode.BAD_MODEL_FILES,
                "The program '%s' has %s parameters, but no file holds them."
                        .formatted(program.name(), required.size()),
                "Add the file that was saved with it, which ends in .pdiparams or .pdparams, or is called __params__.");
    }

    private static <T> List<T> select(List<T> all, Predicate<T> test) {
        return all.stream().filter(test).toList();
    }
}
