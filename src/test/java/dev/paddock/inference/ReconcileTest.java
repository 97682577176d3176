package dev.paddock.inference;

import static dev.paddock.scheduler.FakeModel.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two registries over one repository, as replicas would be. */
class ReconcileTest extends RiggedTest {
    private Rig other;

    @BeforeEach
    void join() {
        other = new Rig(repository, 100);
    }

    @AfterEach
    void leave() {
        other.close();
    }

    @Test
    void everyKindOfChangeArrives() {
        rig.add("m", false);
        rig.add("m", true);
        rig.add("gone", false);
        other.registry.reconcile();
        assertThat(other.infer("m", null)).isEqualTo(1);
        assertThat(other.infer("m", "2")).isEqualTo(2);

        rig.rollouts.alias("m", "next", 2);
        rig.rollouts.promote("m", "next");
        rig.registry.deleteVersion("m", "1");
        rig.registry.deleteModel("gone");
        other.registry.reconcile();

        assertThat(other.infer("m", null)).isEqualTo(2);
        assertThat(other.infer("m", "next")).isEqualTo(2);
        assertThat(other.registry.models()).extracting(ServedModel::name).containsExactly("m");
        assertThat(other.states("m")).containsExactly("ready");

        rig.registry.unload("m");
        other.registry.reconcile();
        assertThat(other.states("m")).containsExactly("unloaded");
    }

    @Test
    void theOldDefaultAnswersUntilTheNewOneIsWarm() {
        rig.add("m", false);
        other.registry.reconcile();
        other.infer("m", null);
        CompletableFuture<Void> loading = new CompletableFuture<>();
        other.loader.duringLoad = loading::join;

        for (int i = 0; i < 2; i++) {
            rig.add("m", false);
            other.registry.reconcile();
            assertThat(other.infer("m", null)).isEqualTo(1);
        }
        other.rollouts.alias("m", "first", 1);
        assertThat(other.infer("m", null)).isEqualTo(1);

        loading.complete(null);
        await(() -> other.infer("m", null) == 3);
    }

    @Test
    void aNameThatCameBackIsAnotherModel() {
        rig.add("m", false, "floor 1");
        other.registry.reconcile();
        other.infer("m", null);

        rig.registry.deleteModel("m");
        rig.add("m", false, "floor 2");
        other.registry.reconcile();

        assertThat(other.infer("m", null, 0).outputs().get(0).tensor().getDouble(0))
                .isEqualTo(2);
        assertThat(other.loader.loaded.get(0).closings).hasValue(1);
        assertThat(other.meters
                        .get("paddock.requests")
                        .tag("outcome", "success")
                        .functionCounter()
                        .count())
                .isEqualTo(1);
    }

    @Test
    void aChangeIsJudgedByTheRepositoryAndNotByAStaleCache() {
        rig.add("m", false);
        rig.add("m", false);
        rig.add("m", false);
        other.registry.reconcile();
        rig.rollouts.alias("m", "kept", 1);
        rig.registry.deleteVersion("m", "2");

        assertThatThrownBy(() -> other.registry.deleteVersion("m", "1")).hasMessageContaining("alias 'kept'");
        assertThatThrownBy(() -> other.rollouts.pin("m", 2)).hasMessageContaining("has been deleted");
        assertThat(other.add("m", false).number()).isEqualTo(4);
        assertThat(other.infer("m", "kept")).isEqualTo(1);
    }

    @Test
    void requestsNeedNoDatabase() {
        rig.add("m", false);
        rig.rollouts.alias("m", "stable", 1);

        repository.close();

        assertThatThrownBy(other.registry::reconcile).isInstanceOf(RuntimeException.class);
        assertThat(rig.infer("m", "stable")).isEqualTo(1);
    }
}
