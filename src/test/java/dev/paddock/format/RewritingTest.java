package dev.paddock.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.program.Program;
import dev.paddock.program.Surgery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random programs that rewrite four variables from branches and loops, against doing the same to an array. */
class RewritingTest {
    private static final int VARIABLES = 4;

    @Property(seed = "1", tries = 150)
    void readingPruningAndExportKeepTheAnswer(@ForAll long seed) {
        Generator generator = new Generator(new Random(seed));
        List<Message> ops = new ArrayList<>();
        for (int i = 0; i < VARIABLES; i++) {
            ops.add(Desc.feed("v" + i, i));
        }
        double[] expected = {1, 20, -300, 4000};
        generator.statements(ops, 0).accept(expected);
        generator.blocks.set(0, Desc.block(Desc.scalars("v0", "v1", "v2", "v3"), ops));
        int chosen = generator.random.nextInt(VARIABLES);
        Map<String, Double> inputs = Map.of("v0", 1.0, "v1", 20.0, "v2", -300.0, "v3", 4000.0);
        try (Uploads uploads = new Uploads()) {
            SavedModel model = uploads.open(Desc.program(generator.blocks.toArray(Message[]::new)));
            Program prepared = Surgery.prepare(model.program(), Map.of(), Map.of("y", "v" + chosen), Map.of());
            assertThat(Arithmetic.run(prepared, inputs)).containsExactly(expected[chosen]);
            assertThat(Arithmetic.run(uploads.exported(model, prepared), inputs))
                    .containsExactly(expected[chosen]);
        }
    }

    private static final class Generator {
        final Random random;
        final List<Message> blocks = new ArrayList<>(List.of(Message.EMPTY));

        Generator(Random random) {
            this.random = random;
        }

        /** Adds operators, and returns what they do. */
        Consumer<double[]> statements(List<Message> ops, int depth) {
            Consumer<double[]> effect = values -> {};
            for (int count = 1 + random.nextInt(4); count > 0; count--) {
                effect = effect.andThen(statement(ops, depth));
            }
            return effect;
        }

        private Consumer<double[]> statement(List<Message> ops, int depth) {
            int a = random.nextInt(VARIABLES);
            int b = random.nextInt(VARIABLES);
            int c = random.nextInt(VARIABLES);
            int kind = random.nextInt(depth < 3 ? 4 : 2);
            if (kind < 2) {
                ops.add(Desc.binary(kind == 0 ? "elementwise_add" : "elementwise_sub", "v" + a, "v" + b, "v" + c));
                return values -> values[a] = kind == 0 ? values[b] + values[c] : values[b] - values[c];
            }
            int number = blocks.size();
            blocks.add(Message.EMPTY);
            List<Message> body = new ArrayList<>();
            Consumer<double[]> inner = statements(body, depth + 1);
            String test = "test" + number;
            if (kind == 2) {
                ops.add(Desc.binary("less_than", test, "v" + a, "v" + b));
                ops.add(Desc.op("conditional_block", "Cond=" + test, "", Desc.subBlock(number)));
            } else {
                ops.add(Desc.constant(test, c));
                ops.add(Desc.op("while", "Condition=" + test, "", Desc.subBlock(number)));
                body.add(Desc.constant("one", 1));
                body.add(Desc.binary("elementwise_sub", test, test, "one"));
            }
            blocks.set(number, Desc.block(Desc.scalars("one"), body));
            return values -> {
                for (int passes = kind == 3 ? c : values[a] < values[b] ? 1 : 0; passes > 0; passes--) {
                    inner.accept(values);
                }
            };
        }
    }
}
