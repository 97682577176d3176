package dev.paddock.api.access;

import java.util.Arrays;
import java.util.Locale;

/** What a caller may do. Each role includes those before it. */
public enum Role {
    /** What needs no key. No key has this role. */
    NONE,
    INFER,
    MANAGE,
    ADMIN;

    /** {@link #NONE} for a word that is no role. */
    public static Role of(String word) {
        return Arrays.stream(values())
                .filter(role -> role.word().equals(word))
                .findFirst()
                .orElse(NONE);
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean includes(Role other) {
        return compareTo(other) >= 0;
    }
}
