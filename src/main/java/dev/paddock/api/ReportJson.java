package dev.paddock.api;

import dev.paddock.engine.Comparison;
import dev.paddock.engine.ParameterSummary;
import dev.paddock.engine.PassEffect;
import dev.paddock.engine.Profile;
import dev.paddock.engine.TensorSpec;
import dev.paddock.inference.Trials;
import dev.paddock.repository.StoredVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Passes, parameters, profiles and comparisons as the routes describe them. */
final class ReportJson {
    private ReportJson() {}

    static ObjectNode passes(List<PassEffect> passes) {
        ObjectNode node = Json.object();
        node.putArray("passes").addAll(Json.each(passes, ReportJson::pass));
        return node;
    }

    static ObjectNode parameters(List<ParameterSummary> parameters) {
        ObjectNode node = Json.object();
        node.putArray("parameters").addAll(Json.each(parameters, ReportJson::parameter));
        return node;
    }

    static ObjectNode profile(Profile profile) {
        ObjectNode node = Json.object().put("total_ns", profile.total().toNanos());
        node.putArray("operators").addAll(Json.each(profile.entries(), ReportJson::entry));
        return node;
    }

    static ObjectNode comparison(Trials.Compared compared) {
        ObjectNode node = Json.object().put("close", compared.comparison().isClose());
        node.set("candidate", version(compared.candidate())).set("reference", version(compared.reference()));
        node.putArray("outputs").addAll(Json.each(compared.comparison().outputs(), ReportJson::output));
        return node;
    }

    private static ObjectNode pass(PassEffect pass) {
        ObjectNode node = Json.object().put("name", pass.name()).put("operators_left", pass.operatorsLeft());
        node.putArray("removed").addAll(Json.each(pass.removed(), GraphJson::origin));
        node.putArray("changed").addAll(Json.each(pass.changed(), GraphJson::origin));
        return node;
    }

    private static ObjectNode parameter(ParameterSummary parameter) {
        return Descriptions.tensor(new TensorSpec(parameter.name(), parameter.dtype(), parameter.shape(), 0))
                .put("used", parameter.used())
                .put("min", known(parameter.min()))
                .put("max", known(parameter.max()))
                .put("mean", known(parameter.mean()))
                .put("non_finite", parameter.nonFinite())
                .set("histogram", Json.tree(parameter.histogram()));
    }

    private static @Nullable Double known(double number) {
        return Double.isNaN(number) ? null : number;
    }

    private static ObjectNode entry(Profile.Entry entry) {
        ObjectNode node = GraphJson.origin(entry.operator())
                .put("time_ns", entry.time().toNanos())
                .put("steps", entry.steps());
        node.putArray("fused_with").addAll(Json.each(entry.fusedWith(), GraphJson::origin));
        return node;
    }

    private static ObjectNode version(StoredVersion version) {
        return Json.object().put("model", version.model()).put("version", version.number());
    }

    private static ObjectNode output(Comparison.Output output) {
        ObjectNode node = Json.object().put("name", output.name()).put("verdict", Json.word(output.verdict()));
        node.set("candidate", side(output.candidate())).set("reference", side(output.reference()));
        Comparison.Difference difference = output.difference();
        if (difference != null) {
            node.put("mismatches", difference.mismatches())
                    .put("first_mismatch", difference.mismatches() == 0 ? null : difference.firstMismatch())
                    .put("max_absolute", difference.maxAbsolute())
                    .put("max_relative", difference.maxRelative());
        }
        return node;
    }

    private static JsonNode side(@Nullable TensorSpec spec) {
        return spec == null ? Json.MAPPER.nullNode() : Descriptions.tensor(spec).without("name");
    }
}
