package dev.paddock.program;

/** One SSA value. Identity tells values apart: each write to a variable of the file is a new one of the same name. */
public final class Variable {
    private final String name;
    private final Declared type;

    public Variable(String name, Declared type) {
        this.name = name;
        this.type = type;
    }

    /** The name in the file, or {@code %N} for the value numbered N in a PIR file. */
    public String name() {
        return name;
    }

    public Declared type() {
        return type;
    }

    @Override
    public String toString() {
        return name;
    }
}
