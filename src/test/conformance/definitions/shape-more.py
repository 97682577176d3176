"""Rarer forms of the operators that reshape, slice and index, and harder branches, loops and tensor arrays."""

import paddle
from paddle import Tensor
from paddle.static import nn as static
from record import case, flags, given, ints, legacy_op, rand

X, WIDE = rand(3, 4), rand(2, 3, 4)
UP, DOWN = given([[1.5, -0.5, 2], [0.25, 3, -1]]), given([[-1.5, 0.5, -2], [-0.25, -3, 1]])
ALL = slice(None)


def n(value: object, dtype: str = "int64") -> object:
    return given(value, dtype)


def put(x: Tensor, index: object, value: object) -> Tensor:
    return paddle.static.setitem(x.clone(), index, value)


def parts(z: Tensor) -> Tensor:
    return paddle.as_real(z)


# Shapes

case("reshape-zero-copies", lambda x: (x.reshape([0, -1]), x.reshape([0, 0, 2, 2]), x.reshape([-1, 0, 4])), WIDE, also=[(rand(5, 3, 4),)])
case("reshape-empty-dynamic", lambda x: (x.reshape([-1, 2, 2]), x.flatten()), X, also=[(rand(0, 4),)])
case("reshape-empty-moves-zero", lambda x: (x.reshape([3, 0]), x.reshape([2, 5, 0])), rand(0, 3))
case("reshape-tensor-zero-and-rest", lambda x, s: x.reshape(s), WIDE, n([0, -1], "int32"), also=[(WIDE, n([-1, 0], "int32"))])
case("in-place-shapes", lambda x: ((x + 1).reshape_([4, 6]), (x + 2).unsqueeze_([0, -1]), (x[:1] + 3).squeeze_(0), (x + 4).flatten_(1)), WIDE)
case("in-place-transpose", lambda x: (x + 1).transpose_([2, 0, 1]), WIDE)
case("squeeze-forms", lambda x: (x.squeeze([0, 0]), x.squeeze([-1, 1]), x.squeeze([]), x.squeeze([2, 0])), rand(1, 3, 1, 1))
case("squeeze-all-dynamic", lambda x: x.squeeze() * 2, rand(1, 3, 1), also=[(rand(2, 1, 2),), (rand(1, 1, 1),)])
case("unsqueeze-forms", lambda x: (x.unsqueeze([2, 0]), x.unsqueeze([-1, -1]), x.unsqueeze([0, 0, 3]), x.unsqueeze([1, -4])), X)
case("unsqueeze-list-of-tensors", lambda x, a: x.unsqueeze([a, 0]), X, n([1], "int32"), also=[(X, n([-1], "int32"))])
case("transposes", lambda x: (x.T, x.mT, paddle.swapaxes(x, 0, 2), paddle.matrix_transpose(x)), WIDE)
case("transpose-0d", lambda x: x.transpose([]), rand())
case("flip-forms", lambda x: (x.flip([-1, 0]), x.flip([]), x.flip(1)), WIDE, also=[(rand(0, 1, 2),)])
case("roll-forms", lambda x: (x.roll(-7), x.roll([13, -9], [-1, 0]), x.roll(0, 1)), WIDE, also=[(rand(1, 5, 2),)])
case("roll-empty", lambda x: (x.roll(1, 0), x.roll(2, 1), x.roll(1)), rand(0, 3))
case("concat-skips-empty-of-other-shape", lambda x, y: paddle.concat([x, y, x], 1), X, rand(3, 0), dynamic=True)
case("concat-many", lambda x: paddle.concat([x * i for i in range(40)], -1), X)
case("stack-empty", lambda x: paddle.stack([x, x], -1), rand(0, 3))
case("split-many", lambda x: paddle.split(x, [1] * 39 + [-1], 1)[37:], rand(2, 42))
case("split-dynamic-equal", lambda x: paddle.split(x, 3, -1), rand(2, 6), also=[(rand(1, 9),), (rand(0, 3),)], refuse=[((rand(2, 7),), ["split"])])
case("split-list-of-tensors", lambda x, a: paddle.split(x, [a, -1, 1], 1), X, n([1], "int32"), also=[(X, n([2], "int32"))])
case("unbind-negative", lambda x: paddle.unbind(x, -2), WIDE, also=[(rand(1, 3, 2),)])
case("expand-tensor-keeps", lambda x, s: x.expand(s), rand(3, 1), n([2, -1, 4], "int32"), also=[(rand(3, 1), n([1, 3, -1], "int32"))])
case("expand-keeps-dynamic", lambda x: (x.expand([2, -1, -1]), x.expand([-1, 5])), rand(3, 1), also=[(rand(1, 1),)])
case("expand-as-higher-rank", lambda x, y: x.expand_as(y), rand(4), WIDE, also=[(rand(1), rand(1, 2, 5))])
case("tile-zero-and-empty", lambda x: (x.tile([0, 2]), x[:0].tile([2, 2])), X)
case("broadcast-tensors-dynamic", lambda x, y, z: paddle.broadcast_tensors([x, y, z]), rand(2, 1), rand(3), rand(), also=[(rand(1, 4), rand(1), rand())])
case("repeat-interleave-flat", lambda x, r: (x.repeat_interleave(2), x.repeat_interleave(r)), rand(2, 2), n([0, 3, 1, 0], "int32"))
case("repeat-interleave-dynamic", lambda x: (x.repeat_interleave(3, 0), x.repeat_interleave(1, 1)), X, also=[(rand(1, 2),)])
case("repeat-interleave-output-size", lambda x, r: x.repeat_interleave(r, 0, output_size=4), X, n([1, 0, 3]))
case("repeat-interleave-none", lambda x, r: x.repeat_interleave(r, 0), X, n([0, 0, 0]))
case("crop-rest", lambda x: (paddle.crop(x, [-1, 2, -1], [1, 0, 2]), paddle.crop(x, [1, 2, 3])), WIDE)
case("diagonal-forms", lambda x: (x.diagonal(-1, 2, 0), x.diagonal(2, -2, -1), x.diagonal(1, 1, 0)), WIDE)
case("diagonal-outside", lambda x: (x.diagonal(4), x.diagonal(-3)), X)
case("diagonal-scatter-forms", lambda x, y: paddle.diagonal_scatter(x, y, -1, 2, 0), WIDE, rand(3, 2))
case("fill-diagonal", lambda x, y: [paddle._C_ops.fill_diagonal(*form) for form in ((x, 5.0, 0, False), (x, -1.0, 1, True), (x, 2.0, -1, False), (y, 9, 0, True))], rand(7, 3), ints(3, 3, 3))
case("fill-diagonal-operator", lambda x: legacy_op("fill_diagonal", {"X": x}, {"Out": "float32"}, value=3.0, offset=1, wrap=True), rand(7, 3))
case("detach", lambda x: (x.detach() + 1, x.clone()), X)
case("to-cpu", lambda x: x.cpu() + 1, X)
case("assign-into", lambda x, y: paddle.assign(y, x + 1) * 2, X, rand(2))
case("permute-and-repeat", lambda x: (x.permute(2, 0, 1), x.repeat(2, 1, 1, 2), paddle.ravel(x)), WIDE)
case("combinations", lambda x: (paddle.combinations(x, 2), paddle.combinations(x, 3, True)), rand(4))
case("old-flatten", lambda x: [legacy_op("flatten2", {"X": x}, {"Out": "float32", "XShape": "float32"}, axis=a)[0] for a in (0, 1, 2)], WIDE)
case("old-expand", lambda x: legacy_op("expand", {"X": x}, {"Out": "float32"}, expand_times=[2, 3]), X)
case("old-reverse", lambda x: legacy_op("reverse", {"X": x}, {"Out": "float32"}, axis=[0, -1]), WIDE)
case("old-crop", lambda x, y: legacy_op("crop", {"X": x, "Y": y}, {"Out": "float32"}, offsets=[1, 1]), X, rand(2, 2))
case("old-lookup", lambda w, i: legacy_op("lookup_table", {"W": w, "Ids": i}, {"Out": "float32"}, padding_idx=1), X, ints(2, 5, 1, high=3))
case("complex-shapes", lambda x, y: [parts(f(paddle.complex(x, y))) for f in (
    lambda z: z.reshape([2, 6]).transpose([1, 0]), lambda z: paddle.concat([z, z])[1:5:2], lambda z: z.flip(0).roll(1, 1),
    lambda z: z[1].unsqueeze(0).tile([2, 1, 1]), lambda z: paddle.stack(paddle.unbind(z), 1))], X, rand(3, 4))
case("complex-indexing", lambda x, y, i: [parts(f(paddle.complex(x, y))) for f in (
    lambda z: paddle.gather(z, i), lambda z: z[i], lambda z: put(z, 1, z[0]), lambda z: put(z, (ALL, 2), 1 + 2j), lambda z: z.diagonal())], X, rand(3, 4), n([2, 0]))

# Slices

case("step-backward-bounds", lambda x: (x[3:-1:-1], x[-100::-1], x[2:-100:-2], x[100:0:-3], x[-2:-5:-1]), rand(6))
case("step-backward-dynamic", lambda x: (x[::-1, ::-2], x[-1, ::-1], x[None, :0:-1, 1]), X, also=[(rand(2, 5),)])
case("step-tensor-position-last", lambda x, i: x[i, ::2], X, n(1), also=[(X, n(-1))])
case("slice-int32-bounds", lambda x, a, b: paddle.slice(x, [1, 0], [a, 0], [b, 10**9]), X, n([1], "int32"), n([-1], "int32"))
case("slice-position-shape-only", lambda x: paddle.shape(x[2]), X, dynamic=True, refuse=[((rand(2, 4),), ["slice"])])
case("slice-0d", lambda x: (x[None], x[...], x[None, ..., None]), rand())
case("set-0d", lambda x: put(x, ..., 3.0), rand())
case("set-tensor-position", lambda x, i, y: (put(x, i, 5.0), put(x, (ALL, i), y)), X, n(1), rand(3), also=[(X, n(-2), rand(3))])
case("set-tensor-position-last", lambda x, i: put(x, i, 5.0), X, n(1), also=[(X, n(-1))])
case("set-backward", lambda x, y: (put(x, slice(None, None, -1), y), put(x, (ALL, slice(2, None, -2)), y[:, :2])), X, rand(3, 4))
case("set-tensor-step", lambda x, s: put(x, (ALL, slice(0, 4, s)), 0.0), X, n(2), also=[(X, n(3))])
case("set-nones", lambda x, y: (put(x, (1, ALL, None), y.reshape([3, 1, 4])), put(x, (0, ..., None), y.unsqueeze(-1))), WIDE, X)
case("set-other-type", lambda x, y: put(x, 1, y), X, ints(4))
case("set-large-integer", lambda x: put(x, 1, 2**53 + 1), ints(3))
case("set-bools", lambda x: (put(x, 0, True), put(x, (ALL, 1), False)), flags(2, 3))
case("set-dynamic", lambda x, y: put(x, (ALL, slice(1, None)), y), X, rand(3, 1), also=[(rand(2, 2), rand(1, 1))])
case("set-augmented", lambda x: put(x, (slice(1, None), 0), x[1:, 0] * 2 + x[:-1, 1]), X, dynamic=True)
case("set-mask-values", lambda x, y: put(x, x[:, 0] > 0, y), given([[1, 2], [-1, 3], [4, 5]]), rand(2, 2))
case("set-mask-none", lambda x: put(x, x > 100, 1.0), X)
case("set-mask-and-positions", lambda x, m, i: put(x, (m, i), 7.0), X, given([True, False, True], "bool"), n([3, 0]))
case("set-separated-positions", lambda x, i, y: put(x, (i, ALL, i), y), WIDE, n([1, 0]), rand(2, 3))
case("set-list", lambda x: put(x, ([0, -1], slice(1, 3)), [1.0, 2.0]), X)

# Indices

case("pick-true", lambda x: (x[True], x[False], x[:, True]), X)
case("pick-mask-and-positions", lambda x, m, i: (x[m, i], x[m, 1:3], x[..., i]), X, given([True, False, True], "bool"), n([3, -4]))
case("pick-nothing", lambda x, i: (x[i], x[:, i], x[x > 100]), X, ints(0))
case("pick-with-none", lambda x, i: (x[i, None, 1:], x[1, i, ::-1]), WIDE, n([[1], [0]], "int32"))
case("gather-empty-index", lambda x, i: paddle.gather(x, i), X, n([1]), also=[(X, ints(0))])
case("gather-shape-only", lambda x, i: paddle.shape(paddle.gather(x, i)), X, n([1]), refuse=[((X, n([30])), ["gather"])])
case("gather-like-torch", lambda x, i: paddle.gather(x, dim=1, index=i), X, ints(2, 2, high=4))
case("gather-nd-whole", lambda x, i: paddle.gather_nd(x, i), X, ints(2, 0))
case("gather-nd-one-element", lambda x, i: paddle.gather_nd(x, i), X, n([2, 1], "int32"), refuse=[((X, n([0, 4], "int32")), ["gather_nd"])])
case("gather-nd-dynamic-depth", lambda x, i: paddle.gather_nd(x, i), WIDE, ints(0, 2, high=2), also=[(WIDE, ints(3, 2, high=2))])
case("scatter-spare-updates", lambda x, i, y: paddle.scatter(x, i, y), X, n([2]), rand(2, 4))
case("scatter-empty", lambda x, i, y: paddle.scatter(x, i, y, False), X, n([2]), rand(1, 4), also=[(X, ints(0), rand(0, 4))])
case("scatter-vector-in-place", lambda x, i, y: (x + 1).scatter_(i, y), ints(5), n([4, 0, 4], "int32"), ints(3))
case("scatter-nd-add-whole", lambda x, i, y: paddle.scatter_nd_add(x, i, y), X, ints(2, 0), rand(2, 3, 4))
case("scatter-nd-add-deep", lambda x, i, y: paddle.scatter_nd_add(x, i, y), WIDE, ints(2, 3, 2, high=2), rand(2, 3, 4))
case("scatter-like-torch", lambda x, i, y: (paddle.scatter_add(x, 1, i, y), paddle.scatter_reduce(x, 1, i, y, "amax")), X, ints(2, 3, high=4), X + 1)
for way in ("add", "mul", "mean", "amax", "amin"):
    case(
        f"put-along-axis-{way}-forms",
        lambda x, i, y, way=way: [paddle.put_along_axis(z, i, y.astype(z.dtype), -1, way, own) for own in (True, False) for z in (x, x.astype("int64"))],
        rand(2, 4, low=-9, high=9), n([[0, 0, 3], [1, 1, 1]]), rand(2, 3, low=-9, high=9),
    )
case("put-along-axis-smaller", lambda x, i, y: paddle.put_along_axis(x, i, y, 0, broadcast=False), X, n([[2, 0]]), rand(2, 3))
case("put-along-axis-negative", lambda x, i, y: paddle.put_along_axis(x, i, y, 1), X, n([[-1], [0], [-3]], "int32"), rand(3, 1))
case("take-along-dim", lambda x, i: paddle.take_along_dim(x, i, 1), X, ints(3, 2, high=4))
case("take-along-axis-wider-index", lambda x, i: paddle.take_along_axis(x, i, 1), rand(1, 4), ints(3, 6, high=4))
case("index-add-forms", lambda x, i, y: paddle.index_add(x, i, -1, y), ints(2, 4), n([3, 3, 0], "int32"), ints(2, 3))
case("index-put-rows", lambda x, i, y: paddle.index_put(x, (i,), y, True), WIDE, n([[1, -1], [0, 1]], "int32"), rand(4))
case("index-select-empty", lambda x, i: paddle.index_select(x, i, 1), X, n([1], "int32"), also=[(X, ints(0, dtype="int32"))])
case("masked-select-0d", lambda x, m: paddle.masked_select(x, m), rand(), given(True, "bool"), also=[(rand(), given(False, "bool"))])
case("masked-fill-widens", lambda x, m: paddle.masked_fill(x, m, 2), ints(4), flags(3, 1))
case("nonzero-forms", lambda x: (paddle.nonzero(x), *paddle.nonzero(x, as_tuple=True)), ints(2, 3, 2, high=2), also=[(ints(1, 2, 2, high=1),)])
case("embedding-0d-and-empty", lambda w, i, j: [paddle.nn.functional.embedding(k, w, padding_idx=-1) for k in (i, j)], X, n(2, "int32"), ints(0, 2))
case("multiplex-three", lambda x, i: paddle.multiplex([x, x * 2, -x], i), WIDE, n([[2], [1]], "int32"))

# Control flow


def branch_changes_rank(x: Tensor) -> Tensor:
    return static.cond(x.sum() > 0, lambda: x.flatten()[:4].reshape([2, 2]), lambda: x[:1] * 2).sum(-1)


def branch_cannot_fit(x: Tensor, y: Tensor) -> Tensor:
    if x.sum() > 0:
        x = x + 1
    else:
        x = x + y.reshape([-1])[: paddle.shape(x)[1]]
    return x


def sets_in_one_branch(x: Tensor) -> Tensor:
    if x.sum() > 0:
        y = x * 2
    z = x + 1
    if x.sum() > 0:
        z = z + y
    return z


def first_set_in_loop(x: Tensor, count: Tensor) -> Tensor:
    for i in range(count):
        y = x * i.astype("float32")
    return y


def swaps(x: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    a, b = x, x * 2
    for _ in range(count):
        a, b = b + 0, a + b
    return a, b


def nested_with_exits(x: Tensor, count: Tensor) -> Tensor:
    for i in range(count):
        if i % 2 == 1:
            continue
        for j in range(i + 1):
            x = x + j.astype("float32")
            if x.sum() > 30:
                break
    return x


def returns_from_loop(x: Tensor, count: Tensor) -> Tensor:
    for _ in range(count):
        x = x * 2
        if x.max() > 10:
            return x - 100
    return x


def pops(x: Tensor, count: Tensor) -> tuple[Tensor, ...]:
    items = []
    for i in range(count):
        items.append(x + i.astype("float32"))
    first = items.pop(0)
    second = items.pop(-2)
    return first, second, paddle.concat(items, 1)


def slices_list(x: Tensor, count: Tensor) -> tuple[Tensor, ...]:
    items = []
    for i in range(count):
        items.append(x * i.astype("float32"))
    return items[-1], items[count - 2], paddle.concat(items[1:3]), paddle.concat(items[:-1])


def overwrites_list(x: Tensor, count: Tensor) -> Tensor:
    items = []
    for _ in range(count):
        items.append(x)
    for i in range(1, count):
        items[i] = items[i - 1] * 2
    return paddle.stack(items)


def appends_in_branch(x: Tensor, count: Tensor) -> Tensor:
    items = [x]
    for i in range(count):
        if i % 2 == 0:
            items.append(x[:1] * i.astype("float32"))
    return paddle.concat(items)


def joins_with_sizes(x: Tensor, stack: bool) -> tuple[Tensor, Tensor]:
    array = paddle.tensor.create_array("float32", [x, x * 2])
    return paddle.tensor.manipulation.tensor_array_to_tensor(array, 1, stack)


def integer_list(x: Tensor, count: Tensor) -> Tensor:
    items = []
    for i in range(count):
        items.append(x.argmax(1) + i)
    return paddle.stack(items, 1)


def decodes(x: Tensor, count: Tensor) -> Tensor:
    cache = paddle.zeros([paddle.shape(x)[0], 8, 3])
    for i in range(count):
        cache[:, i] = x
        x = cache[:, : i + 1].mean(1).tanh() + x
    return cache


def grows_from_empty(x: Tensor, count: Tensor) -> Tensor:
    seen = x[:0]
    for i in range(count):
        if i > 0:
            x = x + seen[-1]
        seen = paddle.concat([seen, x])
    return seen


def loop_over_complex(x: Tensor, count: Tensor) -> Tensor:
    z = paddle.complex(x, -x)
    for _ in range(count):
        if x.sum() > 0:
            z = z * z
    return parts(z)


def picks_by_logic(x: Tensor) -> Tensor:
    return x * 2 if x.sum() > 0 and not x.max() > 5 or x.min() < -20 else x.abs()


def no_results(x: Tensor) -> Tensor:
    if x.sum() > 0:
        paddle.static.Print(x, first_n=1, summarize=1)
    return x + 1


def passes(*counts: int) -> list[tuple[object, object]]:
    return [(DOWN[:1], n(count)) for count in counts]


case("branch-changes-shape", branch_changes_rank, UP, also=[(DOWN,)])
case("branch-slices-by-shape", branch_cannot_fit, UP, X, also=[(DOWN, X)])
case("sets-in-one-branch", sets_in_one_branch, UP, also=[(DOWN,)])
case("first-set-in-loop", first_set_in_loop, UP, n(3), also=passes(1))
case("loop-swaps", swaps, UP, n(3), also=passes(0, 1))
case("nested-with-exits", nested_with_exits, UP, n(7), also=passes(0, 4))
case("returns-from-loop", returns_from_loop, UP, n(7), also=passes(0, 2))
case("list-pops", pops, UP, n(5), also=passes(3))
case("list-slices", slices_list, UP, n(5), also=passes(2))
case("list-overwrites", overwrites_list, UP, n(4), also=passes(1))
case("list-appends-in-branch", appends_in_branch, UP, n(5), also=passes(0))
case("list-of-integers", integer_list, UP, n(3), also=passes(1))
case("array-sizes-joined", lambda x: joins_with_sizes(x, False), UP)
case("array-sizes-stacked", lambda x: joins_with_sizes(x, True), UP)
case("decoder-cache", decodes, UP, n(8), also=passes(0, 3))
case("grows-from-empty", grows_from_empty, UP, n(3), also=[(DOWN, n(0))])
case("loop-over-complex", loop_over_complex, UP, n(2), also=passes(1))
case("picks-by-logic", picks_by_logic, UP, also=[(DOWN,), (UP * 9,), (DOWN * 9,)])
case("branch-without-results", no_results, DOWN, also=[(UP,)])


def static_rnn(x: Tensor, first: Tensor, reverse: bool) -> list[Tensor]:
    """The operator that Paddle saved for an RNN cell before 2.5."""
    program = paddle.static.default_main_program()
    outer, scale = program.current_block(), first.mean()
    block = program._create_block()
    step = block.create_var(name=x.name, shape=x.shape[1:], dtype=x.dtype)
    state = block.create_var(name="state", shape=first.shape, dtype=first.dtype)
    following = (step + state * scale).tanh()
    given = [paddle.assign(v) for v in (following, step - state, following)]
    program._rollback()
    outputs = [outer.create_var(name=v.name, shape=x.shape, dtype=x.dtype) for v in given[:2]]
    scopes = outer.create_var(type=paddle.base.core.VarDesc.VarType.STEP_SCOPES)
    outer.append_op(
        type="recurrent",
        inputs={"inputs": [x], "initial_states": [first], "parameters": [scale]},
        outputs={"outputs": outputs, "step_scopes": [scopes]},
        attrs={"has_states": True, "ex_states": [state.name], "states": [given[2].name], "sub_block": block, "reverse": reverse},
    )
    return outputs


def by_rows(x: Tensor, mask: Tensor) -> list[Tensor]:
    yes, no = legacy_op("split_lod_tensor", {"X": x, "Mask": mask}, {"OutTrue": "float32", "OutFalse": "float32"}, level=0)
    return legacy_op("merge_lod_tensor", {"X": x, "Mask": mask, "InTrue": yes * 2, "InFalse": no - 1}, {"Out": "float32"}, level=0)


case("old-recurrent", lambda x, h: static_rnn(x, h, False), WIDE, X, also=[(rand(5, 1, 4), X[:1])])
case("old-recurrent-reverse", lambda x, h: static_rnn(x, h, True)[1], rand(4, 3, 4), X)
case("old-if-else", lambda x, m: by_rows(x, m), X, given([[True], [False], [True]], "bool"))
case("embedding-scaled-gradient", lambda w, i: paddle.nn.functional.embedding(i, w, padding_idx=1, scale_grad_by_freq=True), X, n([[0, 1, 2]]))


def integers_first_set_in_loop(x: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    for _ in range(count):
        best, positive = x.argmax(1), x > 0
        x = -x
    return best, positive


def integers_set_in_one_branch(x: Tensor) -> Tensor:
    if x.sum() > 0:
        best = x.argmax(1)
    x = x + 1
    if x.sum() > 6:
        x = x + best.astype("float32").unsqueeze(1)
    return x


def integers_returned_early(x: Tensor) -> Tensor:
    if x.sum() > 0:
        if x.max() > 5:
            return x.argmin(1)
        x = -x
    return x.argmax(1)


def python_numbers(x: Tensor, count: Tensor) -> tuple[Tensor, ...]:
    total, steps, seen = 0.0, 0, False
    while steps < count:
        total = total + x.sum().astype("float64")
        steps += 1
        seen = True
    return total, steps, seen


def counter_changes_type(x: Tensor) -> Tensor:
    total = 0
    for i in range(paddle.shape(x)[0]):
        total = total + x[i]
    return total


def branch_picks_number(x: Tensor) -> Tensor:
    factor = 2
    if x.sum() > 0:
        factor = x.max()
    return x * factor


case("types-first-set-in-loop", integers_first_set_in_loop, UP, n(2), also=passes(1))
case("types-set-in-one-branch", integers_set_in_one_branch, UP, also=[(DOWN,)])
case("types-returned-early", integers_returned_early, UP, also=[(DOWN,), (UP * 9,)])
case("types-python-numbers", python_numbers, UP, n(2), also=passes(1))
case("types-counter-changes", counter_changes_type, UP, also=[(DOWN[:1],)])
case("types-branch-picks-number", branch_picks_number, UP, also=[(DOWN,)])


def scalar_set_in_one_branch(x: Tensor, count: Tensor) -> Tensor:
    for i in range(count):
        if x.sum() > 0:
            last = i
    return last


def size_or_number(x: Tensor) -> tuple[Tensor, Tensor]:
    width = paddle.shape(x)[0]
    if width > 1:
        width = 1
    return x[:width], width


def pads_to_multiple(x: Tensor) -> Tensor:
    spare = paddle.shape(x)[0] % 4
    if spare != 0:
        x = paddle.concat([x, paddle.zeros([4 - spare, 3])])
    return x.reshape([-1, 4, 3])


def counts_while_tensor(x: Tensor) -> tuple[Tensor, Tensor]:
    steps, scale = 0, 1
    while x.abs().max() > 0.5:
        x, steps, scale = x / 2, steps + 1, scale * 0.5
    return steps, scale


case("types-scalar-in-one-branch", scalar_set_in_one_branch, UP, n(3), also=[(UP[:1], n(1))])
case("types-size-or-number", size_or_number, UP, also=[(DOWN[:1],)])
case("types-pads-to-multiple", pads_to_multiple, UP, also=[(rand(4, 3),), (rand(5, 3),)])
case("types-counts-halvings", counts_while_tensor, UP, also=[(DOWN * 9,)])
case("types-empty-zero-sizes", lambda x: [paddle.shape(x.reshape(s)) for s in ([0, 0, 2, 2], [0, -1], [0, -1, 4])], rand(2, 0, 4))


def suppresses(scores: Tensor) -> Tensor:
    order, kept = scores.argsort(descending=True), []
    while paddle.shape(order)[0] > 0:
        kept.append(order[:1])
        order = paddle.masked_select(order, (order - order[0]).abs() > 1)
    return paddle.concat(kept)


def sums_list(x: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    items = []
    for i in range(count):
        items.append(x * i.astype("float32"))
    total = x * 0
    for item in items:
        total = total + item
    return total, len(items)


def writes_in_branch_in_loop(x: Tensor, count: Tensor) -> Tensor:
    out = paddle.zeros([4, 3])
    for i in range(count):
        if i % 2 == 0:
            out[i] = x[0]
        else:
            out[i, 1:] = x[0, :2] * 2
    return out


def by_array_functions(x: Tensor, count: Tensor) -> tuple[Tensor, Tensor]:
    first = paddle.zeros([1], "int64")

    def step(i: Tensor, array: Tensor) -> list[Tensor]:
        paddle.tensor.array_write(paddle.tensor.array_read(array, i) * 2, i + 1, array)
        return [i + 1, array]

    i, array = static.while_loop(lambda i, _: i < count, step, [first, paddle.tensor.array_write(x, first)])
    return paddle.tensor.array_read(array, i), paddle.tensor.array_length(array)


def empties_are_skipped(x: Tensor) -> Tensor:
    found = paddle.nonzero(x[:, 0] > 0)
    if paddle.shape(found)[0] == 0:
        return paddle.zeros([1, 3])
    return paddle.gather(x, found.squeeze(1))


case("flow-suppresses", suppresses, rand(9), also=[(rand(1),)])
case("flow-sums-list", sums_list, UP, n(3), also=passes(1))
case("flow-writes-in-branch", writes_in_branch_in_loop, UP, n(4), also=passes(0, 1))
case("flow-array-functions", lambda x, count: by_array_functions(x, count), UP, n([0]), also=[(UP, n([3]))])
case("flow-empties-are-skipped", empties_are_skipped, UP, also=[(DOWN,)])
