package dev.paddock.api.access;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each route and each gRPC method asks of its caller. Whatever is not listed needs an admin. */
public final class Routes {
    private static final Rule PUBLIC = new Rule(Role.NONE, false);
    private static final Rule INFER = new Rule(Role.INFER, false);
    private static final Rule INSPECT = new Rule(Role.MANAGE, false);
    private static final Rule CHANGE = new Rule(Role.MANAGE, true);
    private static final Rule ADMIN_READ = new Rule(Role.ADMIN, false);
    private static final Rule ADMIN_CHANGE = new Rule(Role.ADMIN, true);

    /** A star is one segment, brackets are optional, and braces are a choice. The busiest routes come first. */
    private static final List<Row> REST = List.of(
            row(INFER, "POST", "/v2/models/*[/versions/*]/infer"),
            row(INFER, "POST", "/v1/models/*:{predict,explain}"),
            row(INFER, "POST", "/api/models/*[/versions/*]/{predict,explain}"),
            row(INFER, "POST", "/api/pipelines/*/predict"),
            row(INFER, "POST", "/{ocr,object-detection,image-classification,semantic-segmentation}"),
            row(INFER, "POST", "/v2/repository/index"),
            row(PUBLIC, "GET", "/{v2/health/live,v2/health/ready,health,api/access}"),
            row(PUBLIC, "GET", "/[{docs[/*],openapi.json}]"),
            row(PUBLIC, "GET", "/{upload,monitor,access,{assets,models,pipelines}[/**]}"),
            row(INFER, "GET", "/v2[/]"),
            row(INFER, "GET", "/v2/models/*[/versions/*][/{ready,config,stats}]"),
            row(INFER, "GET", "/v1/models[/*]"),
            row(INFER, "GET", "/api/models[/*[/versions/*]]"),
            row(INFER, "GET", "/api/{pipelines[/*],devices,monitor}"),
            row(INFER, "GET", "/actuator/prometheus"),
            row(INSPECT, "GET", "/api/models/*/versions/*/{graph,passes,parameters,parameter.npy,export}"),
            row(INSPECT, "POST", "/api/models/*/versions/*/{profile,compare}"),
            row(INSPECT, "POST", "/api/inspect"),
            row(CHANGE, "POST", "/api/models/*/{versions,rollback,versions/*/{derive,promote}}"),
            row(CHANGE, "POST", "/v2/repository/models/*/{load,unload}"),
            row(CHANGE, "{PUT,DELETE}", "/api/models/*/{pin,canary,shadow,aliases/*}"),
            row(CHANGE, "{PUT,DELETE}", "/api/pipelines/*"),
            row(CHANGE, "DELETE", "/api/models/*[/versions/*]"));

    private Routes() {}

    /** The path is decoded, or null if it could be read in more ways than one. */
    public static Rule ofRest(String method, @Nullable String path) {
        String verb = method.equals("HEAD") ? "GET" : method;
        if (path != null) {
            String request = verb + " " + path;
            for (Row row : REST) {
                if (row.pattern().matcher(request).matches()) {
                    return row.rule();
                }
            }
        }
        return verb.equals("GET") || verb.equals("OPTIONS") ? ADMIN_READ : ADMIN_CHANGE;
    }

    public static Rule ofGrpc(String fullMethodName) {
        int slash = fullMethodName.indexOf('/');
        return switch (fullMethodName.substring(0, Math.max(slash, 0))) {
            case "inference.GRPCInferenceService" -> ofProtocol(fullMethodName.substring(slash + 1));
            case "grpc.health.v1.Health" -> PUBLIC;
            case "grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection" -> INFER;
            default -> ADMIN_CHANGE;
        };
    }

    private static Rule ofProtocol(String method) {
        return switch (method) {
            case "ServerLive", "ServerReady" -> PUBLIC;
            case "ModelInfer",
                    "ModelStreamInfer",
                    "ServerMetadata",
                    "ModelReady",
                    "ModelMetadata",
                    "ModelConfig",
                    "ModelStatistics",
                    "RepositoryIndex" -> INFER;
            case "RepositoryModelLoad", "RepositoryModelUnload" -> CHANGE;
            default -> ADMIN_CHANGE;
        };
    }

    private static Row row(Rule rule, String method, String path) {
        String regex = Pattern.compile("\\*\\*|[*.,\\[\\]{}]")
                .matcher(method + " " + path)
                .replaceAll(sign -> switch (sign.group()) {
                    case "**" -> ".*";
                    case "*" -> "[^/]+";
                    case "." -> "[.]";
                    case "," -> "|";
                    case "]" -> ")?";
                    case "}" -> ")";
                    default -> "(?:";
                });
        return new Row(Pattern.compile(regex), rule);
    }

    /** A request that {@code changes} something goes to the audit log. */
    public record Rule(Role role, boolean changes) {
        public boolean needsKey() {
            return role != Role.NONE;
        }
    }

    private record Row(Pattern pattern, Rule rule) {}
}
