package dev.paddock.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.engine.NamedTensor;
import dev.paddock.engine.Settings;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.inference.InferenceService.Answer;
import dev.paddock.repository.StoredVersion;
import dev.paddock.scheduler.FakeModel;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import dev.paddock.tensor.TensorBytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.core.JsonGenerator;

class RequestDecoderTest {
    private static final long LIMIT = 1 << 20;

    /** The long numbers lie on or just beside a tie, where rounding twice would give the other neighbour. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            FP32 | [2,2]   | [[1,2],[3,4.5]]                      | 1 2 3 4.5
            FP32 | [1,2,2] | [[1,2,3,4]]                          | 1 2 3 4
            FP32 | []      | [7]                                  | 7
            FP32 | []      | 7                                    | 7
            FP32 | [2]     | [-0,-0.0]                            | -0.0 -0.0
            FP32 | [3]     | [NaN,Infinity,-Infinity]             | NaN Infinity -Infinity
            FP64 | [3]     | ["NaN","Infinity","-Infinity"]       | NaN Infinity -Infinity
            FP32 | [1]     | [1.00000005960464477539062500000001] | 0x1.000002p0
            FP32 | [1]     | [1.000000059604644775390625]         | 1
            FP32 | [1]     | [1152921573326323713]                | 0x1.000002p60
            FP32 | [2]     | [3.4028235e38,1E-60]                 | 0x1.fffffep127 0
            FP64 | [2]     | [0.1,4.9e-324]                       | 0.1 4.9e-324
            FP16 | [3]     | [1.00048828125,1.00048828126,65519.999999] | 1 0x1.004p0 65504
            FP16 | [1]     | [-1.00146484374999]                  | -0x1.004p0
            BF16 | [2]     | [1.00390625,1.00390625001]           | 1 0x1.02p0
            BOOL | [4]     | [true,false,1,0]                     | 1 0 1 0
            UINT8| [2]     | [0,255]                              | 0 255
            INT16| [3]     | [-32768,3.0,1e2]                     | -32768 3 100
            """)
    void readsElementsExactly(String datatype, String shape, String data, String expected) throws IOException {
        double[] values = Arrays.stream(expected.split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
        for (String request : inBothOrders(datatype, shape, data)) {
            assertThat(Arrays.equals(x(request).toDoubleArray(), values))
                    .as(Arrays.toString(x(request).toDoubleArray()))
                    .isTrue();
        }
    }

    @Test
    void keepsEveryDigitOfAnInt64() throws IOException {
        for (String request :
                inBothOrders("INT64", "[3]", "[9223372036854775807,-9223372036854775808,9007199254740993.0]")) {
            assertThat(x(request).longs()).containsExactly(Long.MAX_VALUE, Long.MIN_VALUE, 9007199254740993L);
        }
    }

    @Test
    void aBodyThatCanNeverFitTheHeapIsTooLarge() {
        InputStream exhausting = new InputStream() {
            @Override
            public int read() {
                throw new OutOfMemoryError();
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return read();
            }
        };
        RequestBody body = new RequestBody(exhausting, Runtime.getRuntime().maxMemory(), Long.MAX_VALUE, "the limit");
        assertRefused(() -> RequestDecoder.decode(body, null, List.of()), "too large for the server's");
    }

    @Test
    void readsEmptyTensors() throws IOException {
        assertThat(x(inBothOrders("FP32", "[0,3]", "[]").get(0)).shape()).containsExactly(0, 3);
        assertThat(x(inBothOrders("INT64", "[2,0]", "[[],[]]").get(1)).shape()).containsExactly(2, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            INT32 | [2]     | [1,1.5]               | 1.5 as element 1, which INT32
            INT32 | [1]     | [2147483648]          | 2147483648 as element 0
            INT64 | [1]     | [9223372036854775808] | 9223372036854775808 as element 0
            INT64 | [1]     | [1e999999999]         | as element 0
            INT64 | [1]     | [1e99999999999]       | as element 0
            INT64 | [1]     | [NaN]                 | NaN as element 0
            INT64 | [1]     | [true]                | true as element 0
            UINT8 | [1]     | [-1]                  | -1 as element 0
            INT8  | [1]     | [128]                 | 128 as element 0
            BOOL  | [1]     | [2]                   | 2 as element 0
            FP32  | [1]     | [1e39]                | 1e39 as element 0
            FP64  | [1]     | [1e999]               | 1e999 as element 0
            FP16  | [1]     | [65520]               | 65520 as element 0
            FP32  | [1]     | ["1,5"]               | "1,5" as element 0
            FP32  | [1]     | [""]                  | "" as element 0
            FP32  | [1]     | [null]                | null as element 0
            FP32  | [1]     | [{"a":1}]             | an object as element 0
            FP32  | [3]     | [1,2]                 | has 2 elements, but its shape [3] needs 3
            FP32  | [1]     | [1,2]                 | has 2 elements, but its shape [1] needs 1
            FP64  | [2000000000] | [1]              | has 1 elements
            FP32  | [65536,65536] | [1]             | more than
            FP32  | [2,2]   | [[1,2,3],[4]]         | do not follow its shape
            FP32  | [2,2]   | [[1,2],3,4]           | do not follow its shape
            FP32  | [2,3]   | [[1,2],[3,4],[5,6]]   | do not follow its shape
            FP32  | [-1]    | [1]                   | -1 at /inputs/0/shape/0
            FP32  | "1"     | [1]                   | "1" at /inputs/0/shape
            BYTES | [1]     | ["a"]                 | expects FP32 (float32) of shape [-1]
            """)
    void refusesATensorWithItsCause(String datatype, String shape, String data, String words) {
        for (String request : inBothOrders(datatype, shape, data)) {
            assertRefused(() -> decode(request), words);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                  | no body
            [1]                                                 | an array as its body
            {"instances": [1]}                                  | no 'inputs'
            {"inputs": [                                        | not valid JSON at line 1
            {"inputs": []} {}                                   | More follows
            {"inputs": [], "inputs": []}                        | "inputs"
            {"inputs": {"x": [1]}}                              | an object at /inputs
            {"inputs": [null]}                                  | null at /inputs/0
            {"inputs": [{"data": [1]}]}                         | no 'name'. The model's inputs are 'x', 'words'
            {"inputs": [{"name": "x", "shape": [], "data": 1}]} | no 'datatype'
            {"inputs": [{"name": "x", "datatype": "FP32", "data": 1}]}      | no 'shape'
            {"inputs": [{"name": "x", "datatype": "FP32", "shape": []}]}    | no 'data'
            {"inputs": [], "outputs": ["y"]}                    | "y" at /outputs/0
            {"inputs": [], "outputs": [{}]}                     | /outputs/0 has no 'name'
            {"inputs": [], "parameters": {"timeout": -1}}       | -1 at /parameters/timeout
            {"inputs": [], "outputs": [{"name": "y", "parameters": {"shared_memory_region": "r"}}]} | not supported
            """)
    void refusesAMalformedRequest(String request, String words) {
        assertRefused(() -> decode(request), words);
    }

    @Test
    void refusesAnInputGivenTwice() {
        String input = "{\"name\":\"x\",\"datatype\":\"FP32\",\"shape\":[],\"data\":[1]}";
        assertRefused(() -> decode("{\"inputs\":[" + input + "," + input + "]}"), "'x' is given twice");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [2]      | 8      | 7 | needs 8 bytes, but the body has only 7 left
            [2]      | 8      | 9 | goes on after the last tensor
            [2]      | 4      | 4 | of shape [2] takes 8 bytes
            [200000] | 800000 | 4 | the body has only 4 left
            """)
    void refusesBinaryDataOfTheWrongLength(String shape, long declared, int sent, String words) {
        byte[] head = binaryHead("FP32", shape, declared);
        byte[] body = Arrays.copyOf(head, head.length + sent);
        assertRefused(() -> decode(body, body.length, "" + head.length), words);
        assertRefused(() -> decode(body, -1, "" + head.length), words);
    }

    @Test
    void aHugeDeclaredShapeTakesNoMemory() {
        byte[] head = binaryHead("FP64", "[2000000000]", 16_000_000_000L);
        assertRefused(() -> decode(head, head.length, "" + head.length), "only 0 left");
        assertRefused(() -> decode(head, -1, "" + head.length), "larger than the limit");
    }

    @Test
    void refusesAJsonLengthThatDoesNotFit() {
        byte[] body = "{\"inputs\":[]}".getBytes(UTF_8);
        for (String length : List.of("14", "2000000000", "-1", "x")) {
            assertRefused(() -> decode(body, body.length, length), "does not fit the body");
        }
    }

    /** Any bits of any type, sent as binary, written as a JSON reply and read again in any key order, stay the same. */
    @Property(tries = 150, seed = "7")
    void aTensorSurvivesBothForms(@ForAll DType type, @ForAll @IntRange(max = 20_000) int size, @ForAll long seed)
            throws IOException {
        Assume.that(!type.isComplex());
        Random random = new Random(seed);
        byte[] head = binaryHead(Datatypes.nameOf(type), "[" + size + "]", (long) size * type.bytes());
        byte[] body = new byte[head.length + size * type.bytes()];
        random.nextBytes(body);
        System.arraycopy(head, 0, body, 0, head.length);
        Tensor sent = TensorBytes.read(new ByteArrayInputStream(body, head.length, body.length), type, size);

        ProtocolRequest request = decode(body, random.nextBoolean() ? body.length : -1, "" + head.length);
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        StoredVersion version =
                new StoredVersion(UUID.randomUUID(), "m", 1, Settings.defaults(), false, Instant.EPOCH, List.of());
        List<NamedTensor> outputs =
                List.of(new NamedTensor("x", request.inputs().get("x")));
        try (JsonGenerator json = Json.MAPPER.createGenerator(reply)) {
            ReplyEncoder.writeJson(ProtocolReply.of(new Answer<>(version, request, outputs)), json);
        }
        String text = reply.toString(UTF_8);
        List<String> fields = new ArrayList<>(List.of(
                text.substring(text.indexOf("\"name\""), text.length() - 3).split(",(?=\"\\w+\":)")));
        Collections.shuffle(fields, random);
        Tensor back = x("{\"inputs\":[{" + String.join(",", fields) + "}]}");

        assertThat(Arrays.deepEquals(new Object[] {back.array()}, new Object[] {sent.array()}))
                .isTrue();
    }

    private static List<String> inBothOrders(String datatype, String shape, String data) {
        String described = "\"name\":\"x\",\"datatype\":\"%s\",\"shape\":%s".formatted(datatype, shape);
        return List.of(
                "{\"inputs\":[{%s,\"data\":%s}]}".formatted(described, data),
                "{\"inputs\":[{\"data\":%s,%s}]}".formatted(data, described));
    }

    private static byte[] binaryHead(String datatype, String shape, long bytes) {
        return """
                {"inputs":[{"name":"x","datatype":"%s","shape":%s,"parameters":{"binary_data_size":%s}}]}""".formatted(datatype, shape, bytes).getBytes(UTF_8);
    }

    private static Tensor x(String request) throws IOException {
        return decode(request).inputs().get("x");
    }

    private static ProtocolRequest decode(String request) throws IOException {
        byte[] body = request.getBytes(UTF_8);
        return decode(body, body.length, null);
    }

    private static ProtocolRequest decode(byte[] body, long statedLength, @Nullable String jsonLength)
            throws IOException {
        RequestBody stream = new RequestBody(new ByteArrayInputStream(body), statedLength, LIMIT, "the limit");
        return RequestDecoder.decode(stream, jsonLength, new FakeModel().inputs());
    }

    private static void assertRefused(ThrowingCallable call, String words) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        PaddockException.class,
                        error -> assertThat(error.code().fault()).isEqualTo(ErrorCode.Fault.USER));
    }
}
