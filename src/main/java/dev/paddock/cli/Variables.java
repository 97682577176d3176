package dev.paddock.cli;

import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Tells the environment variables that are settings from those that only share their prefix, and from mistakes. */
final class Variables {
    private static final String SOURCE = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

    /** Those of the launcher, the client commands, the GPU back end and the project's checks. */
    private static final Pattern READ_ELSEWHERE =
            Pattern.compile("PADDOCK_(HOME|JAVA_OPTS|URL|API_KEY|CUDA_(PATH|CACHE|MEMORY)|\\w+_PYTHON)");

    /** Kubernetes sets these for each Service whose name begins with "paddock". */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "PADDOCK(_\\w+)?_(SERVICE_(HOST|PORT(_\\w+)?)=.*|PORT=(tcp|udp|sctp)://.*|PORT_\\d+_(TCP|UDP|SCTP)(_\\w+)?=.*)");

    private Variables() {}

    /** Refuses a variable that is no setting. Hides Kubernetes' own, since one of them can be PADDOCK_GRPC_PORT. */
    static void screen(ConfigurableEnvironment environment) {
        if (!(environment.getPropertySources().get(SOURCE) instanceof MapPropertySource source)) {
            return;
        }
        Map<String, Object> variables = new TreeMap<>(source.getSource());
        if (variables
                .entrySet()
                .removeIf(entry -> SERVICE_LINK
                        .matcher(entry.getKey() + "=" + entry.getValue())
                        .matches())) {
            environment.getPropertySources().replace(SOURCE, new SystemEnvironmentPropertySource(SOURCE, variables));
        }
        Map<String, Class<?>> settings = settings();
        List<String> unknown = variables.keySet().stream()
                .filter(name -> name.startsWith("PADDOCK_")
                        && !READ_ELSEWHERE.matcher(name).matches())
                .filter(name ->
                        settings.entrySet().stream().noneMatch(known -> sets(name, known.getKey(), known.getValue())))
                .toList();
        if (!unknown.isEmpty()) {
            throw new PaddockException(
                    ErrorCode.BAD_SETTINGS,
                    "No setting goes by the environment variable %s.".formatted(String.join(" or ", unknown)),
                    "Unset it, or spell it after a setting in config/application.yml:"
                            + " paddock.limits.upload-size is PADDOCK_LIMITS_UPLOADSIZE.");
        }
    }

    /** The name and type of every {@code paddock.*} setting. */
    static Map<String, Class<?>> settings() {
        Map<String, Class<?>> settings = new LinkedHashMap<>();
        collect("paddock", ServerSettings.class, settings);
        return settings;
    }

    private static void collect(String name, Class<?> type, Map<String, Class<?>> settings) {
        if (!type.isRecord()) {
            settings.put(name, type);
            return;
        }
        for (RecordComponent part : type.getRecordComponents()) {
            String dashed = part.getName().replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
            collect(name + "." + dashed, part.getType(), settings);
        }
    }

    /** Spring takes a name with all its dashes dropped, or with all of them as underscores. */
    private static boolean sets(String variable, String setting, Class<?> type) {
        String name = setting.toUpperCase(Locale.ROOT).replace('.', '_');
        String member = Map.class.isAssignableFrom(type)
                ? "_.+"
                : Collection.class.isAssignableFrom(type) ? "(_\\d+(_.*)?)?" : "";
        return variable.matches("(%s|%s)%s".formatted(name.replace("-", ""), name.replace('-', '_'), member));
    }
}
