package dev.paddock.api;

import dev.paddock.engine.TensorSpec;
import dev.paddock.error.ErrorCode;
import dev.paddock.error.PaddockException;
import dev.paddock.program.Names;
import dev.paddock.repository.JsonFaults;
import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The checks of an input that do not depend on what carried it. */
public final class Inputs {
    private Inputs() {}

    public static PaddockException refusal(String input, String fault, String remedy) {
        return new PaddockException(ErrorCode.BAD_INPUT, "Input '%s' %s.".formatted(input, fault), remedy);
    }

    public static DType dtypeOf(String input, @Nullable String datatype, List<TensorSpec> expected) {
        if (datatype == null || datatype.isEmpty()) {
            throw refusal(input, "has no 'datatype'", expectation(input, expected));
        }
        return Datatypes.named(datatype)
                .orElseThrow(() -> refusal(
                        input,
                        "cannot have the datatype '%s'".formatted(JsonFaults.excerpt(datatype)),
                        expectation(input, expected)));
    }

    public static int countOf(String input, int[] shape) {
        try {
            return Tensor.sizeOf(shape);
        } catch (PaddockException tooLarge) {
            throw refusal(
                    input,
                    "has the shape %s, which is more than %s elements"
                            .formatted(Arrays.toString(shape), Tensor.MAX_SIZE),
                    tooLarge.remedy());
        }
    }

    public static void requireCount(String input, long count, int[] shape) {
        int needed = countOf(input, shape);
        if (count != needed) {
            throw refusal(
                    input,
                    "has %s elements, but its shape %s needs %s".formatted(count, Arrays.toString(shape), needed),
                    "Make the data and the shape agree.");
        }
    }

    public static void requireBytes(String input, long bytes, DType dtype, int[] shape) {
        long needed = countOf(input, shape) * (long) dtype.bytes();
        if (bytes != needed) {
            throw refusal(
                    input,
                    "has %s bytes, but %s of shape %s takes %s bytes"
                            .formatted(bytes, Datatypes.nameOf(dtype), Arrays.toString(shape), needed),
                    "Make the datatype, the shape and the bytes agree.");
        }
    }

    public static PaddockException badElement(String input, String element, long index, DType dtype) {
        String remedy;
        if (dtype.isFloat()) {
            remedy = "Give numbers within that type's range, or \"NaN\", \"Infinity\" or \"-Infinity\".";
        } else {
            remedy = dtype == DType.BOOL ? "Give true or false." : "Give whole numbers within that type's range.";
        }
        return refusal(
                input,
                "has %s as element %s, which %s (%s) cannot hold"
                        .formatted(element, index, Datatypes.nameOf(dtype), dtype),
                remedy);
    }

    /** The memory that elements take. 16-bit ones are held widened. */
    public static long memoryOf(DType dtype, long count) {
        return count * (dtype.bytes() == 2 ? 4 : dtype.bytes());
    }

    static Optional<TensorSpec> specOf(String input, List<TensorSpec> expected) {
        return expected.stream().filter(spec -> spec.name().equals(input)).findFirst();
    }

    static String expectation(String input, List<TensorSpec> expected) {
        return specOf(input, expected)
                .map(spec -> "The model expects %s (%s) of shape %s."
                        .formatted(Datatypes.nameOf(spec.dtype()), spec.dtype(), spec.shape()))
                .orElseGet(() -> "Give a shape, and one of the datatypes %s.".formatted(Datatypes.names()));
    }

    static String names(List<TensorSpec> expected) {
        return Names.list(expected.stream().map(TensorSpec::name).toList());
    }

    /** The model's inputs, each followed by those that hold the offsets of its sequences. */
    static List<TensorSpec> withOffsets(List<TensorSpec> inputs) {
        List<TensorSpec> all = new ArrayList<>();
        for (TensorSpec input : inputs) {
            all.add(input);
            for (int level = 0; level < input.lodLevels(); level++) {
                String offsets = input.name() + (level == 0 ? ".lod" : ".lod." + level);
                all.add(new TensorSpec(offsets, DType.INT64, List.of(-1L), 0));
            }
        }
        return all;
    }
}
