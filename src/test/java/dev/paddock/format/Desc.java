package dev.paddock.format;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Writes ProgramDesc files for tests, with the field numbers of Paddle's schema spelt out. */
final class Desc {
    private Desc() {}

    static byte[] program(Message... blocks) {
        List<Message> numbered = new ArrayList<>();
        for (Message block : blocks) {
            numbered.add(block.with(1, numbered.size()).with(2, numbered.isEmpty() ? -1 : 0));
        }
        return Message.EMPTY
                .withMessages(1, numbered)
                .with(4, Message.EMPTY.with(1, 2004002))
                .toBytes()
                .toByteArray();
    }

    static Message block(List<Message> variables, List<Message> ops) {
        return Message.EMPTY.withMessages(3, variables).withMessages(4, ops);
    }

    static List<Message> scalars(String... names) {
        return List.of(names).stream().map(name -> variable(name, 0, 1)).toList();
    }

    static Message variable(String name, int lodLevels, long... dims) {
        Message tensor = Message.EMPTY
                .with(1, 5)
                .withIntegers(2, LongStream.of(dims).boxed().toList());
        Message type =
                Message.EMPTY.with(1, 7).with(3, Message.EMPTY.with(1, tensor).with(2, lodLevels));
        return Message.EMPTY.with(1, name).with(2, type);
    }

    static Message parameter(String name, long... dims) {
        return variable(name, 0, dims).with(3, 1);
    }

    static Message feed(String name, int column) {
        return op("feed", "X=feed", "Out=" + name, integer("col", column));
    }

    static Message fetch(String name, int column) {
        return op("fetch", "X=" + name, "Out=fetch", integer("col", column));
    }

    static Message constant(String name, long value) {
        return op("fill_constant", "", "Out=" + name, integer("value", value));
    }

    static Message binary(String type, String out, String x, String y) {
        return op(type, "X=" + x + " Y=" + y, "Out=" + out);
    }

    /** Slots are written as {@code X=a,b Y=c}. */
    static Message op(String type, String inputs, String outputs, Message... attributes) {
        return Message.EMPTY
                .withMessages(1, slots(inputs))
                .withMessages(2, slots(outputs))
                .with(3, type)
                .withMessages(4, List.of(attributes));
    }

    static Message integer(String name, long value) {
        return Message.EMPTY.with(1, name).with(2, 0).with(3, value);
    }

    static Message subBlock(int number) {
        return Message.EMPTY.with(1, "sub_block").with(2, 8).with(12, number);
    }

    private static List<Message> slots(String text) {
        List<Message> slots = new ArrayList<>();
        for (String slot : text.isEmpty() ? new String[0] : text.split(" ", -1)) {
            String[] parts = slot.split("=", -1);
            slots.add(Message.EMPTY.with(1, parts[0]).withTexts(2, List.of(parts[1].split(",", -1))));
        }
        return slots;
    }
}
