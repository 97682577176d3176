package dev.paddock.api;

import dev.paddock.engine.Overview;
import dev.paddock.engine.ProgramGraph;
import dev.paddock.engine.SavedOperator;
import dev.paddock.tensor.DType;
import java.util.List;
import tools.jackson.databind.node.ObjectNode;

/** Programs as the routes describe them. */
final class GraphJson {
    private GraphJson() {}

    static ObjectNode overview(Overview overview) {
        ObjectNode node = Json.object().put("format", overview.format());
        ProgramGraph graph = overview.graph();
        node.putArray("feeds").addAll(Json.each(overview.feeds(), port -> end(port, graph)));
        node.putArray("fetches").addAll(Json.each(graph.outputs(), port -> end(port, graph)));
        node.set("likely_outputs", Json.tree(overview.likelyOutputs()));
        node.set("missing_operators", Json.tree(overview.missingOperators()));
        return node.set("graph", graph(graph));
    }

    static ObjectNode graph(ProgramGraph graph) {
        ObjectNode node = Json.object();
        node.putArray("values").addAll(Json.each(graph.values(), GraphJson::value));
        node.putArray("inputs").addAll(Json.each(graph.inputs(), GraphJson::port));
        node.putArray("operators").addAll(Json.each(graph.operators(), GraphJson::operator));
        node.putArray("outputs").addAll(Json.each(graph.outputs(), GraphJson::port));
        return node;
    }

    static ObjectNode origin(SavedOperator operator) {
        return Json.object()
                .put("type", operator.type())
                .put("block", operator.block())
                .put("index", operator.index())
                .put("layer", operator.layer());
    }

    private static ObjectNode end(ProgramGraph.Port port, ProgramGraph graph) {
        return port(port).setAll(type(graph.values().get(port.value())));
    }

    private static ObjectNode port(ProgramGraph.Port port) {
        return Json.object().put("name", port.name()).put("value", port.value());
    }

    private static ObjectNode value(ProgramGraph.Value value) {
        return Json.object()
                .put("name", value.name())
                .put("role", Json.word(value.role()))
                .setAll(type(value))
                .put("inferred", value.inferred())
                .put("selectable", value.selectable());
    }

    private static ObjectNode type(ProgramGraph.Value value) {
        DType dtype = value.dtype();
        List<Long> shape = value.shape();
        return Json.object()
                .put("kind", value.kind())
                .put("datatype", dtype == null ? null : Datatypes.nameOf(dtype))
                .set("shape", shape == null ? Json.MAPPER.nullNode() : Json.tree(shape));
    }

    private static ObjectNode operator(ProgramGraph.Operator operator) {
        ObjectNode node = Json.object().put("type", operator.type());
        node.set("inputs", Json.tree(operator.inputs()));
        node.set("outputs", Json.tree(operator.outputs()));
        node.set("attributes", Json.tree(operator.attributes()));
        node.putArray("blocks").addAll(Json.each(operator.blocks(), GraphJson::block));
        node.putArray("origins").addAll(Json.each(operator.origins(), GraphJson::origin));
        return node;
    }

    private static ObjectNode block(ProgramGraph.Block block) {
        ObjectNode node = Json.object().set("arguments", Json.tree(block.arguments()));
        node.putArray("operators").addAll(Json.each(block.operators(), GraphJson::operator));
        return node.set("results", Json.tree(block.results()));
    }
}
