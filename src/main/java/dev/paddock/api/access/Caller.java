package dev.paddock.api.access;

/**
 * Whoever sent a request.
 *
 * @param name as the audit log gives it
 * @param requestsPerSecond 0 for no limit
 */
public record Caller(String name, Role role, int requestsPerSecond) {
    static Caller anonymous(Role role) {
        return new Caller("anonymous", role, 0);
    }
}
