package dev.paddock.engine;

import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An operator's attributes as plain data. */
final class Attributes {
    /** A list may hold a whole tensor. */
    private static final int LONGEST_LIST = 100;

    private Attributes() {}

    static Map<String, Object> of(Map<String, ?> attributes) {
        Map<String, Object> plain = new LinkedHashMap<>();
        attributes.forEach((name, value) -> plain.put(name, plain(value)));
        return Collections.unmodifiableMap(plain);
    }

    /** A core operator's attributes are the components of its record. */
    static Map<String, Object> ofRecord(Object record) {
        Map<String, Object> components = new LinkedHashMap<>();
        for (RecordComponent component :
                record instanceof Record ? record.getClass().getRecordComponents() : new RecordComponent[0]) {
            try {
                var accessor = component.getAccessor();
                accessor.setAccessible(true);
                Optional.ofNullable(accessor.invoke(record))
                        .ifPresent(value -> components.put(component.getName(), value));
            } catch (ReflectiveOperationException impossible) {
                throw new LinkageError("Cannot read " + component, impossible);
            }
        }
        return of(components);
    }

    private static Object plain(Object value) {
        if (value instanceof List<?> list) {
            Stream<Object> more = list.size() > LONGEST_LIST
                    ? Stream.of("and %s more".formatted(list.size() - LONGEST_LIST))
                    : Stream.empty();
            return Stream.concat(list.stream().limit(LONGEST_LIST).map(Attributes::plain), more)
                    .toList();
        }
        if (value instanceof Number number) {
            if (number instanceof Double || number instanceof Float) {
                return number.doubleValue();
            }
            return number.longValue();
        }
        if (value instanceof Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        }
        if (value instanceof Record) {
            return ofRecord(value);
        }
        return value instanceof Boolean ? value : value.toString();
    }
}
