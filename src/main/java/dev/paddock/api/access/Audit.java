package dev.paddock.api.access;

import dev.paddock.error.PaddockException;
import dev.paddock.inference.Printable;
import dev.paddock.repository.AuditRepository;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records each attempt at a change: in the server's log, and then in the database. */
public final class Audit {
    private static final Logger LOG = LoggerFactory.getLogger("dev.paddock.audit");
    private static final int LONGEST_TEXT = 2000;

    /** These changed nothing, or found the database down. Storing them would only add to a flood, or to the wait. */
    private static final Set<Integer> ONLY_LOGGED = Set.of(403, 404, 405, 429, 503);

    private final AuditRepository repository;
    private final AccessSettings settings;

    public Audit(AuditRepository repository, AccessSettings settings) {
        this.repository = repository;
        this.settings = settings;
    }

    /** It never fails, since the change has been made by now. */
    public void record(Caller caller, String address, String action, String detail, int status, @Nullable String id) {
        AuditRepository.Entry entry = new AuditRepository.Entry(
                Instant.now(),
                caller.name(),
                safe(address),
                safe(action),
                safe(detail),
                status,
                id == null ? "" : safe(id));
        LOG.info(
                "Audit: {} from {} got {} for {}",
                entry.caller(),
                entry.address(),
                status,
                (entry.action() + " " + entry.detail()).strip());
        if (!ONLY_LOGGED.contains(status)) {
            try {
                repository.add(entry, settings.auditRetention());
            } catch (PaddockException failure) {
                LOG.warn("That entry is not in the database: {}", failure.detail());
            }
        }
    }

    /** Newest first. */
    public List<AuditRepository.Numbered> before(long id, int limit) {
        return repository.before(id, limit);
    }

    private String safe(String text) {
        String shown = settings.adminKey().isEmpty() ? text : text.replace(settings.adminKey(), "[secret]");
        return Printable.line(Secrets.hide(shown.substring(0, Math.min(shown.length(), LONGEST_TEXT))));
    }
}
