package dev.paddock.format;

import com.google.protobuf.UnsafeByteOperations;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Limits;
import dev.paddock.program.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import tools.jackson.core.JacksonException;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.StreamConstraintsException;

/** Picks the program out of a model's files, and reads it. */
final class ProgramFinder {
    private ProgramFinder() {}

    /** The one program; or one program in both formats, PIR first. */
    static List<Found> find(List<Found> files) {
        List<Found> programs = files.stream()
                .filter(file -> file.content().isProgram())
                .sorted(Comparator.comparing(file -> file.content() != Content.PIR))
                .toList();
        if (programs.isEmpty()) {
            throw noProgram(files);
        }
        boolean twins = programs.size() == 2
                && programs.get(0).content() != programs.get(1).content()
                && programs.get(0).stem().equals(programs.get(1).stem());
        if (programs.size() > 1 && !twins) {
            throw new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "The files hold more than one program: %s.".formatted(names(programs)),
                    "Give one model at a time.");
        }
        return programs;
    }

    static StoredProgram read(Found program, Limits limits) {
        ProgramMeter meter = new ProgramMeter(program.name(), limits);
        try {
            meter.requireSize(Files.size(program.file().content()));
            return program.content() == Content.PIR
                    ? PirReader.read(PirJson.parse(program.file().content()), meter)
                    : ProgramDescReader.read(parseProgramDesc(program.file()), meter);
        } catch (Malformed e) {
            throw Refusals.badProgram(program.name(), e.getMessage(), e);
        } catch (StreamConstraintsException e) {
            // Only its words tell which of Jackson's bounds was passed.
            String bound = e.getOriginalMessage();
            if (bound.contains("getMaxNestingDepth")) {
                throw meter.tooDeep();
            }
            throw bound.contains("getMaxTokenCount")
                    ? Refusals.noMemory(List.of(program.name()), e)
                    : Refusals.badProgram(program.name(), "a name, number or string in its JSON is too long", e);
        } catch (JacksonException e) {
            TokenStreamLocation at = e.getLocation();
            String place = at == null ? "" : " at line %s, column %s".formatted(at.getLineNr(), at.getColumnNr());
            throw Refusals.badProgram(program.name(), "its JSON is cut short or wrong" + place, e);
        } catch (IOException e) {
            throw Refusals.unreadable(program.name(), e);
        }
    }

    static Message parseProgramDesc(SourceFile file) throws IOException {
        return Message.parse(UnsafeByteOperations.unsafeWrap(Files.readAllBytes(file.content())));
    }

    static String names(List<Found> files) {
        return Names.list(files.stream().map(Found::name).toList());
    }

    /** Blames the file that most looks as if it was meant to hold the program. */
    private static PaddockException noProgram(List<Found> files) {
        Optional<Found> suspect = first(files, ProgramFinder::isNamedAsProgram)
                .or(() -> first(files, file -> file.content() == Content.BROKEN_JSON))
                .or(() -> first(files, file -> file.endsWith(".tar", ".gz", ".tgz", ".zip")))
                .or(() -> first(files, file -> file.content() == Content.OTHER_ARCHIVE));
        if (suspect.isPresent()) {
            Found file = suspect.get();
            return new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "There is no program among the files: '%s' is %s."
                            .formatted(file.name(), file.content().description),
                    file.content().remedy());
        }
        Optional<Found> training = first(files, file -> file.endsWith(".pdparams"));
        if (training.isPresent()) {
            return new PaddockException(
                    ErrorCode.BAD_MODEL_FILES,
                    "'%s' holds training weights, and there is no program to go with them."
                            .formatted(training.get().name()),
                    "First export an inference model, with paddle.jit.save or your toolkit's export script.");
        }
        return new PaddockException(
                ErrorCode.BAD_MODEL_FILES,
                files.isEmpty()
                        ? "There are no files, so there is no program."
                        : "There is no Paddle program among the files: %s.".formatted(names(files)),
                "Add the program, which is usually called inference.json, inference.pdmodel or __model__.");
    }

    private static boolean isNamedAsProgram(Found file) {
        return file.endsWith(".pdmodel", "__model__", "inference.json", "model.json", "__model__.json")
                || (file.endsWith(".json") && file.content() != Content.UNKNOWN);
    }

    private static Optional<Found> first(List<Found> files, Predicate<Found> test) {
        return files.stream().filter(test).findFirst();
    }
}
