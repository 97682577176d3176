package dev.paddock.program;

import java.util.List;

/** One SSA value. Identity tells values apart: each write to a variable of the file is a new one of the same name. */
public final class Variable {
    private final String name;
    private final Declared type;
    private final List<String> aliases;

    public Variable(String name, Declared type) {
        this(name, type, List.of());
    }

    public Variable(String name, Declared type, List<String> aliases) {
        this.name = name;
        this.type = type;
        this.aliases = List.copyOf(aliases);
    }

    /** The name in the file, or {@code %N} for the value numbered N in a PIR file. */
    public String name() {
        return name;
    }

    public Declared type() {
        return type;
    }

    /** What else a setting may call it: a named value of a PIR file still has its {@code %N}. */
    public List<String> aliases() {
        return aliases;
    }

    /** Another value that goes by the same names. */
    public Variable withType(Declared newType) {
        return new Variable(name, newType, aliases);
    }

    @Override
    public String toString() {
        return name;
    }
}
