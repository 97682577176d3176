package dev.paddock.ops;

import java.util.List;

/** Operators that only pass values along. */
final class BuiltinLowerings {
    private BuiltinLowerings() {}

    static void register(Lowerings table) {
        table.addMany("builtin.combine", BuiltinLowerings::combine);
        table.addMany("builtin.split list ->", BuiltinLowerings::split);
        table.addMany(
                "builtin.slice list",
                op -> op.resultOperands("out", List.of(op.operands("list").get(op.integer("index", 0)))));
        table.addMany("assign x", op -> op.resultOperands("out", op.operands("x")))
                .legacy();
        table.addAnyType("assign_out_ x output", op -> pass(op, "x"));
        table.addAnyType("share_data x", op -> pass(op, "x")).legacy("share_data x=X|Input");
        table.addAnyType("memcpy x", op -> pass(op, "x")).legacy();
        table.addAnyType("memcpy_d2h x", op -> pass(op, "x")).legacy();
        table.addAnyType("memcpy_h2d x", op -> pass(op, "x")).legacy();
        table.addAnyType("depend x dep", op -> pass(op, "x")).legacy();
        // A server's log is no place for its users' data, so nothing is printed.
        table.addAnyType("print in", op -> pass(op, "in")).legacy();
    }

    private static void pass(OpContext op, String name) {
        op.dropLod();
        op.resultOperands("out", op.operands(name));
    }

    private static void combine(OpContext op) {
        op.dropLod();
        op.resultOperands(
                "out",
                op.allOperands().keySet().stream()
                        .flatMap(slot -> op.operands(slot).stream())
                        .toList());
    }

    private static void split(OpContext op) {
        op.dropLod();
        List<Operand> list = op.operands("list");
        op.operation()
                .results()
                .keySet()
                .forEach(slot -> op.resultOperands(slot, List.of(list.get(Integer.parseInt(slot)))));
    }
}
