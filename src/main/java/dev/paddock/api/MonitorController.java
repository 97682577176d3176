package dev.paddock.api;

import dev.paddock.engine.Device;
import dev.paddock.engine.Engine;
import dev.paddock.inference.ModelRegistry;
import dev.paddock.inference.VersionState;
import dev.paddock.metrics.History;
import dev.paddock.metrics.Monitor;
import dev.paddock.metrics.Source;
import dev.paddock.metrics.Step;
import dev.paddock.scheduler.DeviceScheduler;
import dev.paddock.scheduler.Scheduler;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The devices, and the recent history of traffic and load. */
@RestController
final class MonitorController {
    private static final int BUSY_SECONDS = 10;

    private final Monitor monitor;
    private final Engine engine;
    private final Scheduler scheduler;
    private final ModelRegistry registry;

    MonitorController(Monitor monitor, Engine engine, Scheduler scheduler, ModelRegistry registry) {
        this.monitor = monitor;
        this.engine = engine;
        this.scheduler = scheduler;
        this.registry = registry;
    }

    @GetMapping("/api/devices")
    ResponseEntity<byte[]> devices() {
        ObjectNode body = Json.object();
        ArrayNode devices = body.putArray("devices");
        ArrayNode notes = body.putArray("notes");
        Map<String, Step.Load> recent = monitor.history().last(BUSY_SECONDS).devices();
        for (Device device : engine.devices()) {
            if (device.isAvailable()) {
                Step.Load load = recent.get(device.name());
                devices.add(describe(device, load == null ? 0 : load.busyShare()));
            } else {
                notes.add("%s is not used. %s".formatted(device.name(), device.problem()));
            }
        }
        return Json.ok(body);
    }

    @GetMapping("/api/monitor")
    ResponseEntity<byte[]> history(HttpServletRequest request) {
        Query query = new Query(request, "window", "model", "version", "device");
        boolean hour = query.choice("window", List.of("5m", "1h"), "5m").equals("1h");
        List<String> devices = devicesOf(query);
        Predicate<Source> wanted = sourcesOf(query);
        List<Step> steps = (hour
                        ? monitor.history().lastHour()
                        : monitor.history().lastFiveMinutes())
                .stream().map(step -> step.only(wanted)).toList();
        Step whole = Step.join(steps);

        ObjectNode body = Json.object().put("step_seconds", hour ? History.COARSE_SECONDS : History.FINE_SECONDS);
        body.set("total", TrafficJson.of(whole));
        body.putArray("points")
                .addAll(Json.each(
                        steps,
                        step -> TrafficJson.of(step)
                                .put("time", step.endMillis())
                                .put("queued", step.totalQueued())));
        ArrayNode models = body.putArray("models");
        new TreeMap<>(whole.byModel())
                .entrySet().stream()
                        .sorted(Comparator.comparingLong(
                                model -> -model.getValue().requests()))
                        .forEach(model -> models.addObject()
                                .put("name", model.getKey())
                                .set("traffic", TrafficJson.of(model.getValue(), whole.seconds())));
        body.putArray("devices").addAll(Json.each(devices, device -> loads(device, steps)));
        return Json.ok(body);
    }

    private List<String> devicesOf(Query query) {
        List<String> all =
                scheduler.devices().stream().map(DeviceScheduler::device).toList();
        return query.text("device").isEmpty() ? all : List.of(query.choice("device", all, all.get(0)));
    }

    private Predicate<Source> sourcesOf(Query query) {
        Optional<Integer> version = query.integer("version");
        Optional<String> model = (version.isPresent() ? Optional.of(query.required("model")) : query.text("model"))
                .map(name -> registry.model(name).name());
        Optional<String> device = query.text("device");
        return source -> model.map(source.model()::equals).orElse(true)
                && version.map(number -> number == source.version()).orElse(true)
                && device.map(source.device()::equals).orElse(true);
    }

    private static ObjectNode loads(String device, List<Step> steps) {
        ObjectNode node = Json.object().put("name", device);
        ArrayNode points = node.putArray("points");
        for (Step step : steps) {
            Step.Load load = Objects.requireNonNull(step.devices().get(device));
            points.addObject()
                    .put("time", step.endMillis())
                    .put("busy_share", TrafficJson.rounded(load.busyShare()))
                    .put("queued", load.queued())
                    .put("memory_used_bytes", load.usedMemoryBytes());
        }
        return node;
    }

    private ObjectNode describe(Device device, double busyShare) {
        DeviceScheduler queue = scheduler.device(device.name());
        ObjectNode node = Json.object()
                .put("name", device.name())
                .put("description", device.description())
                .put("workers", queue.workers())
                .put("busy_workers", queue.busyWorkers())
                .put("busy_share", TrafficJson.rounded(busyShare))
                .put("queued", queue.queuedRequests())
                .put("queued_bytes", queue.queuedBytes())
                .put("memory_bytes", device.memoryBytes())
                .put("memory_used_bytes", device.usedMemoryBytes())
                .put("model_bytes", registry.bytesOn(device.name()))
                .put("model_budget_bytes", registry.budgetOf(device.name()));
        ArrayNode versions = node.putArray("versions");
        registry.models().stream()
                .flatMap(model -> model.versions().stream())
                .filter(version -> version.state() instanceof VersionState.Ready)
                .forEach(version -> version.facts()
                        .filter(facts -> facts.placement().devices().contains(device.name()))
                        .ifPresent(facts -> versions.addObject()
                                .put("model", version.stored().model())
                                .put("version", version.number())
                                .put("memory_bytes", facts.memoryBytes())));
        return node;
    }
}
