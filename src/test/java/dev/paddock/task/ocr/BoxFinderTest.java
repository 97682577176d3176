package dev.paddock.task.ocr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.task.ocr.BoxFinder.Box;
import java.awt.image.Raster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class BoxFinderTest {
    private static final BoxFinder STANDARD = new BoxFinder(0.3, 0.6, 1.5, 1000, false, false);

    static List<JsonNode> recorded() {
        return Recorded.cases("steps/boxes.json");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("recorded")
    void findsTheBoxesOfPaddleX(JsonNode recorded) throws IOException {
        BoxFinder finder = new BoxFinder(
                recorded.get("thresh").doubleValue(),
                recorded.get("box_thresh").doubleValue(),
                recorded.get("unclip_ratio").doubleValue(),
                recorded.path("max_candidates").asInt(1000),
                recorded.has("use_dilation"),
                recorded.has("score_mode"));
        int width = recorded.get("width").intValue();
        int height = recorded.get("height").intValue();
        List<Box> boxes = finder.find(map(recorded.get("map").stringValue()), width, height);

        assertThat(boxes).hasSize(recorded.get("boxes").size());
        for (int index = 0; index < boxes.size(); index++) {
            Box box = boxes.get(index);
            assertThat(box.outline())
                    .isEqualTo(Recorded.quad(recorded.get("boxes").get(index)));
            // OpenCV draws an edge that leaves the map from the pixel where it leaves, and so a little askew.
            boolean atEdge = box.outline().bounds().stream().anyMatch(List.of(0, width, height)::contains);
            assertThat(box.score())
                    .isCloseTo(recorded.get("scores").get(index).doubleValue(), within(atEdge ? 0.02 : 1e-5));
        }
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("recorded")
    void ordersLinesAsPaddleXDoes(JsonNode recorded) {
        List<Quad> lines =
                recorded.get("boxes").valueStream().map(Recorded::quad).toList();
        assertThat(Quad.inReadingOrder(lines))
                .isEqualTo(recorded.get("order")
                        .valueStream()
                        .map(index -> lines.get(index.intValue()))
                        .toList());
    }

    @Test
    void aMapOfNoNumbersHasNoBoxes() {
        float[] values = new float[32 * 32];
        Arrays.fill(values, Float.NaN);
        assertThat(STANDARD.find(new ProbabilityMap(values, 32, 32), 32, 32)).isEmpty();
    }

    @Test
    void aFullMapIsOneBoxWithinThePicture() {
        float[] values = new float[64 * 32];
        Arrays.fill(values, 1);
        assertThat(STANDARD.find(new ProbabilityMap(values, 64, 32), 100, 50))
                .singleElement()
                .satisfies(box -> assertThat(box.outline().bounds()).containsExactly(0, 0, 100, 50));
    }

    @Test
    void noRectangleAtAnyAngleIsSmaller() {
        Random random = new Random(1);
        for (int trial = 0; trial < 300; trial++) {
            List<Point> points = Stream.generate(() -> new Point(random.nextInt(40), random.nextInt(12)))
                    .limit(6 + trial % 20)
                    .toList();
            Rectangle found = Rectangle.around(points).orElseThrow();
            double least = Double.MAX_VALUE;
            for (Point from : points) {
                for (Point to : points) {
                    double angle = Math.atan2(to.y() - from.y(), to.x() - from.x());
                    least = Math.min(least, extent(points, angle) * extent(points, angle + Math.PI / 2));
                }
            }
            assertThat((double) found.width() * found.height()).isCloseTo(least, within(1e-3));
        }
    }

    private static double extent(List<Point> points, double angle) {
        var along = points.stream()
                .mapToDouble(point -> point.x() * Math.cos(angle) + point.y() * Math.sin(angle))
                .summaryStatistics();
        return along.getMax() - along.getMin();
    }

    private static ProbabilityMap map(String name) throws IOException {
        Raster grey = ImageIO.read(new ByteArrayInputStream(Recorded.bytes("steps/" + name + ".png")))
                .getRaster();
        float[] values = grey.getPixels(0, 0, grey.getWidth(), grey.getHeight(), (float[]) null);
        for (int index = 0; index < values.length; index++) {
            values[index] /= 255;
        }
        return new ProbabilityMap(values, grey.getWidth(), grey.getHeight());
    }
}
