package dev.paddock.format;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** Writes PIR JSON for tests. Values are float32 of shape [1] unless a type is given. */
final class Pir {
    static final String SCALAR = dense("f32", 1);

    private Pir() {}

    static String program(String... ops) {
        return """
                {"base_code":{"magic":"pir","trainable":true,"version":1},"program":{"regions":[%s]}}""".formatted(block(List.of(), ops));
    }

    static String block(List<Integer> arguments, String... ops) {
        String args = arguments.stream()
                .map(number -> "{\"#\":%s,\"TT\":%s}".formatted(number, SCALAR))
                .collect(joining(","));
        return "{\"#\":\"region\",\"blocks\":[{\"#\":\"block\",\"args\":[%s],\"ops\":[%s]}]}"
                .formatted(args, String.join(",", ops));
    }

    static String dense(String element, int... dims) {
        return "{\"#\":\"0.t_dtensor\",\"D\":[{\"#\":\"0.t_%s\"},[%s],\"NCHW\",[],0]}"
                .formatted(element, IntStream.of(dims).mapToObj(String::valueOf).collect(joining(",")));
    }

    static String parameter(int number, String name, String type) {
        return "{\"#\":\"p\",\"A\":[0,1,1,\"%s\"],\"O\":{\"%%\":%s,\"TT\":%s},\"OA\":[1,0,1]}"
                .formatted(name, number, type);
    }

    static String data(int number, String name) {
        return op("1.data", List.of(number), List.of(), attribute("name", "a_str", '"' + name + '"'));
    }

    static String fetch(int operand, String name, int column) {
        return op(
                "1.fetch",
                List.of(),
                List.of(operand),
                attribute("name", "a_str", '"' + name + '"') + "," + attribute("col", "a_i32", column));
    }

    static String full(int number, double value) {
        return op("1.full", List.of(number), List.of(), attribute("value", "a_f64", value));
    }

    static String op(int result, String name, Integer... operands) {
        return op("1." + name, List.of(result), List.of(operands), "");
    }

    static String give(Integer... operands) {
        return op("2.yield", List.of(), List.of(operands), "");
    }

    static String op(String name, List<Integer> results, List<Integer> operands, String attributes, String... blocks) {
        return "{\"#\":\"%s\",\"A\":[%s],\"I\":[%s],\"O\":[%s],\"regions\":[%s]}"
                .formatted(
                        name,
                        attributes,
                        operands.stream().map("{\"%%\":%s}"::formatted).collect(joining(",")),
                        results.stream()
                                .map(number -> "{\"%%\":%s,\"TT\":%s}".formatted(number, SCALAR))
                                .collect(joining(",")),
                        String.join(",", blocks));
    }

    static String attribute(String name, String tag, Object payload) {
        return "{\"N\":\"%s\",\"AT\":{\"#\":\"0.%s\",\"D\":%s}}".formatted(name, tag, payload);
    }
}
