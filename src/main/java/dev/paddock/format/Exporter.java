package dev.paddock.format;

import dev.paddock.program.Parameter;
import dev.paddock.program.Program;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Writes a prepared program and its parameters as an inference model that Paddle loads. */
record Exporter(SourceFile programFile, Program loaded, Map<String, StoredTensor> tensors) {
    private static final int BUFFER_BYTES = 1 << 16;

    List<Path> export(Program prepared, Path folder) {
        byte[] program = edit(prepared);
        List<StoredTensor> parameters = prepared.parameters().stream()
                .map(Parameter::name)
                .sorted(TensorRecords.FILE_ORDER)
                .map(this::tensor)
                .toList();
        Path programPath = folder.resolve(prepared.dialect().isPir() ? "inference.json" : "inference.pdmodel");
        Path parametersPath = folder.resolve("inference.pdiparams");
        // The targets may be the very files that are being read.
        Path newProgram = folder.resolve(UUID.randomUUID() + ".part");
        Path newParameters = folder.resolve(UUID.randomUUID() + ".part");
        try {
            Files.createDirectories(folder);
            try {
                Files.write(newProgram, program);
                if (!parameters.isEmpty()) {
                    write(parameters, newParameters);
                    Files.move(newParameters, parametersPath, StandardCopyOption.ATOMIC_MOVE);
                }
                Files.move(newProgram, programPath, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(newProgram);
                Files.deleteIfExists(newParameters);
            }
        } catch (IOException e) {
            throw Refusals.unwritable("The exported model", e);
        }
        return parameters.isEmpty() ? List.of(programPath) : List.of(programPath, parametersPath);
    }

    private byte[] edit(Program prepared) {
        try {
            return prepared.dialect().isPir()
                    ? PirJson.MAPPER.writeValueAsBytes(PirEditor.edit(PirJson.parse(programFile.content()), prepared))
                    : ProgramDescEditor.edit(ProgramFinder.parseProgramDesc(programFile), loaded, prepared)
                            .toBytes()
                            .toByteArray();
        } catch (Malformed e) {
            throw Refusals.badProgram(programFile.name(), e.getMessage(), e);
        } catch (IOException e) {
            throw Refusals.unreadable(programFile.name(), e);
        }
    }

    private StoredTensor tensor(String name) {
        StoredTensor tensor = tensors.get(name);
        if (tensor == null) {
            throw SavedModel.absent(name, programFile.name());
        }
        return tensor;
    }

    private static void write(List<StoredTensor> parameters, Path file) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), BUFFER_BYTES)) {
            for (StoredTensor tensor : parameters) {
                TensorRecords.writeHeader(tensor.dtype(), tensor.dims(), out);
                tensor.copyTo(out);
            }
        }
    }
}
