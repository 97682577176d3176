package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What commands read from and write to. */
final class Outlets {
    static final JsonMapper JSON = JsonMapper.shared();

    private Outlets() {}

    static void printJson(JsonNode json, PrintWriter out) {
        printJson(JSON.writeValueAsBytes(json), out);
    }

    /** In ASCII, which survives any terminal's encoding. It is not parsed, so every number keeps its digits. */
    static void printJson(byte[] json, PrintWriter out) {
        StringBuilder ascii = new StringBuilder(json.length);
        new String(json, StandardCharsets.UTF_8).chars().forEach(unit -> {
            if (unit < 0x7f) {
                ascii.append((char) unit);
            } else {
                ascii.append("\\u").append(HexFormat.of().toHexDigits((char) unit));
            }
        });
        out.println(ascii);
    }

    static PaddockException unreadable(Path path) {
        return new PaddockException(
                ErrorCode.BAD_REQUEST,
                "%s cannot be read.".formatted(path),
                "Check the path, and that it is a file which you may read.");
    }

    /** Refuses a folder that cannot take results, or that holds earlier ones, unless they may be replaced. */
    static void requireRoom(Path folder, List<String> names, boolean force) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "%s is not a folder.".formatted(folder),
                    "Give --to a folder, which need not exist yet.");
        }
        List<Path> taken = existing(folder, names);
        if (!force && !taken.isEmpty()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "%s already exists.".formatted(taken.get(0)),
                    "Choose another folder, or add --force to replace it.");
        }
    }

    static List<Path> existing(Path folder, List<String> names) {
        return names.stream()
                .map(folder::resolve)
                .filter(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS))
                .toList();
    }

    /** A {@link PrintWriter} hides failures, and half a result must not exit with 0. */
    static void flush(PrintWriter out) {
        if (out.checkError()) {
            throw new PaddockException(
                    ErrorCode.STORAGE_FAILED, "The standard output cannot be written.", "Check where it is sent.");
        }
    }
}
