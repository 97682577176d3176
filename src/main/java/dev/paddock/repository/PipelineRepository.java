package dev.paddock.repository;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored pipelines. A change is on the disk when its method returns. */
public final class PipelineRepository {
    private static final Logger LOG = LoggerFactory.getLogger(PipelineRepository.class);

    private final Database database;

    public PipelineRepository(ModelRepository models) {
        this.database = models.database();
    }

    /** It grows with every change that any server makes, to models too. */
    public long revision() {
        return database.revision();
    }

    /** One that only a later release can read is left out. */
    public List<StoredPipeline> all() {
        List<StoredPipeline> pipelines = new ArrayList<>();
        database.sql("SELECT name, definition FROM pipeline").query(row -> {
            String name = row.getString(1);
            try {
                pipelines.add(PipelineJson.parse(name, row.getString(2).getBytes(StandardCharsets.UTF_8)));
            } catch (PaddockException unreadable) {
                LOG.warn("Pipeline '{}' needs a later release of Paddock. {}", name, unreadable.detail());
            }
        });
        return pipelines;
    }

    /** Returns whether it is new. */
    public boolean put(StoredPipeline pipeline) {
        return database.commit(() -> {
            boolean replaced = remove(pipeline.name());
            database.sql("INSERT INTO pipeline (name, definition) VALUES (?, ?)")
                    .params(pipeline.name(), PipelineJson.toTree(pipeline).toString())
                    .update();
            for (String model : Set.copyOf(pipeline.models().values())) {
                int linked = database.sql("""
                                INSERT INTO pipeline_model (pipeline_name, model_name)
                                SELECT CAST(? AS VARCHAR(128)), name FROM model WHERE name = ?""").params(pipeline.name(), model).update();
                if (linked == 0) {
                    throw new PaddockException(
                            ErrorCode.BAD_SETTINGS,
                            "The model '%s' has been deleted.".formatted(model),
                            "Upload it again.");
                }
            }
            return !replaced;
        });
    }

    /** Returns whether it was there. */
    public boolean delete(String name) {
        return database.commit(() -> remove(name));
    }

    /** The names of the pipelines that use a model. */
    public List<String> using(String model) {
        return database.sql("SELECT pipeline_name FROM pipeline_model WHERE model_name = ? ORDER BY pipeline_name")
                .param(model)
                .query((row, index) -> row.getString(1))
                .list();
    }

    private boolean remove(String name) {
        return database.sql("DELETE FROM pipeline WHERE name = ?").param(name).update() > 0;
    }
}
