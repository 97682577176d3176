package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.format.Fuzz;
import dev.paddock.scheduler.FakeModel;
import dev.paddock.scheduler.MemoryBudget;
import dev.paddock.scheduler.Reservation;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** Jazzer's target among the decoders of requests. {@code .ci/checks/fuzz} runs it. */
public final class TensorJsonFuzz {
    private static final List<TensorSpec> EXPECTED = new FakeModel().inputs();
    private static final MemoryBudget BUDGET = new MemoryBudget(() -> 16 << 20);

    private static final List<String> SEEDS = List.of(
            "{'id':'a','inputs':[{'name':'x','datatype':'FP32','shape':[2,2],'data':[[1,-2.5e3],[NaN,'Infinity']]}]}",
            "{'inputs':[{'data':[1.00048828125,0],'name':'x','shape':[2],'datatype':'FP16'}],'outputs':[{'name':'x','parameters':{'classification':2,'binary_data':true}}]}",
            "{'parameters':{'timeout':1000,'priority':1},'inputs':[{'name':'words','datatype':'INT64','shape':[2,1],'data':[3.0,1e2]},{'name':'b','datatype':'BOOL','shape':[],'data':true}]}",
            "{'inputs':[{'name':'x','datatype':'UINT8','shape':[4],'parameters':{'binary_data_size':4}}]}\nabcd",
            "{'instances':[{'x':1.5,'words':[1]},{'x':2,'words':[2]}]}",
            "{'inputs':{'x':[1,2],'words':[[1],[2]]}}");

    private TensorJsonFuzz() {}

    /** Writes the first inputs into a folder. */
    public static void main(String[] arguments) throws IOException {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        for (int i = 0; i < SEEDS.size(); i++) {
            Files.writeString(folder.resolve("seed" + i), SEEDS.get(i).replace('\'', '"'));
        }
    }

    /** What follows the first line is taken for binary tensors. */
    public static void fuzzerTestOneInput(byte[] input) {
        int line = IntStream.range(0, input.length)
                .filter(at -> input[at] == '\n')
                .findFirst()
                .orElse(-1);
        decode(input, body -> RequestDecoder.decode(body, line < 0 ? null : String.valueOf(line + 1), EXPECTED));
        decode(input, body -> InstancesDecoder.decode(body, EXPECTED));
        decode(input, body -> InstancesDecoder.decode(body, EXPECTED.subList(0, 1)));
    }

    private interface Decoder {
        ProtocolRequest decode(RequestBody body) throws IOException;
    }

    private static void decode(byte[] input, Decoder decoder) {
        Fuzz.expectOnlyRefusals(() -> {
            try (Reservation memory = BUDGET.reserve()) {
                decoder.decode(new RequestBody(new ByteArrayInputStream(input), input.length, 1 << 20, "the limit")
                        .chargedTo(memory));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
