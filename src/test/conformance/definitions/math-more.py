"""More of the element-wise functions, reductions and sorts: other types, in-place forms, empty tensors and rare attributes."""

import numpy as np
import oracle
import paddle
from record import case, flags, given, ints, legacy_op, rand

NAN, INF = float("nan"), float("inf")
SPECIAL = [NAN, INF, -INF, 0.0, -0.0, 1.0, -1.0, -2.5]
BIG = 2**53 + 1
WIDE = ["int32", "int64", "float32", "float64"]
NARROW = ["uint8", "int8", "int16"]


def each(*names, **options):
    return lambda *xs: [getattr(paddle, name)(x, **options) for name in names for x in xs]


def pairs(*names, **options):
    return lambda *xs: [getattr(paddle, name)(x, y, **options) for name in names for x, y in zip(xs[::2], xs[1::2])]


def in_place(names, *constants):
    return lambda x, *others: [getattr(x * 2, name + "_")(*others, *constants) * 3 for name in names]


def typed(values, *dtypes):
    return [given(values, "float64").astype("int64" if "int" in dtype else dtype).astype(dtype) for dtype in dtypes]


def grid(values, dtype="float32"):
    return given(values, dtype)[:, None], given(values, dtype)


def signs(*dtypes):
    return [a for dtype in dtypes for a in (*typed([[-7], [7], [-6], [0], [100]], dtype), *typed([2, -2, 3, -9], dtype))]


def distinct(*shape, dtype="float32"):
    return (np.argsort(rand(int(np.prod(shape)))).reshape(shape) - 5).astype(dtype)


def operator(name, *arguments):
    return getattr(paddle._C_ops, name)(*arguments)


# Functions of one element
case("integer-trigonometry", each("cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "asinh", "acosh"), *typed([0, 1, -1, 3], "int32", "int64"))
case("integer-special-functions", each("erf", "lgamma", "digamma", "i0", "i0e", "i1", "i1e", "logit", "stanh"), *typed([1, 2, 5], "int32", "int64"))
case("narrow-integers-become-float", each("sqrt", "sin", "rsqrt", "reciprocal"), *typed([1, 2, 100], *NARROW))
case("narrow-integers-round", each("floor", "ceil", "sign"), *typed([1, -2, 0, 100], *NARROW))
case("round-integers-to-tens", lambda *xs: [paddle.round(x, decimals=d) for x in xs for d in (-1, -2, 1)], *typed([15, 25, -35, 149, 250, 7], "int32", "int64"))
case("round-many-decimals", lambda *xs: [paddle.round(x, decimals=d) for x in xs for d in (3, 7, -2)], *typed([1.23456789, -250, 350, 0.0005, INF, NAN], "float32", "float64"), exact=True)
case("float16-erf-floor", each("erf", "log2", "log10"), rand(7, low=0.1, dtype="float16"))
case("erf-sweep", lambda *xs: [f(x) for x in xs for f in (paddle.erf, paddle.nn.functional.gelu)], *typed(np.linspace(-9, 9, 401), "float32", "float64"))
case("erfinv-beyond-one", each("erfinv"), given([-1, 1, 0.3]), given([-1, 1, 0.999, 1e-9], "float64"), exact=True)
case("gamma-edges", each("lgamma", "digamma"), *typed([-1, -2, -0.5, 1e-4, 1e4, -20.25], "float32", "float64"), exact=True)
case("polygamma-negative", lambda *xs: [paddle.polygamma(x, n) for x in xs for n in (1, 2, 5)], *typed([-0.25, -2.75, -30.25, 0.5, 40], "float32", "float64"), exact=True)
case("polygamma-large", lambda x: [paddle.polygamma(x, n) for n in (1, 4, 12)], rand(5, low=20, high=30, dtype="float64"))
case("bessel-large", each("i0", "i1", "i0e", "i1e"), rand(5, low=19, high=21, dtype="float64"), rand(5, low=-60, high=-59), given([0, NAN]))
case("bessel-infinite", each("i0e", "i1e"), given([INF, -INF, 1e9]), exact=True)
case("gammainc-edges", pairs("gammainc", "gammaincc"), given([1, 0.5, 30, 200, 2], "float64"), given([0, 1e-3, 31, 190, 60], "float64"))
case("logit-float64", lambda x: [paddle.logit(x, eps) for eps in (None, 1e-6, 0.3, 0.7)], given([0, 1, 0.25, 0.6, NAN, 2], "float64"), exact=True)
case("log2-of-powers", lambda x: [paddle.floor(paddle.log2(x)), paddle.ceil(paddle.log2(x))], given(2.0 ** np.arange(-20, 40), "float64"), exact=True)
case("frexp-float64", lambda x: paddle.frexp(x), given([8, -0.125, 3, 0, 1e10], "float64"), exact=True)
case("signbit-narrow", each("signbit"), *typed([-3, 0, 3], "int8", "int16", "int64", "float64"), exact=True)
case("angles-of-integers", each("deg2rad", "rad2deg", "frac"), *typed([-180, 3, 45], "int32", "int64"))
case("nan-to-num-float64", each("nan_to_num"), given(SPECIAL, "float64"), exact=True)
case("in-place-unary", in_place(["abs", "ceil", "floor", "round", "exp", "sqrt", "rsqrt", "reciprocal", "tanh", "erfinv"]), rand(2, 3, low=0.1, high=0.45))
case("in-place-scale-clip-lerp", lambda x, y: [(x * 2).scale_(2.0, 1.0) * 3, (x * 3).clip_(-1, 1) * 3, (x * 4).lerp_(y, 0.25) * 3], rand(2, 3), rand(3))
case("in-place-binary", in_place(["add", "subtract", "remainder"]), rand(2, 3), rand(3, low=0.5))

# Functions of two elements
case("division-signs-narrow", pairs("floor_divide", "divide"), *signs("int8", "int16", "uint8"))
case("divide-integers", pairs("divide"), *signs("int32", "int64"))
case("divide-bool", pairs("divide"), given([True, False], "bool"), given([True, True], "bool"))
case("floor-divide-special-values", pairs("floor_divide"), given([[5.5], [-5.5], [0], [INF], [NAN]]), given([2, -2, INF, -INF, 0.25]), exact=True)
case("floor-divide-by-float-zero", pairs("floor_divide"), given([5.5, -5.5, 0]), given([0]), exact=True)
case("floor-divide-float16", pairs("floor_divide"), *signs("float16"))
case("remainder-by-infinity", pairs("remainder"), given([[5.5], [-5.5], [0]]), given([INF, -INF]), exact=True)
case("pow-negative-integer-exponent", pairs("pow"), *(given(v, t) for t in ("int32", "int64") for v in ([[-1], [1], [2], [-3], [5]], [-1, -2, -3])))
case("pow-integers-by-fraction", lambda *xs: [paddle.pow(x, p) for x in xs for p in (0.5, 2.0, 2.5, 1)], *typed([1, 4, 9, 10], "int32", "int64"))
case("pow-half-special-values", lambda x: [paddle.pow(x, p) for p in (0.5, -0.5, -2, 4)], given([0, -2, NAN, 4]), exact=True)
case("pow-float64-inexact-exponent", lambda x: [paddle.pow(x, 0.1), x**1.3, 1.7**x], rand(5, low=0.5, high=90, dtype="float64"))
case("copysign-integers", pairs("copysign"), *signs("int8", "int32", "int64", "uint8"))
case("copysign-bool-float16", pairs("copysign"), *grid([False, True], "bool"), *signs("float16", "float64"))
case("copysign-mixed", lambda x, y: [paddle.copysign(x, -2.0), paddle.copysign(x, y)], rand(2, 3), rand(3, dtype="float64"))
case("heaviside-nan", pairs("heaviside"), *grid([NAN, 0, 2, -1]), *grid([-2, 0, 3], "int32"), exact=True)
case("atan2-int64-float16", pairs("atan2"), *typed([1, -2, 0], "int64", "int64", "float16", "float16"))
case("nextafter-float64", lambda x, y: (paddle.nextafter(x, y) - x) * 2.0**52, given([1, 1, -1, 2], "float64"), given([2, 0, 0, NAN], "float64"), exact=True)
case("ldexp-types", pairs("ldexp"), rand(3, dtype="float64"), given([-2, 0, 3]), ints(3), given([1, 2, 3], "int64"))
case("gcd-int32", pairs("gcd", "lcm"), given([12, -18, 0, 7], "int32"), given([8], "int32"))
case("shift-int16-and-negative-counts", lambda *xs: [r for a in (True, False) for r in pairs("bitwise_left_shift", "bitwise_right_shift", is_arithmetic=a)(*xs)], *(v for t in ("int16", "uint8", "int64") for v in (*typed([[-100], [77]], t), *typed([1, 8, 15, 16, 64, -1], t))))
case("scale-other-types", lambda *xs: [paddle.scale(x, 0.3, 1.7, after) for x in xs for after in (True, False)], *typed([0, 1, -7.5, 100], "float16", "float64"))
case("scale-bool", lambda x: [paddle.scale(x, 2.0, 0.0), paddle.scale(x, 0.0, 1.0), paddle.scale(x, -1.0, 1.0)], given([True, False], "bool"))
case("scale-large-integers", lambda x: [-x + 16777217, x * 16777217, -x + BIG], given([1, -3], "int64"))
case("scale-negative-on-uint8", lambda x: [paddle.scale(x, 3.0, 200.0), -x], given([0, 100, 255], "uint8"))
case("clip-open-sides", lambda *xs: [paddle.clip(x, **side) for x in xs for side in ({"min": 0}, {"max": 0})], given([2**31 - 1, -(2**31), 5], "int32"), given([BIG, -BIG, 5], "int64"), given([1e300, -1e300, 2], "float64"))
case("clip-integers-by-fractions", lambda *xs: [paddle.clip(x, -1.5, 2.5) for x in xs], *typed([-3, -1, 0, 2, 3], "int32", "int64"))
case("clip-0d-bounds", lambda x, a, b: paddle.clip(x, a, b), ints(7, low=-9), given(-2, "int64"), given(3, "int64"))
case("clip-crossed-bounds", lambda x, a, b: paddle.clip(x, a, b), rand(4), given([-1]), given([1]), refuse=[((rand(4), given([1]), given([0])), ["clip"])])
case("add-n-shapes-differ", lambda x, y: paddle.add_n([x, y]), rand(2, 1), rand(2, 1), also=[(rand(1, 2), rand(1, 2))], refuse=[((rand(2, 1), rand(1, 2)), ["same shape"])])
case("lerp-0d-and-infinite", lambda x, y, w: paddle.lerp(x, y, w), given(1.5), given([2, INF, -3]), given([[0.25], [0.75]]))
case("add-n-float16", lambda x, y: paddle.add_n([x, y, x, y]), rand(5, dtype="float16"), rand(5, dtype="float16"))
case("bfloat16-arithmetic", lambda x, y: [f(x.astype("bfloat16"), y.astype("bfloat16")).astype("float32") for f in (paddle.subtract, paddle.multiply, paddle.maximum)], given([1.5, -2, 0.25]), given([2, 0.5, -4]), exact=True)
case("cast-floats-out-of-range", lambda x: [x.astype(t) for t in ("uint8", "int8", "int16")], given([-1.5, 300.7, -200, 70000]), exact=True)

# Comparisons
case("isclose-infinities", lambda x, y: [paddle.isclose(x, y, equal_nan=True), paddle.allclose(x, y, equal_nan=True)], given([INF, -INF, NAN, INF]), given([INF, -INF, NAN, 1]), exact=True)
case("isclose-float32-tolerance", lambda x, y: [paddle.isclose(x, y, rtol=0.0, atol=0.1), paddle.isclose(x, y, rtol=0.1, atol=0.0)], given([0, 1.1, 0.9, 1.5]), given([0.1, 1, 1, 1.4]), exact=True)
case("allclose-integers", lambda *xs: [*pairs("allclose")(*xs), *pairs("allclose", atol=1.0)(*xs)], *(given(v, t) for t in ("int32", "int64", "bool") for v in ([1, 0, 5], [1, 1, 5])))
case("allclose-empty", pairs("allclose", "isclose"), rand(2), rand(2), also=[(rand(0), rand(0))])
case("equal-all-types", pairs("equal_all"), *typed([[1, 0], [2, 3]], "float32", "float32", "bool", "bool"), given([NAN]), given([NAN]), rand(2, 3), rand(3, 2), exact=True)
case("equal-all-tiny-difference", pairs("equal_all"), given([0, 1], "float64"), given([1e-10, 1], "float64"), given([INF]), given([INF]), exact=True)
case("equal-tiny-difference", pairs("equal", "not_equal"), *grid([0, 1e-9, 2e-8, INF, NAN]), *grid([0, 1e-9, 2e-8], "float64"), exact=True)
case("compare-mixed-types", pairs("equal", "less_than", "greater_equal"), given([1, 2, 3]), given([1, 2.5, 2], "float64"), given([1, 2, 3], "int32"), given(2, "int64"), exact=True)
case("compare-integers-with-fraction", lambda x: [x > 1.5, x == 2.0, x <= -0.5], given([-1, 0, 1, 2], "int64"))
case("where-types", lambda m, *xs: [paddle.where(m, x, x[::-1]) for x in xs], flags(4), *typed([1, 0, -3, 4], *WIDE))
case("where-mixed-types", lambda m, x, y: paddle.where(m, x, y), flags(4), rand(4), rand(4, dtype="float64"))
case("isin", lambda x, y: [paddle.isin(x, y), paddle.isin(x, y, invert=True)], ints(3, 4), ints(4))
case("isin-by-sorting", lambda x, y: [paddle.isin(x, y), paddle.isin(x[0], y, assume_unique=True)], distinct(2, 4, dtype="int64") * 7, distinct(40, dtype="int64"))

# Reductions and scans
case("mean-int32-bool", each("mean", axis=1), given([[1, 2], [-4, -7]], "int32"), given([[True, False], [False, False]], "bool"))
case("prod-overflows", each("prod"), given([70000, 70000, 3], "int32"), given([2**40, 2**30, 3], "int64"))
case("sum-to-narrow-types", lambda x: [paddle.sum(x, 1, t) for t in ("bool", "int32", "float16")], given([[1.5, -1.5], [0, 0], [2.5, 3]]), exact=True)
case("sum-axis-list-of-tensors", lambda x, a: [paddle.sum(x, [a, 2]), paddle.min(x, [a], keepdim=True), paddle.prod(x, a), paddle.mean(x, a)], rand(2, 3, 4), given([1], "int64"))
case("reduce-empty-keepdim", each("sum", "prod", "mean", axis=0, keepdim=True), rand(2, 3), also=[(rand(0, 3),), (rand(2, 0),)])
case("logsumexp-empty", each("logsumexp", axis=0), rand(2, 3), also=[(rand(0, 3),)])
case("logsumexp-infinite", each("logsumexp", axis=1), given([[1, NAN], [-INF, 2]]))
case("amax-amin-nan", each("amax", "amin", axis=1), given([[INF, 1], [-INF, 2]]), given([[3, 3], [1, -1]], "int32"))
case("argmax-nan", each("argmax", "argmin", axis=1), given([[NAN, 1, 2], [1, NAN, 2], [2, 1, NAN], [1, NAN, NAN]]))
case("argmax-int16-float64", each("argmax", "argmin", axis=0, dtype="int32"), *typed([[1, -7], [3, 2]], "int16", "float64"))
case("argmax-0d-keepdim", each("argmax", "argmin", axis=0, keepdim=True), rand())
case("all-any-0d", each("all", "any"), flags(), given([2, 0], "int32"), given([0.5, NAN], "float64"))
case("var-correction", lambda x: [paddle.var(x, 1, correction=2), paddle.var(x, correction=0.5), paddle.var(x, 0, correction=3)], rand(3, 4))
case("var-of-one", each("var", "std", axis=1), rand(3, 1))
case("nansum-dtype", lambda x, i: [paddle.nansum(x, 0, "float64", True), paddle.nansum(i), paddle.nanmean(x, [0, 1], True)], given([[1, NAN], [2, 3]]), ints(3, dtype="int32"))
case("reduce-as-types", lambda x, y, z: [paddle.reduce_as(x, y), paddle.reduce_as(x, z)], *(ints(*s, dtype="int32") for s in ((2, 3, 4), (2, 1, 4), (4,))))
case("reduce-as-dynamic", lambda x, y: paddle.reduce_as(x, y), rand(2, 3), rand(1, 3), also=[(rand(4, 2), rand(4, 1))])
case("norm-0d-and-whole", lambda s, x: [paddle.linalg.norm(s), paddle.linalg.norm(x, 0), paddle.linalg.norm(x, 3, keepdim=True), paddle.linalg.norm(x, INF, keepdim=True)], rand(), rand(2, 3))
case("norm-of-empty", lambda x: [paddle.linalg.norm(x, 2, 0), paddle.linalg.norm(x, 1, 1), paddle.linalg.norm(x), paddle.linalg.norm(x, INF, 0)], rand(2, 3), also=[(rand(0, 3),)])
case("dist-others", lambda x, y: [paddle.dist(x, y, p) for p in (0.5, -1, 3)], rand(2, 1, 3, dtype="float64"), rand(4, 1, dtype="float64"))
case("pdist-cdist", lambda x, y: [paddle.pdist(x), paddle.pdist(x, 1.5), paddle.cdist(x, y, INF), paddle.cdist(x, y, 0.0), paddle.cdist(x, y, 2.0, "use_mm_for_euclid_dist")], rand(4, 3), rand(2, 3))
case("renorm-rank-3", lambda x: [paddle.renorm(x, 3, 1, 2.5), paddle.renorm(x, 0.5, 2, 30.0), paddle.renorm(x, 2, 0, 0.0)], rand(2, 3, 4, dtype="float64"))
case("clip-by-norm", lambda x: [paddle.nn.clip.clip_by_norm(x, limit) for limit in (1.0, 100.0)], rand(2, 3))
case("squared-l2-norm", lambda x: paddle.nn.clip._squared_l2_norm(x), rand(2, 3))
case("cumsum-narrow-integers", each("cumsum", axis=0), *typed([100, 100, -3], "int16", "int32"))
case("cumsum-bytes", each("cumsum", axis=0), *typed([100, 100, -3], "uint8", "int8"))
case("cumprod-forms", lambda x, s, i: [paddle.cumprod(x, 1, dtype="float64"), paddle.cumprod(s, 0), paddle.cumprod(i, -1)], rand(2, 3), rand(), ints(2, 3, dtype="int32"))
case("cumprod-flattens", lambda x: paddle.cumprod(x), rand(2, 3))
case("scans-of-empty", lambda x: [paddle.cumsum(x, 0), paddle.cumsum(x), paddle.cumprod(x, 1), paddle.logcumsumexp(x, 1)], rand(2, 3), also=[(rand(0, 3),)])
case("logcumsumexp-infinite", each("logcumsumexp", axis=1), given([[1, -INF, 2], [1, INF, 2]]))
case("logcumsumexp-0d-dtype", lambda s, x: [paddle.logcumsumexp(s), paddle.logcumsumexp(s, 0), paddle.logcumsumexp(x, 0, "float64")], rand(), rand(4))
case("cummax-repeated-nan", each("cummax", "cummin", axis=-1), given([[NAN, 1, NAN, 2], [1, NAN, 0, NAN]]), ints(2, 3, 4, high=3, dtype="int32"))
case("cummax-0d", lambda x: [*paddle.cummax(x, 0), *paddle.cummin(x)], rand())

# Sorting and counting
case("sort-narrow-types", each("sort", "argsort", descending=True), *typed([3, 100, -7, 0], "int16", "uint8", "float16"))
case("sort-long-rows", each("sort", "argsort"), *(distinct(2, 300, dtype=t) for t in WIDE), distinct(300, dtype="int64") * BIG % (2**62))
case("sort-empty", each("sort", "argsort"), rand(2, 3), also=[(rand(0, 3),), (rand(2, 0),)])
case("argsort-stable-nan-and-zeros", lambda x: [paddle.argsort(x, descending=d, stable=True) for d in (False, True)], given([0.0, NAN, -0.0, 1, NAN, 0.0]), exact=True)
case("topk-unsorted", lambda x: paddle.sort(paddle.topk(x, 3, sorted=False)[0]), distinct(2, 7))
case("topk-few-of-many", lambda *xs: [r for x in xs for r in paddle.topk(x, 20)], distinct(2, 900), distinct(900, dtype="float64") / 7)
case("topk-0d", lambda x: paddle.topk(x, 1), rand())
case("kthvalue-nan-0d", lambda x, s: [*paddle.kthvalue(x, 4), *paddle.kthvalue(x, 2, keepdim=True), *paddle.kthvalue(s, 1)], given([[3, NAN, -1, INF]], "float64"), rand())
case("mode-ties", lambda x: [*paddle.mode(x, 0), *paddle.mode(x, 1, True), *paddle.mode(x, -1)], ints(4, 5, 6, high=3, dtype="int32"))
case("mode-vector-0d", lambda x, s: [*paddle.mode(x), *paddle.mode(s)], given([2, NAN, 1, NAN, 2, 1], "float64"), rand())
case("median-nan", lambda x: [paddle.median(x, 1), paddle.median(x), paddle.median(x, 0, True)], given([[1, NAN, 4, 2], [5, 3, 0, 8], [0, 9, 7, 6]]))
case("median-lower-nan", lambda x: [*paddle.median(x, 1, mode="min"), *paddle.median(x, 0, True, "min"), paddle.median(x, mode="min")], given([[1, NAN, 4, 2], [5, 3, 0, 8], [0, 9, 7, 6]]))
case("median-types", lambda *xs: [paddle.median(x, axis, True) for x in xs for axis in (None, 1)], *(distinct(2, 4, 3, dtype=t) for t in WIDE))
case("median-lower-integers", lambda x: [*paddle.median(x, -2, mode="min"), paddle.median(x, None, True, "min")], distinct(2, 4, 3, dtype="int64"), also=[(distinct(1, 5, 2, dtype="int64"),)])
case("median-0d", each("median", "nanmedian"), rand())
case("median-empty", each("median", "nanmedian", axis=0), rand(2, 3), also=[(rand(0, 3),)])
HOLES = np.where(rand(3, 4, 5) > 1, np.float32(NAN), distinct(3, 4, 5))
HOLES[1, 2] = NAN
case("nanmedian-axes", lambda x: [paddle.nanmedian(x, axis, keep) for axis in (None, -1, [0, 2], [2, 1]) for keep in (False, True)], HOLES, also=[(HOLES[:2, :3],)])
case("nanmedian-lower", lambda x: [*paddle.nanmedian(x, 2, mode="min"), *paddle.nanmedian(x, 0, True, "min"), paddle.nanmedian(x, [0, 1], mode="min")], HOLES)
case("nanmedian-integers", each("nanmedian", axis=1), *typed([[1, 8, 4, 3], [9, -2, -5, -9]], "int32", "int64"))
case("quantile-interpolations", lambda x: [paddle.quantile(x, [0.3, 0.5], 1, interpolation=how) for how in ("lower", "higher", "nearest", "midpoint")], distinct(3, 6), exact=True)
case("nanquantile", lambda x: [paddle.nanquantile(x, 0.4, 1), paddle.nanquantile(x, [0.1, 0.9], [0, 2], True), paddle.quantile(x, 0.5, 0)], HOLES)
case("unique-slices", lambda x: [r for axis in (0, 1, -1) for r in paddle.unique(x, True, True, True, axis, "int32")], ints(5, 2, 3, high=2)[[0, 1, 0, 3, 1]][:, :, [0, 1, 0]].astype("float32"), exact=True)
case("unique-0d-and-vector-axis", lambda s, x: [*paddle.unique(s, True, True, True), *paddle.unique(x, True, True, True, 0)], rand(), given([3, 1, 3, 2], "int32"))
case("unique-matrix", lambda x: paddle.unique(x, True, True, True), ints(6, 7, low=-4).astype("float64"), also=[(np.zeros((0, 7)),)])
case("unique-consecutive-forms", lambda x: [r for axis in (None, 1, -1, 0) for r in paddle.unique_consecutive(x, True, True, axis, "int32")], given([[1, 1, 2, 2, 1], [1, 1, 0, 3, 3]]), exact=True)
case("unique-consecutive-0d", lambda x: paddle.unique_consecutive(x, True, True), rand())
case("searchsorted-types", lambda s, x, t, y: [paddle.searchsorted(s, x), paddle.searchsorted(t, y, True, True)], given([1, 3, 5], "int64"), given([0.5, 3, 3.5]), given([1, 2.5, 4], "float64"), given([1, 3, 4], "int32"), exact=True)
case("searchsorted-infinite", lambda s, x: [paddle.searchsorted(s, x), paddle.searchsorted(s, x, right=True)], given([-INF, 1, 3]), given([-5, INF, NAN, 3]), exact=True)
case("searchsorted-rank-3", lambda s, x: paddle.searchsorted(s, x), np.sort(rand(2, 3, 5)), rand(2, 3, 2), also=[(np.sort(rand(1, 2, 1)), rand(1, 2, 4))])
case("bincount-forms", lambda x, w, v, n: [paddle.bincount(x, w, 6), paddle.bincount(x, v), paddle.bincount(x, minlength=n)], given([1, 3, 1, 0], "int64"), rand(4, dtype="float64"), ints(4, dtype="int32"), given([9], "int32"))
case("histogram-types", lambda *xs: [paddle.histogram(x, bins, low, high) for x in xs for bins, low, high in ((7, 0, 0), (5, -3, 4), (100, 2, 2))], *typed(rand(40, low=-6, high=6), *WIDE), exact=True)
case("histogram-fractional-range", lambda x, i: [paddle.histogram(x, 4, -0.5, 1.5), paddle.histogram(i, 3, 0.5, 6.5)], given([-0.5, 0, 0.3, 1.5, 1.6, NAN]), ints(9), exact=True)
case("histogram-weighted-density", lambda x, w: [paddle.histogram(x, 4, weight=w, density=True), paddle.histogram(x, 3, -1, 1, weight=w)], rand(3, 4, dtype="float64"), rand(3, 4, low=0.5, dtype="float64"))
case("histogramdd", lambda x, w: paddle.histogramdd(x, [2, 3], [-2.0, 2.0, -2.0, 2.0], weights=w), rand(9, 2), rand(9))
case("accuracy", lambda x, y: [paddle.metric.accuracy(x, y, k) for k in (1, 2)], rand(6, 4), ints(6, 1, high=4))

if oracle.WRITER == "pir-3.3":  # Earlier releases give the counts of nothing the wrong type.
    case("bincount-empty", lambda x: [paddle.bincount(x), paddle.bincount(x, minlength=3)], given([1], "int32"), also=[(given([], "int32"),)])

if oracle.PIR:
    case("add-n-empty", lambda x, y: paddle.add_n([x, y]), rand(2, 3), rand(2, 3), also=[(rand(0, 3), rand(0, 3))])
    case("divide-rounding-modes", lambda *xs: [r for mode in ("trunc", "floor") for r in pairs("divide", rounding_mode=mode)(*xs)], *signs(*WIDE), exact=True)
    case("add-with-alpha", lambda x, y: [paddle.add(x, y, alpha=2), paddle.subtract(x, y, alpha=0.5)], rand(2, 3), rand(3))
    case("in-place-more", in_place(["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "log", "log2", "log1p", "lgamma", "digamma", "i0", "logit", "trunc", "square", "neg"]), rand(2, 3, low=0.1, high=0.45))
    case("in-place-binary-more", in_place(["multiply", "divide", "floor_divide", "copysign", "hypot", "gammaincc"]), rand(3, low=0.5), rand(3, low=0.5))
    case("in-place-comparisons", lambda x, y: [getattr(x * 2, name + "_")(y) for name in ("equal", "less_than", "greater_equal", "logical_and", "logical_xor")], ints(5, high=3).astype("float32"), ints(5, high=3).astype("float32"), exact=True)
    case("in-place-bits", in_place(["bitwise_and", "bitwise_xor", "bitwise_left_shift"]), ints(5), ints(5))
    case("in-place-scans", lambda x: [(x * 2).cumsum_(1) * 3, (x * 3).cumprod_(0) * 3, (x * 4).pow_(2) * 3, (x * 5).renorm_(2, 0, 1.0) * 3], rand(2, 3))
    case("scan-directions", lambda x: [r for e in (False, True) for back in (False, True) for r in (operator("cumsum", x, 1, False, e, back), operator("cumprod", x, 0, e, back), operator("logcumsumexp", x, 1, False, False, back))], rand(3, 4))
    case("var-std-operators", lambda x: [operator(name, x, axis, keep, True, 1.0) for name in ("var", "std") for axis, keep in (([], False), ([0, 2], True), ([-1], False))], rand(2, 3, 4))
    case("nansum-operator", lambda x: [operator("nansum", x, [1], None, False), operator("nansum", x, [], paddle.float64, True)], HOLES)
    case("rint-l1-norm", lambda x: [operator("rint", x), operator("l1_norm", x)], given([0.5, 1.5, -2.5, 3.2]), exact=True)
    case("norm-operator", lambda x: operator("norm", x, 1, 1e-3, False)[0], rand(2, 3, 4))
    case("sum-mean-dtype", lambda x, i: [paddle.mean(x, 1, dtype="float64"), paddle.mean(i, dtype="float32"), paddle.linalg.norm(x, 2, 1, dtype="float64")], rand(2, 3), ints(4))
else:
    def old(kind, dtype="float32", slots=("X", "Y"), **attributes):
        return lambda *xs: legacy_op(kind, dict(zip(slots, xs)), {"Out": dtype}, **attributes)

    case("axis-broadcasts", lambda x, y: [old("elementwise_" + name, axis=1)(*xs) for name in ("add", "sub", "div", "max", "pow", "mod") for xs in ((x, y), (y, x))], rand(2, 3, 4, low=0.5), rand(3, low=0.5))
    case("axis-compares", old("less_than", "bool", axis=0), rand(2, 3), rand(2))
    case("pow-factor-tensor", old("pow", slots=("X", "FactorTensor")), rand(2, 3, low=0.5), given([1.5]))
    case("scan-directions", lambda x: [old("cumsum", axis=1, exclusive=e, reverse=back)(x) for e in (False, True) for back in (False, True)], rand(3, 4))
    case("old-overflow-checks", lambda *xs: [old(kind, "bool")(x) for kind in ("isnan", "isinf", "isfinite") for x in xs], given([1, NAN]), given([1, INF]), given([1, 2]))
    case("old-norms", lambda x: [*old("l1_norm")(x), *legacy_op("norm", {"X": x}, {"Out": "float32", "Norm": "float32"}, axis=1, epsilon=1e-3)], rand(2, 3, 4))
    case("old-minus", old("minus"), rand(2, 3), rand(2, 3))
    case("old-top-k", lambda x: legacy_op("top_k", {"X": x}, {"Out": "float32", "Indices": "int64"}, k=2), rand(3, 5))
    case("old-unique", lambda x: legacy_op("unique", {"X": x}, {"Out": "int64", "Index": "int32"}, dtype=2), given([5, 2, 5, 9, 1, 2], "int64"))
    case("old-unique-with-counts", lambda x: legacy_op("unique_with_counts", {"X": x}, {"Out": "int64", "Index": "int32", "Count": "int32"}, dtype=2), given([5, 2, 5, 9, 1, 2], "int64"))
