package dev.paddock.device.cuda;

import dev.paddock.graph.OperandException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The end of every kernel: a generated function {@code emit}, which reads operands at an element's place, applies a
 * {@link Formula}, and stores the result. No size is part of its text, so a model needs only so many kernels.
 */
final class Chain {
    private static final int WIDE = 4;

    private final List<Layout> layouts = new ArrayList<>();
    private final Formula formula;
    private final @Nullable String headType;
    private final long[] check;
    /** The walk's axes, once those that every layout crosses in one stride are merged. */
    private final List<Long> sizes = new ArrayList<>();
    /** For each merged axis, the stride of each layout. */
    private final List<long[]> strides = new ArrayList<>();

    private final int width;

    /** {@code headType} is the type of what the kernel hands to {@code emit} as the first register, if anything. */
    Chain(Run run, int[] shape, Layout out, List<Layout> operands, Formula formula, @Nullable String headType) {
        this.layouts.add(out);
        this.layouts.addAll(operands);
        this.formula = formula;
        this.headType = headType;
        this.check = formula.divides() == null
                ? new long[2]
                : run.check(formula.divides(), unused -> new OperandException("an integer is divided by zero"));
        for (int axis = 0; axis < shape.length; axis++) {
            addAxis(axis, shape[axis]);
        }
        if (sizes.isEmpty()) {
            sizes.add(1L);
            strides.add(new long[layouts.size()]);
        }
        boolean wide = headType == null
                && sizes.get(last()) % WIDE == 0
                && IntStream.range(0, layouts.size()).allMatch(this::movesWide);
        this.width = wide ? WIDE : 1;
    }

    private void addAxis(int axis, long size) {
        if (size == 1) {
            return;
        }
        long[] steps =
                layouts.stream().mapToLong(layout -> layout.strides()[axis]).toArray();
        if (!sizes.isEmpty()
                && IntStream.range(0, steps.length).allMatch(i -> strides.get(last())[i] == steps[i] * size)) {
            strides.set(last(), steps);
            sizes.set(last(), sizes.get(last()) * size);
        } else {
            strides.add(steps);
            sizes.add(size);
        }
    }

    private int last() {
        return sizes.size() - 1;
    }

    private boolean repeats(int layout) {
        return strides.get(last())[layout] == 0;
    }

    /** A wide load or store must be aligned to its own size. */
    private boolean movesWide(int layout) {
        return repeats(layout)
                || (strides.get(last())[layout] == 1
                        && layouts.get(layout).offset() % WIDE == 0
                        && strides.subList(0, last()).stream().allMatch(steps -> steps[layout] % WIDE == 0));
    }

    private boolean isDense(int layout) {
        long expected = 1;
        for (int axis = last(); axis >= 0; axis--) {
            if (strides.get(axis)[layout] != expected) {
                return false;
            }
            expected *= sizes.get(axis);
        }
        return true;
    }

    /** How many elements each call of {@code emit} makes. */
    int width() {
        return width;
    }

    long[] arguments() {
        LongStream.Builder values = LongStream.builder();
        Arrays.stream(check).forEach(values);
        sizes.forEach(values::add);
        for (int i = 0; i < layouts.size(); i++) {
            values.add(layouts.get(i).address());
            for (long[] steps : strides) {
                values.add(steps[i]);
            }
        }
        return values.build().toArray();
    }

    String source() {
        StringBuilder text = new StringBuilder("#define RANK " + sizes.size() + "\n#define WIDTH " + width + "\n");
        text.append("struct Chain {\n    Check check;\n    i64 sizes[RANK];\n");
        for (int i = 0; i < layouts.size(); i++) {
            text.append("    " + typeOf(i) + "* p" + i + "; i64 s" + i + "[RANK];\n");
        }
        text.append("};\nINLINE void emit(const Chain& c, u32 i" + (headType == null ? "" : ", " + headType + " r0")
                + ") {\n");
        text.append("    int place[RANK];\n    locate(i, c.sizes, place);\n");
        for (int i = 1; i < layouts.size(); i++) {
            text.append("    const auto x" + i + " = " + element(i) + ";\n");
        }
        text.append("    Pack<" + typeOf(0) + ", WIDTH> y;\n#pragma unroll\n    for (int k = 0; k < WIDTH; k++) {\n");
        for (int i = 1; i < layouts.size(); i++) {
            int register = headType == null ? i - 1 : i;
            text.append("        auto r" + register + " = widen(x" + i + ".at[" + (isSingle(i) ? "0" : "k") + "]);\n");
        }
        return text.append(formula.statements())
                .append("        put(y.at[k], " + formula.result() + ");\n    }\n    " + element(0) + " = y;\n}\n")
                .toString();
    }

    private boolean isSingle(int layout) {
        return width > 1 && repeats(layout);
    }

    private String element(int layout) {
        String index = isDense(layout) ? "i" : "offset(place, c.s" + layout + ")";
        return "*(Pack<" + typeOf(layout) + ", " + (isSingle(layout) ? "1" : "WIDTH") + ">*) (c.p" + layout + " + "
                + index + ")";
    }

    private String typeOf(int layout) {
        return layouts.get(layout).datum().storage().type;
    }
}
