package dev.paddock.task.ocr;

import dev.paddock.task.picture.Interpolation;
import dev.paddock.task.picture.Normalizer;
import dev.paddock.task.picture.Picture;
import dev.paddock.task.picture.Resize;
import dev.paddock.tensor.Tensor;
import java.util.Map;

/** Flattens a photographed page with a model such as UVDoc, which takes and gives blue, green and red from 0 to 1. */
final class Unwarping {
    private static final String ROLE = "an unwarping model";
    private static final Normalizer UNIT = new Normalizer(1 / 255.0, new double[3], new double[] {1, 1, 1}, true);

    private final Stage model;
    private final PictureInput input;

    Unwarping(Stage stage) {
        model = stage;
        input = PictureInput.of(ROLE, stage.model().inputs());
        PictureInput.requireOutput(ROLE, stage.model().outputs(), 1, 3, -1, -1);
    }

    Picture flatten(Picture page) {
        int width = input.width() > 0 ? input.width() : page.width();
        int height = input.height() > 0 ? input.height() : page.height();
        // Three planes of floats each way.
        model.reserve(24L * width * height);
        Tensor given = UNIT.tensor(Resize.to(page, width, height, Interpolation.LINEAR));
        Tensor planes = PictureInput.output(ROLE, model.run(Map.of(input.name(), given)), 1, 3, -1, -1);
        Picture flat = Picture.black(planes.dim(3), planes.dim(2));
        float[] levels = PictureInput.finite(planes.floats(), planes.size());
        byte[] rgb = flat.rgb();
        int pixels = flat.width() * flat.height();
        for (int plane = 0; plane < 3; plane++) {
            for (int pixel = 0; pixel < pixels; pixel++) {
                rgb[pixel * 3 + 2 - plane] =
                        (byte) Math.max(0, Math.min((int) (levels[plane * pixels + pixel] * 255), 255));
            }
        }
        model.reserve(0);
        return flat;
    }
}
