package dev.paddock.format;

import java.nio.file.Path;

/**
 * One file of a model, loose or an archive.
 *
 * @param name what the user calls it, perhaps with folders. It is only ever compared and printed
 * @param content where its bytes are; they must stay there until the model is closed
 */
public record SourceFile(String name, Path content) {}
