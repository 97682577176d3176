package dev.paddock.format;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.Limit;
import dev.paddock.error.PaddockException;
import dev.paddock.format.StoredProgram.Saved;
import dev.paddock.format.StoredProgram.Weight;
import dev.paddock.program.Declared;
import dev.paddock.program.Limits;
import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import dev.paddock.program.Variable;
import dev.paddock.program.Verifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A saved model, found among its files and read. Its parameters stay in their files until they are asked for. */
public final class SavedModel implements AutoCloseable {
    private final Unpacker unpacker;
    private final List<Found> files;
    private final Found programFile;
    private final Map<String, StoredTensor> tensors;
    private final Set<String> persistent;
    private final Program program;

    private SavedModel(Unpacker unpacker, List<Found> files, Found programFile, Limits limits) {
        this.unpacker = unpacker;
        this.files = files;
        this.programFile = programFile;
        StoredProgram stored = ProgramFinder.read(programFile, limits);
        this.tensors = new WeightFinder(programFile, stored.weights(), files).find();
        tensors.forEach((name, tensor) ->
                limits.requireTensor("Parameter", name, StoredTensor.byteCount(tensor.dtype(), tensor.dims())));
        this.persistent = stored.weights().stream().map(Weight::name).collect(Collectors.toSet());
        try {
            this.program = SsaBuilder.build(stored, parameters(stored.weights(), tensors, programFile), limits);
            Verifier.fault(program).ifPresent(fault -> {
                throw new Malformed(fault);
            });
        } catch (Malformed e) {
            throw Refusals.badProgram(programFile.name(), e.getMessage(), e);
        }
    }

    /**
     * Reads the one model that the files hold, recognising each by its content.
     *
     * @param scratchFolder archives are unpacked into a new folder inside it. A failure leaves nothing there
     */
    public static SavedModel open(List<SourceFile> files, Path scratchFolder) {
        return open(files, scratchFolder, Limits.DEFAULT);
    }

    public static SavedModel open(Path path, Path scratchFolder) {
        return open(path, scratchFolder, Limits.DEFAULT);
    }

    /** Reads the model in a folder or an archive, or a program with its parameters beside it. */
    public static SavedModel open(Path path, Path scratchFolder, Limits limits) {
        long mostFiles = limits.of(Limit.ARCHIVE_ENTRIES);
        if (Files.isDirectory(path)) {
            return open(Folders.list(path, Integer.MAX_VALUE, mostFiles), scratchFolder, limits);
        }
        Found named = Found.inspect(new SourceFile(String.valueOf(path.getFileName()), path));
        if (!named.content().isProgram()) {
            return open(List.of(named.file()), scratchFolder, limits);
        }
        Path folder = Objects.requireNonNull(path.toAbsolutePath().getParent());
        List<Found> beside = Folders.list(folder, 1, mostFiles).stream()
                .filter(file -> Files.isReadable(file.content()))
                .map(Found::inspect)
                .toList();
        try {
            return new SavedModel(new Unpacker(scratchFolder, limits), beside, named, limits);
        } catch (OutOfMemoryError e) {
            throw Refusals.noMemory(List.of(named.name()), e);
        }
    }

    public static SavedModel open(List<SourceFile> given, Path scratchFolder, Limits limits) {
        Unpacker unpacker = new Unpacker(scratchFolder, limits);
        try {
            List<Found> files = unpacker.unpack(given);
            List<Found> programs = ProgramFinder.find(files);
            try {
                return new SavedModel(unpacker, files, programs.get(0), limits);
            } catch (PaddockException e) {
                // Saved in both formats, a model has one parameter file, which may fit only the one saved last.
                if (programs.size() == 1 || e.code() != ErrorCode.BAD_PARAMETERS) {
                    throw e;
                }
                return new SavedModel(unpacker, files, programs.get(1), limits);
            }
        } catch (OutOfMemoryError e) {
            // All that was being built is garbage by now.
            unpacker.close();
            throw Refusals.noMemory(given.stream().map(SourceFile::name).toList(), e);
        } catch (RuntimeException | Error e) {
            unpacker.close();
            throw e;
        }
    }

    /** The program as it was saved. A parameter that a checkpoint lacks is refused only when its data is read. */
    public Program program() {
        return program;
    }

    /** Whether the program keeps this value between runs, as it does an optimiser's state, which PIR lists as inputs. */
    public boolean isPersistent(String name) {
        return persistent.contains(name);
    }

    /** The program's parameters that the files hold, by name, in the program's order. */
    public Map<String, StoredParameter> parameters() {
        Map<String, StoredParameter> held = new LinkedHashMap<>();
        for (Parameter parameter : program.parameters()) {
            StoredTensor tensor = tensors.get(parameter.name());
            if (tensor != null) {
                held.put(parameter.name(), new StoredParameter(tensor));
            }
        }
        return held;
    }

    /** A file such as {@code inference.yml}, whatever its case: the one beside the program, or else the nearest. */
    public Optional<SourceFile> companion(String baseName) {
        return nearestFirst()
                .filter(file -> file.baseName().equalsIgnoreCase(baseName))
                .findFirst()
                .map(Found::file);
    }

    /** All the files, out of their archives: first those beside the program, then those below it, then the rest. */
    public List<SourceFile> files() {
        return nearestFirst().map(Found::file).toList();
    }

    private Stream<Found> nearestFirst() {
        return files.stream()
                .sorted(Comparator.comparing((Found file) -> !file.folder().equals(programFile.folder()))
                        .thenComparing(file -> !file.folder().startsWith(programFile.folder()))
                        .thenComparing(file -> file.folder().length()));
    }

    /**
     * Writes a program that {@link Surgery#prepare} made of this one, in the format that this one has, as {@code
     * inference.json} or {@code inference.pdmodel}. Its parameters, if it has any, go to {@code inference.pdiparams}.
     *
     * @param folder is made if it is missing; files of those names in it are replaced, once both are complete
     * @return the files, the program first
     */
    public List<Path> export(Program prepared, Path folder) {
        return new Exporter(programFile.file(), program, tensors).export(prepared, folder);
    }

    /** Deletes what was unpacked. Parameters and companions cannot be read afterwards. */
    @Override
    public void close() {
        unpacker.close();
    }

    private static List<Parameter> parameters(List<Weight> weights, Map<String, StoredTensor> tensors, Found program) {
        List<Parameter> parameters = new ArrayList<>();
        for (Weight weight : weights) {
            String name = weight.name();
            Variable declared = weight.write().value();
            StoredTensor tensor = tensors.get(name);
            if (tensor != null) {
                Declared stored = new Declared.Dense(tensor.dtype(), tensor.dims(), 0);
                parameters.add(new Parameter(name, declared.withType(stored), tensor::read));
            } else if (weight.saved() != Saved.SOMETIMES) {
                if (!(weight.type() instanceof Declared.Dense)) {
                    throw new Malformed("parameter '%s' is not a tensor of a known type".formatted(name));
                }
                parameters.add(new Parameter(name, declared, () -> {
                    throw absent(name, program.name());
                }));
            }
        }
        return parameters;
    }

    static PaddockException absent(String parameter, String program) {
        return new PaddockException(
                ErrorCode.BAD_PARAMETERS,
                "The program '%s' needs parameter '%s', which is not among the saved ones."
                        .formatted(program, parameter),
                "Use the weights that were saved with this program, or choose outputs that do not need it.");
    }
}
