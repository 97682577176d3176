package dev.paddock.repository;

/**
 * One file of a version, as it was uploaded.
 *
 * @param name what the user called it: a label, never a path
 */
public record StoredFile(String name, String sha256, long size) {}
