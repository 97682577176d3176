package dev.paddock.inference;

import dev.paddock.engine.Model;
import dev.paddock.engine.ModelFile;
import dev.paddock.engine.Settings;
import java.util.List;

/** Turns stored files into a model. Outside tests, this is the engine. */
@FunctionalInterface
public interface ModelLoader {
    Model load(List<ModelFile> files, Settings settings);
}
