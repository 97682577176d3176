package dev.paddock.inference;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.repository.PipelineRepository;
import dev.paddock.repository.StoredPipeline;
import dev.paddock.task.config.TaskKind;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The pipelines, as a cache of the stored ones. A model cannot be deleted while one uses it. */
public final class Pipelines {
    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

    private final PipelineRepository repository;
    private final ModelRegistry registry;
    private final InferenceService inference;
    private volatile SortedMap<String, StoredPipeline> byName = new TreeMap<>();
    private long reconciled = -1;

    public Pipelines(PipelineRepository repository, ModelRegistry registry, InferenceService inference) {
        this.repository = repository;
        this.registry = registry;
        this.inference = inference;
        registry.guardDeletion(this::refuseIfUsed);
        reconcile();
    }

    public List<StoredPipeline> all() {
        registry.catchUp();
        return List.copyOf(byName.values());
    }

    public StoredPipeline get(String name) {
        if (!byName.containsKey(name)) {
            registry.catchUp();
        }
        StoredPipeline pipeline = byName.get(name);
        if (pipeline == null) {
            throw notFound(name);
        }
        return pipeline;
    }

    /** The task that a model has for its role in the first pipeline that uses it. */
    public Optional<TaskKind> taskOf(String model) {
        return byName.values().stream()
                .flatMap(pipeline -> pipeline.models().entrySet().stream())
                .filter(role -> role.getValue().equals(model))
                .flatMap(role -> role.getKey().task().stream())
                .findFirst();
    }

    /** Stores a pipeline, once each model's routed version is known to fit its role. Returns whether it is new. */
    public boolean put(StoredPipeline pipeline) {
        if (!NAME.matcher(pipeline.name()).matches()) {
            throw new PaddockException(
                    ErrorCode.BAD_REQUEST,
                    "'%s' cannot be a pipeline's name.".formatted(pipeline.name()),
                    "Use up to 128 ASCII letters, digits, '_', '.' and '-', and do not start with '.' or '-'.");
        }
        try (Session session = inference.begin(Urgency.USUAL)) {
            var unused = SessionStage.assemble(session, pipeline.models());
        } catch (PaddockException refusal) {
            // What is not found is in the body, and not at the route's path.
            throw refusal.code() == ErrorCode.NOT_FOUND
                    ? new PaddockException(ErrorCode.BAD_SETTINGS, refusal.detail(), refusal.remedy(), refusal)
                    : refusal;
        }
        boolean created = repository.put(pipeline);
        reconcile();
        return created;
    }

    public void delete(String name) {
        boolean deleted = NAME.matcher(name).matches() && repository.delete(name);
        reconcile();
        if (!deleted) {
            throw notFound(name);
        }
    }

    /** Catches up with changes that other servers made. With none, it costs one query. */
    public synchronized void reconcile() {
        long revision = repository.revision();
        if (revision != reconciled) {
            SortedMap<String, StoredPipeline> stored = new TreeMap<>();
            repository.all().forEach(pipeline -> stored.put(pipeline.name(), pipeline));
            byName = stored;
            reconciled = revision;
        }
    }

    private void refuseIfUsed(String model) {
        List<String> users = repository.using(model);
        if (!users.isEmpty()) {
            throw new PaddockException(
                    ErrorCode.IN_USE,
                    "The model '%s' is used by the pipeline%s %s."
                            .formatted(model, users.size() > 1 ? "s" : "", Names.list(users)),
                    "Delete the pipeline, or give it another model, then delete this one.");
        }
    }

    private static PaddockException notFound(String name) {
        return new PaddockException(
                ErrorCode.NOT_FOUND,
                "There is no pipeline '%s'.".formatted(name),
                "Define it with PUT /api/pipelines/NAME; GET /api/pipelines lists those that there are.");
    }
}
