package dev.paddock.inference;

/**
 * A picture or document of a request.
 *
 * @param name is only ever printed
 */
@SuppressWarnings("ArrayRecordComponent") // Files are never compared.
public record SentFile(String name, byte[] bytes) {}
