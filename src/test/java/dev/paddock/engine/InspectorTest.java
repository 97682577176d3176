package dev.paddock.engine;

import static dev.paddock.engine.Samples.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.paddock.engine.Inspector.Stage;
import dev.paddock.error.ErrorCode;
import dev.paddock.tensor.DType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The checkpoint is a convolution, batch norm, ReLU, mean, dropout and linear layer, with its loss and Adam. */
class InspectorTest {
    private static final String CHECKPOINT = "surgery/checkpoint.pir-3.3";
    private static final Settings SCORES = Samples.outputs("scores", "%53");

    private final Engine engine = Engine.builder().threads(1).build();

    @TempDir
    Path folder;

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void aCheckpointShowsWhatToChoose() {
        try (Inspector inspector = engine.inspect(Samples.folder(CHECKPOINT), Settings.defaults())) {
            Overview overview = inspector.overview();

            assertThat(overview.format()).startsWith("PIR");
            assertThat(overview.feeds())
                    .extracting(ProgramGraph.Port::name)
                    .containsExactlyInAnyOrder("image", "label");
            assertThat(overview.graph().outputs()).isEmpty();
            assertThat(overview.likelyOutputs()).startsWith("%53");
            assertThat(overview.missingOperators())
                    .contains("adam_", "conv2d_grad")
                    .doesNotContain("conv2d", "batch_norm_");
            assertThat(overview.graph().values())
                    .contains(new ProgramGraph.Value(
                            "%53", ProgramGraph.Role.RESULT, "tensor", DType.FLOAT32, List.of(-1L, 4L), false, true));
            assertThat(inspector.parameters()).isNotEmpty().noneMatch(ParameterSummary::used);
            assertRefused(ErrorCode.BAD_SETTINGS, () -> inspector.graph(Stage.PRUNED), "'%53'");
        }
    }

    @Test
    void aCutThatLacksOperatorsCanStillBeSeenAndExported() throws IOException {
        Files.writeString(
                folder.resolve("m.json"),
                Files.readString(Samples.DIGITS.resolve("inference.json")).replace("1.softmax", "1.my_softmax"));
        Files.copy(Samples.DIGITS.resolve("inference.pdiparams"), folder.resolve("m.pdiparams"));
        try (Inspector whole = engine.inspect(folder, Settings.defaults());
                Inspector cut = engine.inspect(folder, Samples.outputs("logits", "%51"))) {
            assertThat(whole.overview().missingOperators()).containsExactly("my_softmax");
            assertThat(cut.overview().missingOperators()).isEmpty();
            assertThat(whole.graph(Stage.PRUNED).values()).isNotEmpty().noneMatch(ProgramGraph.Value::inferred);
            assertThat(whole.export(folder.resolve("out")).get(0)).content().contains("my_softmax");
            assertRefused(ErrorCode.UNSUPPORTED_OPERATOR, () -> whole.graph(Stage.OPTIMIZED), "my_softmax");
        }
    }

    @Test
    void prunedShapesAreInferredFromTheNewInputShape() {
        try (Inspector inspector = engine.inspect(
                Samples.folder(CHECKPOINT), SCORES.withShapes(Map.of("image", List.of(7L, 2L, 10L, -1L))))) {
            assertThat(resultOf(inspector.graph(Stage.SAVED), "conv2d").shape()).containsExactly(-1L, 3L, 4L, 3L);
            ProgramGraph pruned = inspector.graph(Stage.PRUNED);
            assertThat(resultOf(pruned, "conv2d").shape()).containsExactly(7L, 3L, 8L, -1L);
            assertThat(resultOf(pruned, "conv2d").inferred()).isTrue();
            assertThat(operator(pruned, "dropout").attributes()).containsEntry("is_test", true);
            assertThat(pruned.operators()).noneMatch(operator -> operator.type().endsWith("_grad"));
        }
    }

    @Test
    void coreOperatorsNameTheirOriginsInTheFile() {
        try (Model model = engine.load(Samples.folder(CHECKPOINT), SCORES)) {
            ProgramGraph saved = model.inspector().graph(Stage.SAVED);
            ProgramGraph graph = model.inspector().graph(Stage.OPTIMIZED);

            ProgramGraph.Operator conv = operator(graph, "transpose+conv+relu");
            assertThat(conv.origins())
                    .containsExactly(
                            operator(saved, "conv2d").origins().get(0),
                            operator(saved, "relu").origins().get(0));
            assertThat(conv.attributes()).containsEntry("groups", 1L);
            assertThat(graph.values().get(graph.outputs().get(0).value()).shape())
                    .containsExactly(-1L, 4L);
        }
    }

    @Test
    void eachPassSaysWhatItRemoved() {
        try (Inspector inspector = engine.inspect(Samples.folder(CHECKPOINT), SCORES)) {
            Map<String, List<String>> touched = new HashMap<>();
            for (PassEffect pass : inspector.passes()) {
                touched.put(
                        pass.name(),
                        Stream.concat(pass.removed().stream(), pass.changed().stream())
                                .map(SavedOperator::type)
                                .toList());
            }

            assertThat(touched.get("freezing"))
                    .contains("batch_norm_", "dropout")
                    .doesNotContain("conv2d");
            assertThat(touched.get("pruning")).contains("adam_", "conv2d_grad").doesNotContain("conv2d");
            assertThat(touched.get("folding")).contains("dropout", "full_int_array");
            assertThat(touched.get("folding affines")).contains("batch_norm_");
            assertThat(touched.get("fusing")).contains("relu");
        }
    }

    @ParameterizedTest
    @CsvSource({"pir-3.3, %53, inference.json", "legacy-2.6, linear_1.tmp_1, inference.pdmodel"})
    void anExportAnswersAsPaddleDid(String writer, String scores, String program) throws IOException {
        String sample = "surgery/checkpoint-head." + writer;
        JsonNode settings = JsonMapper.shared()
                .readTree(Samples.folder(sample).resolve("case.json"))
                .get("settings");
        Settings head = Samples.outputs("scores", scores)
                .withInputs(Map.of("features", settings.at("/inputs/features").asString()));
        try (Inspector inspector = engine.inspect(Samples.folder(sample), head)) {
            assertThat(inspector.export(folder))
                    .containsExactly(folder.resolve(program), folder.resolve("inference.pdiparams"));
            assertThat(inspector.parameters())
                    .filteredOn(ParameterSummary::used)
                    .extracting(ParameterSummary::shape)
                    .containsExactlyInAnyOrder(List.of(3L, 4L), List.of(4L));
        }
        try (Model model = engine.load(folder, Settings.defaults())) {
            assertThat(model.run(Map.of("features", Samples.recorded(sample, "inputs")))
                            .get(0)
                            .tensor()
                            .floats())
                    .containsExactly(Samples.recorded(sample, "outputs").floats(), within(1e-5f));
        }
    }

    @Test
    void anImpossibleShapeNamesItsOperatorAndIsNotExported() {
        Settings fiveChannels = SCORES.withShapes(Map.of("image", List.of(-1L, 5L, 6L, 5L)));
        assertRefused(
                ErrorCode.BAD_OPERAND,
                () -> engine.load(Samples.folder(CHECKPOINT), fiveChannels),
                "'conv2d' (number ",
                "5");
        try (Inspector inspector = engine.inspect(Samples.folder(CHECKPOINT), fiveChannels)) {
            assertRefused(ErrorCode.BAD_OPERAND, () -> inspector.export(folder), "'conv2d'");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"pow-of-int8, pow, operand 'x' is int8, float32", "gather-float-index, gather, index is float64, int64"
    })
    void aWrongElementTypeNamesOperatorOperandAndTypes(String sample, String operator, String found, String allowed) {
        assertRefused(
                ErrorCode.BAD_OPERAND,
                () -> engine.load(Samples.folder("surgery/" + sample + ".pir-3.3"), Settings.defaults()),
                "'" + operator + "'",
                found,
                allowed,
                "int32");
    }

    @Test
    void aProfileIsInTheFilesOperatorsAndLeavesTheAnswerAlone() throws IOException {
        try (Model model = engine.load(Samples.folder(CHECKPOINT), SCORES)) {
            List<Profile> profiles = new ArrayList<>();
            List<NamedTensor> outputs = model.run(
                    Map.of("image", Samples.recorded(CHECKPOINT, "inputs")),
                    RunOptions.defaults().withProfile(profiles::add));

            assertThat(outputs.get(0).tensor().floats())
                    .containsExactly(Samples.recorded(CHECKPOINT, "outputs").floats(), within(1e-5f));
            List<Profile.Entry> entries = profiles.get(0).entries();
            assertThat(entries)
                    .extracting(entry -> entry.operator().type())
                    .contains("conv2d", "mean", "matmul")
                    .doesNotContain("dropout");
            assertThat(entries)
                    .flatExtracting(Profile.Entry::fusedWith)
                    .extracting(SavedOperator::type)
                    .contains("relu");
            assertThat(entries)
                    .isSortedAccordingTo(
                            Comparator.comparing(Profile.Entry::time).reversed());
            assertThat(entries.stream().map(Profile.Entry::time).reduce(Duration.ZERO, Duration::plus))
                    .isLessThanOrEqualTo(profiles.get(0).total());
        }
    }

    private static ProgramGraph.Operator operator(ProgramGraph graph, String type) {
        assertThat(graph.operators()).extracting(ProgramGraph.Operator::type).contains(type);
        return graph.operators().stream()
                .filter(operator -> operator.type().equals(type))
                .findFirst()
                .orElseThrow();
    }

    private static ProgramGraph.Value resultOf(ProgramGraph graph, String type) {
        return graph.values()
                .get(operator(graph, type).outputs().values().iterator().next().get(0));
    }
}
