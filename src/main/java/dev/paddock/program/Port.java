package dev.paddock.program;

/** An input or output of a program, under the name by which it is served. */
public record Port(String name, Variable variable) {}
