package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.FakeModel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Loads a {@link FakeModel} from any files, unless the first one's text asks for trouble. */
public final class FakeLoader implements ModelLoader {
    public final List<FakeModel> loaded = new CopyOnWriteArrayList<>();
    public volatile Runnable duringLoad = () -> {};

    @Override
    public Model load(List<ModelFile> files, Settings settings) {
        duringLoad.run();
        FakeModel model = new FakeModel();
        switch (textOf(files.get(0))) {
            case "broken" -> throw new PaddockException(ErrorCode.BAD_PROGRAM, "It is broken.", "Mend it.");
            case "huge" -> throw new OutOfMemoryError();
            case "cold" ->
                model.duringWarmUp = () -> {
                    throw new IllegalStateException("No made-up input runs.");
                };
            default -> {}
        }
        loaded.add(model);
        return model;
    }

    public FakeModel last() {
        return loaded.get(loaded.size() - 1);
    }

    private static String textOf(ModelFile file) {
        try {
            return Files.readString(file.content());
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
