"""What users write: layers and in-place calls, mixed indexing, Python control flow, and small whole networks."""

import paddle
import paddle.nn.functional as F
from paddle import distribution as D
from paddle import nn
from paddle.static import nn as static
from paddle.vision import ops as V
from record import Module, case, flags, given, ints, rand

X, WIDE, IMAGE, VOLUME = rand(3, 4), rand(2, 3, 4), rand(2, 4, 7, 6), rand(1, 2, 4, 5, 6)
POSITIVE, UNIT = rand(3, 4, low=0.5, high=3), rand(3, 4, low=0.1, high=0.9)
ALL = slice(None)


def n(value, dtype="int64"):
    return given(value, dtype)


def put(x, index, value):
    return paddle.static.setitem(x.clone(), index, value)


def each(*layers):
    return Module(lambda m, *xs: [layer(*xs) for layer in m.all], all=nn.LayerList(layers))


# In place

case("in-place-trigonometry", lambda x: [f(x * 1) for f in (paddle.cos_, paddle.tan_, paddle.sin_, paddle.acos_, paddle.atan_, paddle.sinh_, paddle.tanh_, paddle.logit_, paddle.erf_)], UNIT)
case("in-place-logarithms", lambda x: [f(x * 1) for f in (paddle.log_, paddle.log2_, paddle.log10_, paddle.expm1_, paddle.lgamma_, paddle.digamma_, paddle.i0_, paddle.trunc_, paddle.frac_, paddle.neg_, paddle.square_)], POSITIVE)
case("in-place-binary", lambda x, y: [f(x * 1, y) for f in (paddle.divide_, paddle.multiply_, paddle.remainder_, paddle.floor_divide_, paddle.hypot_)], X, POSITIVE)
case("in-place-comparisons", lambda x, y: [f(x * 1, y) for f in (paddle.equal_, paddle.less_than_, paddle.greater_equal_, paddle.logical_and_, paddle.logical_or_)], ints(3, 4, high=3), ints(4, high=3))
case("in-place-bits", lambda x, y: [f(x * 1, y) for f in (paddle.bitwise_and_, paddle.bitwise_xor_, paddle.bitwise_left_shift_, paddle.bitwise_right_shift_)], ints(3, 4, low=-9, dtype="int32"), ints(4, high=5, dtype="int32"))
case("in-place-masks", lambda x: ((x * 1).masked_fill_(x > 0, 3.0), (x * 2).triu_(1), (x * 3).tril_(-1), paddle.where_(x > 0, x * 4, x), (x * 5).cast_("int32"), (x * 6).t_()), X)
case("in-place-index", lambda x, i: ((x * 1).index_add_(i, 0, x[:2]), (x * 2).index_put_((i,), x[:2]), (x * 3).index_fill_(i, 1, 9.0)), X, n([2, 0]))
case("in-place-chain", lambda x: (x * 1).add_(x).scale_(0.5, 1.0).clip_(-0.5, 2.0).exp_().sqrt_().reciprocal_().subtract_(x), X)

# Layers

case("pad-layers", lambda: each(nn.Pad2D([1, 0, 2, 3], "reflect"), nn.Pad2D(2, "circular", data_format="NHWC"), nn.ZeroPad2D([0, 1, 2, 0]), nn.Pad2D([3, 1, 0, 2], "replicate")), IMAGE, layer=True, dynamic=True)
case("pad-layers-integers", lambda: each(nn.Pad1D([2, 1], value=7), nn.Pad1D(1, "replicate", data_format="NLC")), ints(2, 3, 4), layer=True)
case("upsample-layers", lambda: each(nn.Upsample(scale_factor=[1.7, 0.6], mode="bicubic"), nn.UpsamplingBilinear2D(size=[1, 9]), nn.UpsamplingNearest2D(scale_factor=2.5), nn.Upsample(size=[3, 4], mode="area")), IMAGE, layer=True, also=[(rand(1, 4, 5, 11),)])
case("pool-layers-3d", lambda: each(nn.MaxPool3D(3, 2, 1, ceil_mode=True), nn.AvgPool3D([2, 3, 2], 2, "SAME"), nn.AdaptiveAvgPool3D([3, None, 4]), nn.AdaptiveMaxPool3D(3, return_mask=True), nn.AvgPool3D(2, divisor_override=3)), VOLUME, layer=True)
case("pool-layers-1d", lambda: each(nn.MaxPool1D(3, 2, 1, return_mask=True), nn.AvgPool1D(4, 3, 1, exclusive=False, ceil_mode=True), nn.AdaptiveAvgPool1D(13), nn.AdaptiveMaxPool1D(4)), rand(2, 3, 9), layer=True, also=[(rand(1, 3, 14),)])
case("pool-window-misses-image", lambda x: (F.max_pool2d(x, 2, 3, 1, ceil_mode=True), F.max_pool2d(x, 1, 2, ceil_mode=True)), rand(1, 2, 8, 5), also=[(rand(1, 2, 4, 8),)])
case("power-pool-layers", lambda: each(nn.LPPool2D(3, 3, 2, ceil_mode=True), nn.LPPool2D(float("inf"), 2), nn.FractionalMaxPool2D([3, 4], random_u=0.3)), rand(1, 2, 7, 8, low=0.1), layer=True)
case("activation-layers-0d", lambda: each(nn.CELU(0.7), nn.Softsign(), nn.LogSigmoid(), nn.Hardshrink(0.2), nn.Softplus(2, 1), nn.SELU(), nn.Mish(), nn.RReLU(), nn.Tanhshrink(), nn.LogSoftmax(), nn.Softmax(), nn.PReLU()), rand(), layer=True)
case("activation-layers-empty", lambda: each(nn.GELU(), nn.Softmax(), nn.Hardswish(), nn.LayerNorm(4), nn.Linear(4, 2), nn.GLU()), X, layer=True, also=[(rand(0, 4),)])
case("channel-layers", lambda: each(nn.Softmax2D(), nn.Maxout(2), nn.ChannelShuffle(2), nn.PixelShuffle(2), nn.Dropout2D(), nn.AlphaDropout(), nn.Dropout(0.3, axis=1, mode="downscale_in_infer")), IMAGE, layer=True, also=[(rand(1, 4, 3, 2),)])
case("weight-and-spectral-norm", lambda: each(nn.utils.weight_norm(nn.Conv1D(3, 2, 3, dilation=2, padding="SAME")), nn.utils.spectral_norm(nn.Conv1DTranspose(3, 2, 4, 2, 1))), rand(2, 3, 9), layer=True)
case("conv-padding-modes", lambda: each(nn.Conv2D(4, 4, 3, padding=2, padding_mode="circular", groups=4), nn.Conv2D(4, 2, [1, 3], padding=1, padding_mode="reflect"), nn.Conv2DTranspose(4, 6, 3, 2, output_padding=1, groups=2, dilation=2)), IMAGE, layer=True, also=[(rand(1, 4, 4, 9),)])
case("distance-layers", lambda: each(nn.CosineSimilarity(-1), nn.PairwiseDistance(1.5, keepdim=True), nn.PairwiseDistance(float("-inf")), nn.SmoothL1Loss("none", 0.4), nn.KLDivLoss("batchmean"), nn.PoissonNLLLoss(full=True), nn.BCEWithLogitsLoss(reduction="sum"), nn.MultiLabelSoftMarginLoss()), X, UNIT, layer=True, dynamic=True)
case("triplet-losses", lambda a, b, c: (F.triplet_margin_with_distance_loss(a, b, c, swap=True), F.cosine_embedding_loss(a, b, paddle.to_tensor([1, -1, -1]), 0.1, "none"), F.gaussian_nll_loss(a, b, c.abs())), X, rand(3, 4), rand(3, 4))
case("multi-label-margin", lambda x, y: F.multi_label_margin_loss(x, y, "none"), X, n([[3, 0, -1, 1], [1, -1, -1, -1], [0, 1, 2, -1]]))
case("bilinear-product", lambda: nn.Bilinear(4, 4, 3), X, rand(3, 4), layer=True, also=[(rand(1, 4), rand(1, 4))])
case("region-layers", lambda x, b, k: (V.RoIAlign(2, 0.5)(x, b, k), V.RoIPool((2, 3))(x, b, k), V.PSRoIPool(1)(x, b, k)), IMAGE, given([[0.2, 1.1, 4.3, 5.2], [1.2, 0.3, 9.4, 3.1], [2.1, 2.2, 2.3, 2.4]]), n([1, 2], "int32"))
case("cell-over-time", lambda: nn.RNN(nn.LSTMCell(4, 3), is_reverse=True), WIDE, layer=True, also=[(rand(1, 6, 4),)])
case("cells-both-ways-with-lengths", lambda: Module(lambda m, x, k: m.rnn(x, sequence_length=k), rnn=nn.BiRNN(nn.GRUCell(4, 3), nn.GRUCell(4, 3))), WIDE, n([3, 1]), layer=True)
case("cell-time-major", lambda: nn.RNN(nn.SimpleRNNCell(4, 5, "relu"), time_major=True), WIDE, layer=True, also=[(rand(4, 1, 4),)])
case("transformer-whole", lambda: nn.Transformer(4, 2, 1, 1, 8, activation="gelu", normalize_before=True), WIDE, rand(2, 2, 4), layer=True, also=[(rand(1, 5, 4), rand(1, 4, 4))])

# Functions

case("newer-aliases", lambda x: (paddle.msort(x), paddle.clamp(x, -1, 1), paddle.cat([x, x], dim=1), paddle.argwhere(x > 0), paddle.swapdims(x, 0, 1), paddle.ger(x[0], x[1]), paddle.true_divide(x, x + 5)), X)
case("vector-dot", lambda x, y: (paddle.vecdot(x, y), paddle.linalg.vecdot(x, y, axis=0)), X, POSITIVE)
case("division-modes", lambda x, y: (paddle.div(x, y, rounding_mode="trunc"), paddle.div(x, y, rounding_mode="floor"), paddle.sub(x, y, alpha=2), paddle.add(x, y, alpha=3)), ints(3, 4, low=-9), ints(4, low=1))
case("division-modes-float", lambda x, y: (paddle.div(x, y, rounding_mode="trunc"), paddle.div(x, y, rounding_mode="floor")), X, UNIT)
case("mixed-types", lambda x, i: (x * 2 + i.astype("float32"), i / 2, i * 0.5, 2**i, 7 // (i + 1), -7 % (i + 1), 1 - i, x**2, 2.0**x, (i > 3) & (x > 0), ~(i > 3)), X, ints(3, 4))
case("promoted-floats", lambda x, y: (x + y, x / y, paddle.maximum(x, y), x > y, paddle.where(x > 0, x, y)), X, rand(4, low=1, dtype="float64"))
case("where-scalars", lambda x: (paddle.where(x > 0, 1.0, 0.0), paddle.where(x > 0, x, paddle.full_like(x, float("-inf"))).exp(), *paddle.where(x > 0)), X, dynamic=True)
case("booleans-summed", lambda b: (b.sum(), b.astype("int32").cumsum(1), b.any(0), paddle.count_nonzero(b, 1), b.flip(0), paddle.stack([b, b]), b.t(), paddle.tril(b)), flags(3, 4), dynamic=True)
case("bytes-image", lambda x: ((x.astype("float32") / 255).transpose([0, 3, 1, 2]), x[..., ::-1], x.reshape([0, -1])), ints(1, 4, 5, 3, high=256, dtype="uint8"), also=[(ints(2, 3, 2, 3, high=256, dtype="uint8"),)])
case("sizes-in-arithmetic", lambda x: (x / paddle.shape(x)[1].astype("float32") ** 0.5, paddle.arange(paddle.shape(x)[1] - 1, -1, -2), paddle.eye(paddle.shape(x)[0]), paddle.linspace(0, 1, paddle.shape(x)[1].astype("int32")), x.numel()), X, also=[(rand(2, 7),)])
case("top-k-of-size", lambda x: paddle.topk(x, paddle.minimum(paddle.shape(x)[1], paddle.full([], 3, paddle.shape(x).dtype))), X, also=[(rand(2, 2),)])
case("statistics-dynamic", lambda x: (x.std(1), x.var([0, 2], unbiased=False), x.median(1), paddle.quantile(x, [0.2, 0.9], 2), x.logsumexp([0, -1]), paddle.nanmean(x, 0), paddle.diff(x, 2)), WIDE, also=[(rand(5, 3, 4),)])
case("zero-d-everything", lambda x: (x.sum(), x.argmax(), x.cumsum(), *x.topk(1), x.sort(), x.flatten(), x.tile([2]), x.expand([2, 1]), x.prod(), x.logsumexp(), x[None], x[...], paddle.stack([x, x]), x.std(unbiased=False)), rand())
case("empty-selection", lambda x: (x[x > 5].sum(), paddle.gather(x, paddle.nonzero(x[:, 0] > 5).flatten()) @ x.t(), paddle.concat([x[x > 5], x[0]]), x[x > 5].argsort()), X, also=[(X * 9,)])
case("einsum-attention", lambda q, k: (paddle.einsum("bhid,bhjd->bhij", q, k), paddle.einsum("...d,...d->...", q, k), paddle.einsum("bhid,bhjd,bhje->bie", q, k, k)), IMAGE, rand(2, 4, 7, 6), also=[(rand(1, 4, 2, 6), rand(1, 4, 2, 6))])
case("segments", lambda x, i: [f(x, i) for f in (paddle.geometric.segment_sum, paddle.geometric.segment_mean, paddle.geometric.segment_min, paddle.geometric.segment_max)], X, n([0, 0, 3], "int32"))
case("swiglu", lambda x, y: (paddle.incubate.nn.functional.swiglu(x, y), paddle.incubate.nn.functional.swiglu(x)), X, POSITIVE)
case("identity-loss", lambda x: (paddle.incubate.identity_loss(x, "mean"), paddle.incubate.identity_loss(x, "none")), X)
case("accuracy", lambda x, y: paddle.metric.accuracy(x, y, 2), X, ints(3, 1, high=4))
case("normal-density", lambda m, s, x: (D.Normal(m, s).log_prob(x), D.Normal(m, s).entropy(), D.Laplace(m, s).cdf(x), D.kl_divergence(D.Normal(m, s), D.Normal(x, s * 2))), X, POSITIVE, UNIT)
case("beta-density", lambda a, x: (D.Beta(a, a + 1).log_prob(x), D.Dirichlet(a).entropy(), D.Gumbel(x, a).log_prob(x * 2)), POSITIVE, UNIT)
case("categorical-density", lambda p, i: (D.Categorical(p).entropy(), D.Categorical(p).probs(i), D.Bernoulli(p).entropy()), UNIT, n([2, 0]))
case("mel-features", lambda: each(paddle.audio.features.LogMelSpectrogram(sr=800, n_fft=32, hop_length=8, n_mels=6, f_min=10.0, top_db=40.0), paddle.audio.features.MFCC(sr=800, n_mfcc=4, n_fft=32, hop_length=16, n_mels=6)), rand(2, 96), layer=True)
case("picture-transforms", lambda x: (paddle.vision.transforms.normalize(x, [0.5] * 3, [0.2] * 3), paddle.vision.transforms.resize(x, (4, 9)), paddle.vision.transforms.hflip(x), paddle.vision.transforms.center_crop(x, 3), paddle.vision.transforms.to_grayscale(x)), rand(3, 6, 7, low=0, high=1))
# The engine refuses this one: the packed weights have a layout for each kind of GPU.
case("weight-only-quantised", lambda w: paddle.nn.quant.weight_quantize(w.astype("float16"), arch=80)[1].astype("float32"), rand(64, 64))
case("area-under-curve", lambda p, y: paddle.static.auc(F.softmax(p), y, num_thresholds=5), rand(12, 2), ints(12, 1, high=2), also=[(rand(3, 2), ints(3, 1, high=1))])
case("beam-search-over-lstm", lambda: Module(lambda m, h: nn.dynamic_decode(nn.BeamSearchDecoder(m.cell, 0, 1, 3, m.embed, m.head), (h, h), 4, return_length=True)[::2], cell=nn.LSTMCell(4, 4), embed=nn.Embedding(7, 4), head=nn.Linear(4, 7)), X, layer=True)
case("masked-attention", lambda q, mask: F.scaled_dot_product_attention(q, q, q, mask), rand(1, 3, 2, 8), rand(1, 2, 3, 3))
# Earlier releases cut off the digits on a CPU, and round on a GPU.
if paddle.__version__.startswith("3.3"):
    case("halves-in-the-middle", lambda x: (x.astype("float16").astype("float32"), x.astype("bfloat16").astype("float32"), (x * 100).astype("int8").astype("bool")), X)

# Indexing

case("index-apart", lambda x, i, j: (x[i, :, j], x[..., i, 1], x[1, ::-2, i], x[i[:, None], j]), IMAGE, n([1, 0, -1]), n([2, -3, 0]))
case("index-lists", lambda x: (x[[1, 0], [2, 1]], x[:, [True, False, True]], x[[[0], [1]], :, [1, 3]], x[None, ..., [0]]), WIDE)
case("index-masks", lambda x: (x[x[:, :, 0] > 0], x[:, x[0, :, 0] > 0], x[x[:, 0, 0] > -3, 1:, -1], x[..., x[0, 0] > 0]), WIDE, also=[(rand(3, 2, 5),)])
case("index-by-scalars", lambda x, i: (x[i], x[:, i:], x[:, :i, i], x[..., i : i + 2], x[-i]), WIDE, n(1), also=[(rand(3, 4, 5), n(2))])
case("index-true-false", lambda x: (x[True], x[False], x[0, True]), X)
case("assign-apart", lambda x, i, v: (put(x, (i, ALL, i), v), put(x, (ALL, i), 0.5), put(x, (1, i), 2.0)), WIDE, n([1, 0]), rand(3))
case("assign-masks", lambda x: (put(x, x > 0, 0.0), put(x, x[:, :, 0] > 0, x[0, 0]), put(x, (ALL, x[0, :, 0] > 0), -1)), WIDE, also=[(rand(3, 2, 5),)])
case("assign-steps", lambda x: (put(x, (..., slice(0, None, 2)), x[..., 1::2].sin()), put(x, (ALL, slice(None, None, -1)), x), put(x, (None, -1), 3), put(x, (ALL, slice(5, 9)), 1.0)), WIDE, also=[(rand(1, 2, 6),)])
case("assign-booleans", lambda b, i: (put(b, (ALL, i), True), put(b, (slice(1, None), 0), False)), flags(3, 4), n(2))
case("along-axis-integer-mean", lambda x, i, v: [x.put_along_axis(i, v, 1, "mean", own, False) for own in (True, False)], ints(3, 4, low=-9), ints(3, 4, high=3), ints(3, 4, low=-9))
case("along-axis", lambda x, i: (x.take_along_axis(i, 1), x.put_along_axis(i, 1.5, 1, "add"), x.put_along_axis(i, x[:, :1], 1, "mul"), paddle.index_sample(x, i), paddle.take(x, i * 7, "wrap")), X, ints(3, 1, high=4), also=[(rand(2, 4), ints(2, 1, high=4))])

# Python control flow


def breaks_and_continues(x, k):
    total = paddle.zeros_like(x)
    for i in range(k):
        if i % 2 == 1:
            continue
        total = total + x * i.astype("float32")
        if total.abs().sum() > 40:
            break
    return total


def walks_rows(x):
    rows = []
    for i, row in enumerate(x):
        rows.append(row * 2 + paddle.cast(paddle.to_tensor(i), "float32"))
    return paddle.stack(rows), paddle.concat(rows)


def pops(x, k):
    kept = []
    for _ in range(k):
        x = x * 1.5
        kept.append(x)
    last = kept.pop()
    return last + kept[0], paddle.concat(kept), paddle.to_tensor(len(kept))


def joins_conditions(x, y):
    if x.sum() > 0 and not y.sum() > 0 or x.max() > 50:
        z = x + y
    elif x.min() < -5:
        z = x * y
    else:
        z = x - y
    return z if z.mean() > 0 else -z


def returns_from_loop(x):
    for i in range(paddle.shape(x)[0]):
        if x[i].sum() > 3:
            return x[i]
    return x.mean(0)


def nested_table(x):
    table = paddle.zeros_like(x)
    for i in range(1, paddle.shape(x)[0]):
        for j in range(1, paddle.shape(x)[1]):
            table[i, j] = paddle.maximum(table[i - 1, j], table[i, j - 1]) + x[i, j]
    return table


def casts_in_python(x):
    k = int(x.abs().sum())
    return x * float(x.max()), paddle.arange(k % 5 + 1), paddle.full([2], len(x), "int64")


def keeps_a_dictionary(x, k):
    state = {"a": x, "b": x * 0}
    while k > 0:
        state = {"a": state["a"] * 0.5, "b": state["b"] + state["a"]}
        k -= 1
    return state["a"], state["b"]


def counts_down(x):
    y = x[0]
    for i in range(paddle.shape(x)[0] - 1, -1, -1):
        y = y * 0.5 + x[i]
    return y


def greedy_suppression(scores, overlap):
    order = scores.argsort(descending=True)
    keep = paddle.zeros([0], "int64")
    while paddle.shape(order)[0] > 0:
        best = order[0:1]
        keep = paddle.concat([keep, best])
        near = paddle.gather(paddle.gather(overlap, best).flatten(), order)
        order = paddle.masked_select(order, paddle.logical_and(near < 0.5, order != best))
    return keep


def caches_by_layer(x, k):
    caches = [(x[:0], x[:0]) for _ in range(2)]
    y = x[:1]
    for _ in range(k):
        caches = [(paddle.concat([keys, y]), paddle.concat([values, y * 0.5])) for keys, values in caches]
        y = paddle.tanh(caches[0][0].mean(0, keepdim=True) + caches[1][1].sum(0, keepdim=True))
    return y, caches[1][1]


def first_pass_differs(x, k):
    state = None
    for _ in range(k):
        state = x if state is None else state * x
    return state


def appends_sometimes(x):
    kept = [x[0]]
    for row in x:
        if row.sum() > 0:
            kept.append(row)
    return paddle.stack(kept)


def counts_in_python(x):
    steps, scale, found = 0, 1.0, False
    while x.abs().max() > 0.3:
        x = x * 0.5
        steps += 1
        scale *= 2
        found = True
    return x, steps, scale, found


def branches_differ_in_rank(x):
    if x.sum() > 0:
        y = x.flatten()
    else:
        y = x[:2]
    return y * 2, y.sum()


def no_boxes(x):
    kept = paddle.gather(x, paddle.nonzero(x[:, 0] > 0).flatten())
    if paddle.shape(kept)[0] == 0:
        kept = paddle.to_tensor([[-1.0, 0.0, 0.0, 0.0]])
    return kept, kept[:, 1:].max(1)


def splits_by_counts(x, counts):
    start, means = paddle.zeros([], "int64"), []
    for i in range(paddle.shape(counts)[0]):
        means.append(paddle.expand(x[start : start + counts[i]].mean(0, keepdim=True), [counts[i], 4]))
        start = start + counts[i]
    return paddle.concat(means)


def rewrites_list(x, k):
    parts = [x, x + 1]
    for _ in range(k):
        parts[0], parts[1] = parts[1], parts[0] + parts[1]
    return [a * b for a, b in zip(parts, (2, 3))]


def chooses_in_inner_loop(x, k):
    i = paddle.zeros_like(k)
    while i < k:
        j = paddle.zeros_like(k)
        while j < i:
            x = x + 1 if j % 2 == 0 else x * 0.5
            j += 1
        i += 1
    return x


def keeps_state_in_layer(m, x, k):
    m.total = x * 0
    for _ in range(k):
        m.total = m.total + m.layer(x)
    return m.total


def differentiates(m, x):
    x.stop_gradient = False
    y = paddle.tanh(m.layer(x))
    return y, paddle.static.gradients(y, x)[0]


case("loop-caches-by-layer", caches_by_layer, X, n(3), also=[(rand(2, 4), n(1))])
case("loop-first-pass-differs", first_pass_differs, X, n(3))
case("loop-appends-sometimes", appends_sometimes, X, also=[(POSITIVE[:2],), (-UNIT,)])
case("loop-counts-in-python", counts_in_python, X, also=[(X * 0.01,)])
case("if-branches-differ-in-rank", branches_differ_in_rank, UNIT, also=[(-UNIT,)])
case("if-no-boxes", no_boxes, UNIT, also=[(-UNIT[:2],)])
case("loop-splits-by-counts", splits_by_counts, rand(5, 4), n([2, 3]), also=[(X, n([1, 1, 1]))])
case("loop-rewrites-list", rewrites_list, X, n(3), also=[(X, n(0))])
case("loop-in-loop-chooses", chooses_in_inner_loop, X, n(4), also=[(X, n(1))])
case("loop-keeps-state-in-layer", lambda: Module(keeps_state_in_layer, layer=nn.Linear(4, 4)), X, n(2), layer=True)
# The engine refuses this one: it has no lowerings for the operators of a saved backward pass.
case("saved-gradient", lambda: Module(differentiates, layer=nn.Linear(4, 2)), X, layer=True)
case("loop-breaks-and-continues", breaks_and_continues, X, n(9), also=[(X, n(0)), (X * 0.1, n(4))])
case("loop-walks-rows", walks_rows, X, also=[(rand(1, 4),)])
case("loop-pops", pops, X, n(3), also=[(X, n(2))])
case("if-joins-conditions", joins_conditions, POSITIVE, -UNIT, also=[(X * 9 - 9, UNIT), (UNIT, POSITIVE)])
case("loop-returns", returns_from_loop, POSITIVE, also=[(-rand(2, 4, low=0),)])
case("loop-nested-table", nested_table, X, also=[(rand(1, 3),), (rand(4, 2),)])
case("python-casts", casts_in_python, X, also=[(rand(2, 4),)])
case("loop-dictionary", keeps_a_dictionary, X, n(3), also=[(X, n(0))])
case("loop-counts-down", counts_down, X, also=[(rand(1, 4),)])
case("loop-greedy-suppression", greedy_suppression, rand(6), rand(6, 6, low=0, high=0.8), also=[(rand(1), rand(1, 1))])
case("switch-and-case", lambda x, i: (static.switch_case(i, {1: lambda: x + 1, 4: lambda: x * 2}, lambda: -x), static.case([(i > 3, lambda: x[:1]), (i > 0, lambda: x[1:2])], lambda: x[2:])), X, n([4], "int32"), also=[(X, n([1], "int32")), (X, n([0], "int32"))])

# Small networks


def deformable_detector(m, image, size):
    feature = F.silu(m.stem(image))
    h, w = paddle.shape(feature)[2], paddle.shape(feature)[3]
    ys, xs = paddle.meshgrid(paddle.arange(h).astype("float32"), paddle.arange(w).astype("float32"))
    centres = (paddle.stack([xs, ys], -1).reshape([1, -1, 2]) + 0.5) / paddle.stack([w, h]).astype("float32")
    memory = m.norm(feature.flatten(2).transpose([0, 2, 1]))
    _, chosen = paddle.topk(m.score(memory).max(-1), 4, axis=1)
    batch = paddle.arange(paddle.shape(image)[0]).astype("int64").unsqueeze(-1).tile([1, 4])
    where = paddle.stack([batch, chosen], -1)
    query = paddle.gather_nd(memory, where)
    anchors = paddle.gather_nd(paddle.log(centres / (1 - centres)).tile([paddle.shape(image)[0], 1, 1]), where)
    grid = F.sigmoid(anchors).unsqueeze(2) + m.offset(query).reshape([0, 0, 3, 2]) * 0.1
    query = query + F.grid_sample(feature, 2 * grid - 1, align_corners=False).mean(-1).transpose([0, 2, 1])
    scores, index = paddle.topk(F.sigmoid(m.score(query)).flatten(1), 4)
    boxes = paddle.gather_nd(F.sigmoid(m.box(query)), paddle.stack([batch, index // 3], -1)) * size.flip(1).tile([1, 2]).unsqueeze(1)
    return paddle.concat([(index % 3).unsqueeze(-1).astype("float32"), scores.unsqueeze(-1), boxes], -1).reshape([-1, 6])


def anchor_free_detector(m, image):
    feature = F.hardswish(m.stem(image))
    feature = feature * F.hardsigmoid(m.gate(F.adaptive_avg_pool2d(feature, 1)))
    _, _, h, w = feature.shape
    ys, xs = paddle.meshgrid(paddle.arange(end=h) + 0.5, paddle.arange(end=w) + 0.5)
    points = paddle.stack([xs, ys], -1).astype("float32").reshape([-1, 2])
    reach = m.project(F.softmax(m.box(feature).reshape([-1, 4, 3, h * w]).transpose([0, 2, 3, 1]), 1)).squeeze(1).abs()
    near, far = paddle.split(reach, 2, -1)
    return V.matrix_nms(paddle.concat([points - near, points + far], -1), F.sigmoid(m.score(feature)).flatten(2), 0.3, 0.2, 20, 8, background_label=-1, normalized=False)[:2]


def mask_head(m, feature, boxes):
    count = paddle.shape(boxes)[0:1].astype("int32")
    parts, restore, counts = V.distribute_fpn_proposals(boxes, 2, 3, 3, 12, rois_num=count)
    pooled = paddle.gather(paddle.concat([V.roi_align(feature, part, k, 2, 0.5 ** (i + 1)) for i, (part, k) in enumerate(zip(parts, counts))]), restore.flatten())
    masks = F.sigmoid(m.up(pooled))
    labels = m.score(pooled.flatten(1)).argmax(1)
    masks = paddle.gather_nd(masks, paddle.stack([paddle.arange(count[0]).astype("int64"), labels], 1)).unsqueeze(1)
    x0, y0, x1, y1 = paddle.split(boxes, 4, 1)
    gx, gy = (paddle.arange(6.0) - x0) / (x1 - x0) * 2 - 1, (paddle.arange(5.0) - y0) / (y1 - y0) * 2 - 1
    grid = paddle.stack([gx[:, None, :].expand([-1, 5, 6]), gy[:, :, None].expand([-1, 5, 6])], 3)
    return F.grid_sample(masks, grid, align_corners=False)[:, 0], labels


def generates(m, tokens, limit):
    keys = m.embed(tokens)
    done = paddle.zeros_like(tokens[:, :1]).astype("bool")
    while paddle.shape(tokens)[1] < limit and not paddle.all(done):
        query = keys[:, -1:]
        logits = m.head(F.softmax(paddle.matmul(query, keys, transpose_y=True) * 0.5) @ keys)[:, 0]
        seen = paddle.index_sample(logits, tokens)
        logits = paddle.put_along_axis(logits, tokens, paddle.where(seen < 0, seen * 3, seen / 3), 1, broadcast=False)
        ranked = F.softmax(logits).sort(descending=True)
        floor = paddle.where(ranked.cumsum(-1) < 0.7, ranked, ranked[:, :1].expand_as(ranked)).min(-1, keepdim=True)
        token = paddle.where(F.softmax(logits) >= floor, logits, paddle.full_like(logits, -1e4)).argmax(-1, keepdim=True)
        token = paddle.where(done, paddle.zeros_like(token), token)
        done = paddle.logical_or(done, token == 1)
        tokens = paddle.concat([tokens, token], 1)
        keys = paddle.concat([keys, m.embed(token)], 1)
    return tokens


def rotary_block(m, x, mask):
    t = paddle.shape(x)[1]
    normed = x * paddle.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
    q, k, v = paddle.split(m.mix(normed).reshape([0, 0, 4, 4]), [2, 1, 1], 2)
    angle = paddle.outer(paddle.arange(t).astype("float32"), 1 / 100 ** (paddle.arange(0, 4, 2).astype("float32") / 4)).tile([1, 2])[None, :, None]
    q, k = [z * angle.cos() + paddle.concat([-z[..., 2:], z[..., :2]], -1) * angle.sin() for z in (q, k)]
    q, k, v = [z.transpose([0, 2, 1, 3]) for z in (q, k.repeat_interleave(2, 2), v.tile([1, 1, 2, 1]))]
    allowed = paddle.tril(paddle.ones([t, t], "bool"))[None, None] & mask[:, None, None, :]
    scores = paddle.matmul(q, k, transpose_y=True) + paddle.where(allowed, 0.0, -1e9).astype("float32")
    return (F.softmax(scores) @ v).transpose([0, 2, 1, 3]).flatten(2)


def conformer(m, x, lengths):
    y = m.shrink(x.unsqueeze(1)).transpose([0, 2, 1, 3]).flatten(2)
    t = paddle.shape(y)[1]
    scores = paddle.matmul(y, y, transpose_y=True)
    shifted = F.pad(scores, [1, 0], data_format="NCL").reshape([0, t + 1, t])[:, 1:]
    valid = F.sequence_mask(lengths // 2, t.astype("int32"), "int32").astype("bool").unsqueeze(1)
    y = F.softmax(paddle.where(valid.expand_as(scores), scores + shifted, paddle.full_like(scores, -1e4))) @ y
    y = F.swish(m.depthwise(F.pad(F.glu(y.transpose([0, 2, 1]), 1), [2, 0], data_format="NCL")))
    best = F.log_softmax(y, 1).argmax(1)
    return y, paddle.unique_consecutive(best[0])


def speech_synthesis(m, phones):
    hidden = m.embed(phones)
    durations = paddle.clip(paddle.round(m.duration(hidden).exp() * 2), 1, 4).astype("int64").flatten()
    frames = paddle.repeat_interleave(hidden, durations, 0)
    pitch = paddle.bucketize(frames[:, 0], paddle.linspace(-1, 1, 5))
    return paddle.tanh(m.up(F.leaky_relu(frames + m.embed(pitch), 0.1).t().unsqueeze(0))).flatten()


def forecaster(m, x):
    mean, deviation = x.mean(1, keepdim=True).detach(), paddle.sqrt(x.var(1, keepdim=True, unbiased=False) + 1e-5)
    x = (x - mean) / deviation
    trend = F.avg_pool1d(paddle.concat([x[:, :1].tile([1, 2, 1]), x, x[:, -1:].tile([1, 2, 1])], 1).transpose([0, 2, 1]), 5, 1)
    spectrum = paddle.fft.rfft(x.transpose([0, 2, 1]) - trend)
    correlation = paddle.fft.irfft(spectrum * paddle.conj(paddle.fft.rfft(trend)), 12)
    _, delay = paddle.topk(correlation.mean([0, 1]), 2)
    season = paddle.roll(correlation, -delay[0:1], -1) + spectrum.abs().mean(-1, keepdim=True)
    return m.head(season + trend).transpose([0, 2, 1]) * deviation + mean


def shifted_windows(m, x):
    h, w = paddle.shape(x)[1], paddle.shape(x)[2]
    padded = F.pad(x, paddle.stack([h * 0, (2 - w % 2) % 2, h * 0, (2 - h % 2) % 2]).astype("int32"), data_format="NHWC")
    rows, columns = paddle.shape(padded)[1] // 2, paddle.shape(padded)[2] // 2
    windows = paddle.roll(padded, (-1, -1), (1, 2)).reshape([-1, rows, 2, columns, 2, 4]).transpose([0, 1, 3, 2, 4, 5]).reshape([-1, 4, 4])
    merged = m.attend(windows).reshape([-1, rows, columns, 2, 2, 4]).transpose([0, 1, 3, 2, 4, 5]).reshape([-1, rows * 2, columns * 2, 4])
    return paddle.roll(merged, (1, 1), (1, 2))[:, :h, :w]


def table_decoder(m, feature):
    batch = paddle.shape(feature)[0]
    hidden, token, steps = paddle.zeros([batch, 4]), paddle.zeros([batch], "int64"), paddle.zeros([batch, 6, 5])
    for i in range(paddle.to_tensor(6)):
        context = (F.softmax(paddle.tanh(feature + hidden.unsqueeze(1)).sum(-1, keepdim=True), 1) * feature).sum(1)
        hidden, _ = m.cell(paddle.concat([context, F.one_hot(token, 5)], 1), hidden)
        logits = m.head(hidden)
        token = logits.argmax(1)
        steps[:, i, :] = logits
        if (token == 4).all():
            break
    return steps


BOXES = given([[1.2, 0.4, 5.1, 4.3], [0.3, 0.6, 15.2, 14.1], [2.1, 1.7, 4.4, 6.2]])
case("net-deformable-detector", lambda: Module(deformable_detector, stem=nn.Conv2D(3, 8, 3, 2, 1), norm=nn.LayerNorm(8), score=nn.Linear(8, 3), offset=nn.Linear(8, 6), box=nn.Linear(8, 4)), rand(1, 3, 8, 8), given([[80, 60]]), layer=True, also=[(rand(2, 3, 6, 10), given([[30, 50], [9, 7]]))])
case("net-anchor-free-detector", lambda: Module(anchor_free_detector, stem=nn.Conv2D(3, 4, 3, 2, 1), gate=nn.Conv2D(4, 4, 1), box=nn.Conv2D(4, 12, 1), project=nn.Conv2D(3, 1, 1), score=nn.Conv2D(4, 2, 1)), rand(1, 3, 8, 8), layer=True, also=[(rand(2, 3, 8, 8),)])
case("net-mask-head", lambda: Module(mask_head, up=nn.Conv2DTranspose(4, 3, 2, 2), score=nn.Linear(16, 3)), rand(1, 4, 8, 8), BOXES, layer=True, also=[(rand(1, 4, 8, 8), BOXES[:1])])
case("net-generation", lambda: Module(generates, embed=nn.Embedding(9, 4), head=nn.Linear(4, 9)), n([[3, 5], [2, 7]]), n(7, "int32"), layer=True, also=[(n([[4, 2, 6]]), n(3, "int32")), (n([[8]]), n(5, "int32"))])
case("net-rotary-block", lambda: Module(rotary_block, mix=nn.Linear(4, 16)), WIDE, given([[1, 1, 0], [1, 1, 1]], "bool"), layer=True, also=[(rand(1, 5, 4), given([[1, 0, 1, 1, 1]], "bool"))])
case("net-conformer", lambda: Module(conformer, shrink=nn.Conv2D(1, 2, 3, 2), depthwise=nn.Conv1D(3, 3, 3, groups=3)), rand(2, 11, 7), n([11, 6]), layer=True, also=[(rand(1, 15, 7), n([12]))])
case("net-speech-synthesis", lambda: Module(speech_synthesis, embed=nn.Embedding(9, 4, padding_idx=0), duration=nn.Linear(4, 1), up=nn.Conv1DTranspose(4, 1, 6, 3, 2, 1)), n([3, 0, 8, 1]), layer=True, also=[(n([5]),)])
case("net-forecaster", lambda: Module(forecaster, head=nn.Linear(12, 3)), rand(2, 12, 3), layer=True, also=[(rand(1, 12, 3),)])
case("net-shifted-windows", lambda: Module(shifted_windows, attend=nn.MultiHeadAttention(4, 2)), rand(1, 5, 4, 4), layer=True, also=[(rand(2, 2, 3, 4),)])
case("net-table-decoder", lambda: Module(table_decoder, cell=nn.GRUCell(9, 4), head=nn.Linear(4, 5)), WIDE, layer=True, also=[(rand(1, 5, 4),)])
