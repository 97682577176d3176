package dev.paddock.graph;

import dev.paddock.tensor.DType;
import dev.paddock.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a value. At run time everything is known, so one rule per operator serves both for checking a model
 * and for sizing its outputs.
 *
 * @param knownDims null if even the rank is unknown
 * @param contents the elements of a short integer scalar or vector, which is how shape arithmetic is followed
 * @param isArray whether it is a tensor array. Its contents are then the shape of every element, with -1 for a size
 *     that may vary, or null if even their rank may
 */
public record Type(
        DType dtype,
        @Nullable List<Dim> knownDims,
        @Nullable List<Dim> contents,
        boolean isArray) {
    /** The longest vector whose contents are followed. */
    public static final int MAX_CONTENTS = 32;

    private static final Dim VARIES = Dim.of(-1);
    /** The contents of an array that has no elements, which is no shape that an element could have. */
    private static final List<Dim> NO_ELEMENTS = List.of(Dim.of(-2));

    public static Type of(DType dtype, List<Dim> dims) {
        return new Type(dtype, List.copyOf(dims), null, false);
    }

    public static Type of(DType dtype, Dim... dims) {
        return new Type(dtype, List.of(dims), null, false);
    }

    /** A negative size is a new unknown. */
    public static Type ofSizes(DType dtype, List<Long> sizes) {
        return of(
                dtype,
                sizes.stream()
                        .map(size -> size < 0 ? Dim.unknown() : Dim.of(size))
                        .toList());
    }

    public static Type ofRank(DType dtype, int rank) {
        return ofSizes(dtype, Collections.nCopies(rank, -1L));
    }

    public static Type unranked(DType dtype) {
        return new Type(dtype, null, null, false);
    }

    public static Type array(DType dtype) {
        return new Type(dtype, null, null, true);
    }

    public static Type emptyArray(DType dtype) {
        return new Type(dtype, null, NO_ELEMENTS, true);
    }

    public static Type arrayOf(Type element) {
        return element.hasRank()
                ? new Type(
                        element.dtype,
                        null,
                        element.dims().stream()
                                .map(dim -> dim.isKnown() ? dim : VARIES)
                                .toList(),
                        true)
                : array(element.dtype);
    }

    /** What holds of any element of this array. */
    public Type element() {
        return contents == null || isEmptyArray()
                ? unranked(dtype)
                : ofSizes(dtype, contents.stream().map(Dim::value).toList());
    }

    private boolean isEmptyArray() {
        return isArray && NO_ELEMENTS.equals(contents);
    }

    public static Type of(Tensor tensor) {
        Dim[] dims = new Dim[tensor.rank()];
        Arrays.setAll(dims, axis -> Dim.of(tensor.dim(axis)));
        if (!followsContents(tensor)) {
            return of(tensor.dtype(), dims);
        }
        Dim[] contents = new Dim[tensor.size()];
        Arrays.setAll(contents, i -> Dim.of(tensor.getLong(i)));
        return new Type(tensor.dtype(), List.of(dims), List.of(contents), false);
    }

    public static boolean followsContents(Tensor tensor) {
        return isIndex(tensor.dtype()) && tensor.rank() <= 1 && tensor.size() <= MAX_CONTENTS;
    }

    public static boolean isIndex(DType dtype) {
        return dtype == DType.INT64 || dtype == DType.INT32;
    }

    public boolean hasRank() {
        return knownDims != null;
    }

    public List<Dim> dims() {
        if (knownDims == null) {
            throw NotStatic.rank();
        }
        return knownDims;
    }

    public int rank() {
        return dims().size();
    }

    /** An axis counted from the front; a negative one counts from the end. */
    public int axis(int axis) {
        return axis(axis, rank());
    }

    public static int axis(long axis, int rank) {
        if (axis < -rank || axis >= rank) {
            throw new OperandException("axis %s is out of range for rank %s", axis, rank);
        }
        return (int) (axis < 0 ? axis + rank : axis);
    }

    public Dim dim(int axis) {
        return dims().get(axis(axis));
    }

    public Dim elementCount() {
        return knownDims == null ? Dim.unknown() : Dim.product(knownDims);
    }

    public boolean isStatic() {
        return knownDims != null && knownDims.stream().allMatch(Dim::isKnown);
    }

    /** The sizes, all of which must be known. */
    public int[] shape() {
        int[] shape = new int[rank()];
        for (int axis = 0; axis < shape.length; axis++) {
            long size = dims().get(axis).value();
            if (size < 0 || size > Tensor.MAX_SIZE) {
                throw new OperandException("no tensor can have the shape %s", knownDims + "");
            }
            shape[axis] = (int) size;
        }
        return shape;
    }

    /** The elements of an integer scalar or vector, with a new symbol for each that is not followed. */
    public List<Dim> integers() {
        if (contents != null && !isArray) {
            return contents;
        }
        OperandException.require(isIndex(dtype) && rank() <= 1, "%s is not a list of integers", this);
        if (!elementCount().isKnown()) {
            throw NotStatic.size();
        }
        OperandException.require(elementCount().value() <= MAX_CONTENTS, "%s is too long for a list of sizes", this);
        return Stream.generate(Dim::anyInteger).limit(elementCount().value()).toList();
    }

    public Type withDType(DType other) {
        return new Type(other, knownDims, null, isArray);
    }

    public Type withDims(List<Dim> dims) {
        return of(dtype, dims);
    }

    public Type withDim(int axis, Dim dim) {
        List<Dim> dims = new ArrayList<>(dims());
        dims.set(axis(axis), dim);
        return of(dtype, dims);
    }

    /** Attaches contents, if this is a type whose contents are followed. */
    public Type withContents(@Nullable List<Dim> values) {
        boolean followed =
                values != null && isIndex(dtype) && hasRank() && rank() <= 1 && values.size() <= MAX_CONTENTS;
        return new Type(dtype, knownDims, followed ? values : null, isArray);
    }

    public Type withoutContents() {
        return contents == null || isArray ? this : withContents(null);
    }

    /** What holds of a value that is of either type. */
    public Type join(Type other) {
        if (isArray && other.isArray) {
            return isEmptyArray()
                    ? other
                    : other.isEmptyArray() ? this : arrayOf(element().join(other.element()));
        }
        OperandException.require(
                dtype == other.dtype && isArray == other.isArray, "a value is either %s or %s", this, other);
        if (!hasRank() || !other.hasRank() || rank() != other.rank()) {
            return new Type(dtype, null, null, isArray);
        }
        return withDims(IntStream.range(0, rank())
                .mapToObj(axis -> dim(axis).equals(other.dim(axis)) ? dim(axis) : Dim.unknown())
                .toList());
    }

    @Override
    public String toString() {
        return dtype + (isArray ? " array" : knownDims == null ? " of any shape" : " " + knownDims);
    }
}
