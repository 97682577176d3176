package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.NamedTensor;
import dev.paddock.error.PaddockException;
import dev.paddock.scheduler.FakeModel;
import java.io.ByteArrayInputStream;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonGenerator;

/** KServe v1's rows, read for a model with a float input {@code x} and an int64 sequence {@code words}. */
class InstancesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"instances":[{"x":1,"words":[9007199254740993]},{"words":[2],"x":"NaN"}]} | 2 | [{"x":1.0,"words":[9007199254740993]},{"x":"NaN","words":[2]}]
            {"inputs":[{"x":[[1,2],[3,4]]}],"signature_name":"any"}                    | 1 | [[[1.0,2.0],[3.0,4.0]]]
            {"inputs":{"words":[[1],[2]],"words.lod":[0,1,2],"x":0.5}}                 | 2 | {"words":[[1],[2]],"words.lod":[0,1,2],"x":0.5}
            {"instances":[{"x":[[],[]]}]}                                              | 1 | [[[],[]]]
            """)
    void whatIsReadIsWrittenBack(String request, int rows, String predictions) {
        List<NamedTensor> tensors = new ArrayList<>();
        decode(request).inputs().forEach((name, tensor) -> tensors.add(new NamedTensor(name, tensor)));

        StringWriter text = new StringWriter();
        try (JsonGenerator json = Json.MAPPER.createGenerator(text)) {
            NestedJson.writeOutputs(tensors, rows, json);
        }
        assertThat(text).hasToString(predictions);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"instances":[{"x":[1,2,3]},{"x":[4]}]}      | unequal lengths
            {"instances":[{"x":[[1],[2]]},{"x":[3,4]}]}  | unequal lengths
            {"instances":[{"x":[[]]},{"x":[1]}]}         | unequal lengths
            {"instances":[{"x":[[],[]]},{"x":[[]]}]}     | unequal lengths
            {"instances":[{"x":1,"words":[1]},{"x":2}]}  | 'words' is in 1 of the 2 rows
            {"instances":[{"words":[1.5]}]}              | 1.5 as element 0
            {"instances":[{"x":{"b64":"AA=="}}]}         | an object as element 0
            {"instances":[[1]]}                          | does not name its tensors
            {"instances":[]}                             | no rows
            {"instances":{"x":[1]}}                      | Give an array
            {"instances":[{"x":1}],"inputs":[]}          | both
            {"instance":[1]}                             | neither
            {"instances":[{"x":[1                        | not valid JSON
            """)
    void refusesWhatIsNotRows(String request, String words) {
        assertThatThrownBy(() -> decode(request))
                .isInstanceOf(PaddockException.class)
                .hasMessageContaining(words);
    }

    private static ProtocolRequest decode(String request) {
        RequestBody body = new RequestBody(new ByteArrayInputStream(request.getBytes(UTF_8)), -1, 1 << 20, "the limit");
        return InstancesDecoder.decode(body, new FakeModel().inputs());
    }
}
