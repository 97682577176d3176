package dev.paddock.api;

import dev.paddock.api.access.Audit;
import dev.paddock.api.access.Caller;
import dev.paddock.api.access.Gate;
import dev.paddock.api.access.Keys;
import dev.paddock.api.access.Role;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.repository.AuditRepository;
import dev.paddock.repository.StoredKey;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.net.URI;
import java.util.Objects;
import org.springframework.http.CacheControl;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ObjectNode;

/** The caller's standing, API keys and the audit log. */
@RestController
final class AccessController {
    private static final int USUAL_PAGE = 100;
    private static final int LARGEST_PAGE = 1000;

    private final Gate gate;
    private final Keys keys;
    private final Audit audit;

    AccessController(Gate gate, Keys keys, Audit audit) {
        this.gate = gate;
        this.keys = keys;
        this.audit = audit;
    }

    @GetMapping("/api/access")
    ResponseEntity<byte[]> standing(HttpServletRequest request) {
        Caller caller = gate.identify(request.getHeader(HttpHeaders.AUTHORIZATION));
        return Json.reply(
                ResponseEntity.ok().cacheControl(CacheControl.noStore()),
                Json.object()
                        .put("mode", Json.word(gate.mode()))
                        .put("oidc", gate.takesTokens())
                        .put("caller", caller.name())
                        .put(
                                "role",
                                caller.role() == Role.NONE
                                        ? null
                                        : caller.role().word()));
    }

    @GetMapping("/api/keys")
    ResponseEntity<byte[]> list() {
        ObjectNode body = Json.object();
        body.putArray("keys").addAll(Json.each(keys.all(), AccessController::describe));
        return Json.ok(body);
    }

    @PostMapping("/api/keys")
    ResponseEntity<byte[]> create(HttpServletRequest request) throws IOException {
        Query.requireNone(request);
        KeyRequest wanted = KeyRequest.read(request.getInputStream());
        Keys.Created made =
                keys.create(wanted.name(), wanted.role(), wanted.requestsPerSecond(), AccessFilter.callerOf(request));
        URI location =
                URI.create(request.getContextPath() + "/api/keys/" + made.key().id());
        return Json.reply(
                ResponseEntity.created(location).cacheControl(CacheControl.noStore()),
                describe(made.key()).put("secret", made.secret()));
    }

    @DeleteMapping("/api/keys/{id}")
    ResponseEntity<Void> revoke(@PathVariable String id, HttpServletRequest request) {
        Query.requireNone(request);
        keys.revoke(id);
        return ResponseEntity.noContent().build();
    }

    @GetMapping("/api/audit")
    ResponseEntity<byte[]> audit(HttpServletRequest request) {
        Query query = new Query(request, "limit", "before");
        int limit = query.integer("limit").orElse(USUAL_PAGE);
        if (limit < 1 || limit > LARGEST_PAGE) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "The query's 'limit' cannot be %s.".formatted(limit),
                    "Give a number from 1 to %s.".formatted(LARGEST_PAGE));
        }
        long before = query.integer("before").map(Integer::longValue).orElse(Long.MAX_VALUE);
        ObjectNode body = Json.object();
        body.putArray("entries").addAll(Json.each(audit.before(before, limit), AccessController::describe));
        return Json.ok(body);
    }

    private static ObjectNode describe(StoredKey key) {
        return Json.object()
                .put("id", key.id())
                .put("name", key.name())
                .put("role", key.role())
                .put("requests_per_second", key.requestsPerSecond())
                .put("created", key.created().toString())
                .put("created_by", key.createdBy())
                .put("revoked", Objects.toString(key.revoked(), null));
    }

    private static ObjectNode describe(AuditRepository.Numbered numbered) {
        AuditRepository.Entry entry = numbered.entry();
        return Json.object()
                .put("id", numbered.id())
                .put("time", entry.time().toString())
                .put("caller", entry.caller())
                .put("address", entry.address())
                .put("action", entry.action())
                .put("detail", entry.detail())
                .put("status", entry.status())
                .put("request_id", entry.requestId());
    }
}
