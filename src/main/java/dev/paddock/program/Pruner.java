package dev.paddock.program;

import static dev.paddock.program.Operation.VALUES;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drops whatever no output needs, at every depth. An assertion stays if it needs no more inputs or parameters. */
final class Pruner {
    private final Set<Object> live;

    private Pruner(Set<Object> live) {
        this.live = live;
    }

    static Program prune(Program program) {
        Set<Object> live = liveNodes(program);
        return program.with(
                program.inputs().stream()
                        .filter(input -> live.contains(input.variable()))
                        .toList(),
                program.parameters().stream()
                        .filter(parameter -> live.contains(parameter.variable()))
                        .toList(),
                new Pruner(live).keep(program.operations()),
                program.outputs());
    }

    private static Set<Object> liveNodes(Program program) {
        Dependencies dependencies = new Dependencies(program);
        List<Object> roots = new ArrayList<>();
        program.outputs().forEach(output -> roots.add(output.variable()));
        Set<Object> needed = dependencies.upstreamOf(roots);
        List<Operation> assertions = program.allOperations().stream()
                .filter(operation -> operation.name().equals("assert"))
                .toList();
        if (assertions.isEmpty()) {
            return needed;
        }
        Set<Object> cutOff = dependencies.downstreamOf(Stream.concat(
                        program.inputs().stream().map(Port::variable),
                        program.parameters().stream().map(Parameter::variable))
                .filter(source -> !needed.contains(source))
                .toList());
        assertions.stream().filter(assertion -> !cutOff.contains(assertion)).forEach(roots::add);
        return dependencies.upstreamOf(roots);
    }

    private List<Operation> keep(List<Operation> operations) {
        return operations.stream()
                .filter(live::contains)
                .map(operation -> operation.blocks().isEmpty() ? operation : narrow(operation))
                .toList();
    }

    private Operation narrow(Operation operation) {
        if (operation.name().equals(Operation.RECURRENT)) {
            Block step = operation.blocks().get(0);
            List<Block> kept = List.of(new Block(step.arguments(), keep(step.operations()), step.results()));
            return new Operation(
                    operation.name(),
                    operation.operands(),
                    operation.results(),
                    operation.attributes(),
                    kept,
                    operation.origin());
        }
        boolean loop = operation.isLoop();
        List<Variable> deciding = loop ? operation.blocks().get(0).arguments() : operation.result(VALUES);
        int[] kept = IntStream.range(0, deciding.size())
                .filter(i -> live.contains(deciding.get(i)))
                .toArray();
        Map<String, List<Variable>> operands = new LinkedHashMap<>(operation.operands());
        List<Block> blocks = new ArrayList<>();
        for (Block block : operation.blocks()) {
            List<Variable> results = block.results();
            if (loop) {
                operands.put(VALUES, pick(operation.operand(VALUES), kept));
                List<Variable> next = new ArrayList<>(results.subList(0, 1));
                next.addAll(pick(results.subList(1, results.size()), kept));
                blocks.add(new Block(pick(block.arguments(), kept), keep(block.operations()), next));
            } else {
                blocks.add(new Block(List.of(), keep(block.operations()), pick(results, kept)));
            }
        }
        Map<String, List<Variable>> results = Map.of(VALUES, pick(operation.result(VALUES), kept));
        return new Operation(operation.name(), operands, results, operation.attributes(), blocks, operation.origin());
    }

    private static List<Variable> pick(List<Variable> variables, int[] positions) {
        return IntStream.of(positions).mapToObj(variables::get).toList();
    }
}
