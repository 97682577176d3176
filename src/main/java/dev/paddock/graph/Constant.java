package dev.paddock.graph;

import dev.paddock.tensor.Tensor;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value known at load. A large one is only a recipe, so that weights are held once: by the back end. */
public final class Constant implements Op.Single {
    /** Constants up to this many elements are kept in memory, and folded as the graph is built. */
    public static final int SMALL = 4096;

    private final Type type;
    private final Supplier<Tensor> recipe;
    private final int cost;
    private volatile @Nullable Tensor kept;

    private Constant(Type type, Supplier<Tensor> recipe, int cost) {
        this.type = type;
        this.recipe = recipe;
        this.cost = cost;
    }

    public static Constant of(Tensor tensor) {
        return new Constant(Type.of(tensor), () -> tensor, 0);
    }

    /** A constant of static {@code type} whose {@code recipe} reads files or runs kernels {@code cost} times. */
    public static Constant lazy(Type type, int cost, Supplier<Tensor> recipe) {
        boolean followed = Type.isIndex(type.dtype()) && type.elementCount().value() <= Type.MAX_CONTENTS;
        return followed ? of(recipe.get()) : new Constant(type, recipe, cost);
    }

    public Type type() {
        return type;
    }

    public int cost() {
        return kept == null ? cost : 0;
    }

    public boolean isSmall() {
        return type.elementCount().value() <= SMALL;
    }

    /** The elements, which nobody may change. */
    public Tensor tensor() {
        Tensor tensor = kept;
        if (tensor == null) {
            tensor = recipe.get();
            kept = isSmall() ? tensor : null;
        }
        return tensor;
    }

    @Override
    public Type inferOne(List<Type> inputs) {
        return type;
    }

    @Override
    public String toString() {
        return "Constant";
    }
}
