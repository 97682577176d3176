"""Forms of the layers, losses and quantisers that nn.py and quant.py leave out."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import paddle
import paddle.nn.functional as F
from oracle import PIR
from paddle import _C_ops, nn
from record import Module, case, given, ints, legacy_op, rand

LATEST = paddle.__version__ >= "3.3"


def old(kind: str, inputs: dict[str, Any], outputs: str = "Out", **attributes: Any) -> list[Any]:
    return list(legacy_op(kind, inputs, dict.fromkeys(outputs.split(), "float32"), **attributes))


# Activations

EDGES = given([-np.inf, -80, -21, -1, -0.5, 0, 0.5, 1, 21, 80, np.inf])
case("activations-at-thresholds", lambda x: (F.hardshrink(x), F.softshrink(x), F.thresholded_relu(x), F.softplus(x, 2, 1)), EDGES[1:-1], exact=True)
case("activations-at-infinity", lambda x: (F.elu(x), F.selu(x), F.celu(x, 2), F.leaky_relu(x), F.hardtanh(x), F.relu6(x), F.softplus(x)), EDGES, exact=True)
case("activations-negative-parameters", lambda x: (F.elu(x, -0.5), F.celu(x, -1.5), F.softplus(x, -2, 3), F.thresholded_relu(x, -1)), rand(3, 9))
case("activations-in-place", lambda x: (F.relu_(x + 1), F.elu_(x + 1), F.softmax_(x + 1), F.leaky_relu_(x + 1), F.hardtanh_(x * 2)), rand(3, 5))
case("softmax-0d", lambda x: (F.softmax(x), F.log_softmax(x), F.softmax(x, 0)), rand())
case("softmax-empty-batch", lambda x: (F.softmax(x), F.log_softmax(x)), rand(2, 3), also=[(rand(0, 3),)])
case("maxout-last-axis", lambda x: (F.maxout(x, 3, -1), F.maxout(x, 2, 1)), rand(2, 4, 3, 6), also=[(rand(1, 4, 5, 6),)])
case("prelu-element", lambda x, a: _C_ops.prelu(x, a, "NCHW", "element") if PIR else old("prelu", dict(X=x, Alpha=a), mode="element"), rand(2, 3, 2, 4), rand(1, 3, 2, 4))
case("prelu-ranks", lambda x, y, a: (F.prelu(x, a), F.prelu(y, a, "NLC"), F.prelu(x[0, 0, 0], a[:1])), rand(2, 3, 4), rand(2, 4, 3), rand(3))
case("gumbel-softmax-certain", lambda x: (F.gumbel_softmax(x, 0.5).round(), F.gumbel_softmax(x, hard=True, axis=0)), np.eye(3, dtype="float32") * 900)

# Convolutions and pools

case("conv-empty-batch", lambda x, w: F.max_pool2d(F.conv2d(x, w, padding=1), 2), rand(1, 2, 4, 4), rand(3, 2, 3, 3), also=[(rand(0, 2, 4, 4), rand(3, 2, 3, 3))] if LATEST else [])
case("conv3d-depthwise", lambda: nn.Conv3D(3, 6, (2, 3, 1), (1, 2, 1), 1, (2, 1, 1), groups=3), rand(2, 3, 4, 5, 3), layer=True)
case("conv-transpose-size-dynamic", lambda x, w: F.conv2d_transpose(x, w, stride=3, output_size=[12, 10]), rand(1, 2, 4, 3), rand(2, 3, 2, 2), also=[(rand(2, 2, 4, 3), rand(2, 3, 2, 2))])
case("conv-transpose-size-like-other", lambda x, w, y: F.conv2d_transpose(x, w, stride=2, padding=1, output_size=paddle.shape(y)), rand(1, 2, 4, 3), rand(2, 3, 3, 3), rand(8, 5), also=[(rand(1, 2, 3, 5), rand(2, 3, 3, 3), rand(5, 10))])
case("conv-transpose-same-dilated", lambda x, w: (F.conv2d_transpose(x, w, stride=(1, 3), padding="SAME", dilation=2), F.conv2d_transpose(x, w, stride=2, padding=2, dilation=3, output_padding=1)), rand(1, 2, 5, 4), rand(2, 3, 4, 3))
case("conv3d-transpose-size", lambda x, w: (F.conv3d_transpose(x, w, stride=2, output_size=[5, 6, 7]), F.conv3d_transpose(x, w, stride=2, padding=[0, 1, 1, 0, 1, 1], output_padding=1, groups=2)), rand(1, 2, 2, 3, 3), rand(2, 3, 2, 2, 2))
case("conv1d-transpose-size", lambda x, w: (F.conv1d_transpose(x, w, stride=3, output_size=[13]), F.conv1d_transpose(x, w, stride=2, padding=[1, 0], output_padding=1)), rand(2, 2, 4), rand(2, 3, 3))
case("pool-inclusive", lambda x: [F.avg_pool2d(x, 3, 2, p, c, False) for p in (1, [0, 2, 1, 0], "SAME") for c in (False, True)], rand(1, 2, 6, 7), also=[(rand(2, 2, 5, 4),)])
case("pool3d-inclusive", lambda x: [F.avg_pool3d(x, (2, 3, 3), 2, p, c, False) for p in ((0, 1, 1), "SAME") for c in (False, True)], rand(1, 2, 4, 6, 5))
case("pool-valid-ceil", lambda x: (F.max_pool2d(x, 3, 2, "SAME", ceil_mode=True), F.max_pool3d(x.unsqueeze(0), 2, 2, "VALID"), F.avg_pool1d(x[0], 4, 3, "SAME")), rand(2, 2, 6, 7))
case("pool-adaptive-larger", lambda x: (F.adaptive_avg_pool2d(x, (7, 9)), F.adaptive_max_pool2d(x, (5, 6), True), F.adaptive_max_pool2d(x, 1, True)), rand(1, 2, 3, 4), also=[(rand(2, 2, 8, 5),)])
case("pool-adaptive-keeps-size", lambda x: (F.adaptive_avg_pool2d(x, (None, 2)), F.adaptive_max_pool2d(x, (2, None)), F.adaptive_avg_pool3d(x.unsqueeze(0), (None, 2, None))), rand(1, 2, 3, 4))
case("pool-adaptive-index", lambda x: (F.adaptive_max_pool3d(x, (2, 3, 2), True), F.adaptive_max_pool1d(x[0, 0], 3, True)), rand(2, 2, 3, 5, 7, dtype="float64"))
case("pool-index-padded", lambda x: (F.max_pool2d(x, (3, 2), (2, 1), 1, True), F.max_pool3d(x.unsqueeze(0), 2, 1, 1, True)), rand(2, 2, 5, 4), also=[(rand(3, 2, 4, 6),)])
case("unpool-overlapping", lambda x: F.max_unpool2d(*F.max_pool2d(x, 3, 2, 1, True), 3, 2, 1), rand(2, 2, 5, 7), also=[(rand(1, 2, 5, 7),)])
case("unpool-index-out-of-range", lambda x, i: F.max_unpool2d(x, i, 2), rand(1, 1, 1, 2), given([[[[5, 2]]]], "int32"), refuse=[((rand(1, 1, 1, 2), given([[[[i, 2]]]], "int32")), "unpool") for i in (8, -1)])
if PIR:
    case("pool-lp", lambda x: (F.lp_pool2d(x, float("inf"), 2), F.lp_pool2d(x, 4, 3, 2, 1, True, "NHWC"), F.lp_pool2d(x, 1, 2, padding="SAME"), F.lp_pool2d(x.abs(), -2, 2)), rand(1, 5, 6, 4))
    case("pool-fractional", lambda x: [F.fractional_max_pool2d(x, o, k, u, True) for o, k, u in [((4, 5), None, 0.9), (3, 2, 0.5), ((1, 6), None, 0.1), (5, (3, 2), 0.77)]], rand(2, 2, 11, 13), also=[(rand(1, 2, 9, 17),)])
    case("pool3d-fractional", lambda x: [F.fractional_max_pool3d(x, (2, 3, 4), k, 0.6, True) for k in (None, 2)], rand(1, 2, 5, 7, 9))
    case("pool-fractional-drawn", lambda x: F.fractional_max_pool2d(x, 3).max([2, 3]), rand(1, 2, 6, 6))

# Norms

case("batch-norm-twice", lambda: Module(lambda m, x: m.norm(m.norm(x)), norm=nn.BatchNorm2D(3)), rand(2, 3, 2, 2), layer=True)
case("batch-norm-float64", lambda x, m, v: F.batch_norm(x, m, v, v, m, epsilon=1e-4), rand(2, 3, 4, dtype="float64"), rand(3, dtype="float64"), rand(3, low=0.5, dtype="float64"))
case("group-norm-ranks", lambda: Module(lambda m, x, y: (m.a(x), m.b(y)), a=nn.GroupNorm(3, 6), b=nn.GroupNorm(6, 6, 0.1, bias_attr=False)), rand(4, 6), rand(2, 6, 3, 2), layer=True, also=[(rand(1, 6), rand(1, 6, 2, 5))])
case("instance-norm-2d-input", lambda x: F.instance_norm(x, eps=0.1) + x, rand(3, 4))
case("layer-norm-flat-weights", lambda x, w: F.layer_norm(x, [3, 4], w, -w), rand(2, 3, 4), rand(12))
case("spectral-norm-hook", lambda: nn.utils.spectral_norm(nn.Conv2D(2, 3, 2)), rand(1, 2, 3, 3), layer=True)
case("weight-norm-hook", lambda: nn.utils.weight_norm(nn.Conv2D(2, 3, 2), dim=1), rand(1, 2, 3, 3), layer=True)
case("local-response-norm-ranks", lambda x, y: (F.local_response_norm(x, 3, 0.5), F.local_response_norm(y, 2, 0.5, data_format="NDHWC")), rand(2, 5, 3), rand(1, 2, 2, 3, 4))

# Resampling

WAYS = [dict(align_corners=True), dict(align_mode=0), dict(align_mode=1)]
for mode, shape, layout in [("linear", (13,), "NCW"), ("bilinear", (13, 17), "NCHW"), ("bicubic", (13, 17), "NCHW"), ("trilinear", (5, 7, 13), "NCDHW")]:
    resize = partial(F.interpolate, mode=mode, data_format=layout)
    sizes = [23, 9, 4][: len(shape)]
    case(f"{mode}-float64", lambda x, f=resize, s=sizes: [f(x, s, **way) for way in WAYS], rand(1, 1, *shape, dtype="float64"))
    case(f"{mode}-one-output", lambda x, f=resize: [f(x, **size, **way) for way in WAYS for size in (dict(size=[1] * (x.ndim - 2)), dict(scale_factor=[1.5 / s for s in x.shape[2:]]))], rand(1, 2, *shape))
    case(f"{mode}-one-input", lambda x, f=resize, s=sizes: [f(x, s, **way) for way in WAYS], rand(1, 2, *[1] * len(shape)))
case("interpolate-scale-precision", lambda x: [F.interpolate(x, scale_factor=s, mode=m) for s in (0.7, [0.9, 0.29]) for m in ("nearest", "bilinear")], rand(1, 1, 10, 100), also=[(rand(1, 1, 90, 10),)])
case("interpolate-scale-precision-static", lambda x: [F.interpolate(x, scale_factor=s) for s in (0.7, [0.9, 0.29])], rand(1, 1, 90, 100))
case("interpolate-scale-tensor-precision", lambda x, s: F.interpolate(x, scale_factor=s), rand(1, 1, 10, 100), given([0.7, 0.29]), exact=True)
case("interpolate-uint8", lambda x: F.interpolate(x, [5, 7], mode="bilinear"), ints(1, 2, 3, 4, high=256, dtype="uint8"), tolerance=0.1)
case("interpolate-float16", lambda x: [F.interpolate(x, [5, 7], mode=m) for m in ("nearest", "bilinear")], rand(1, 2, 3, 4, dtype="float16"))
if LATEST:
    for mode in ("bilinear", "bicubic"):
        smooth = partial(F.interpolate, mode=mode, antialias=True)
        case(f"antialias-{mode}", lambda x, f=smooth: (f(x, [4, 5]), f(x, [20, 3]), f(x, scale_factor=0.45), f(x, [1, 6])), rand(2, 2, 11, 13), also=[(rand(1, 2, 7, 9),)])
        case(f"antialias-{mode}-corners", lambda x, f=smooth: (f(x, [4, 5], align_corners=True), f(x, [20, 1], align_corners=True)), rand(2, 2, 11, 13))
        case(f"antialias-{mode}-nhwc", lambda x, f=smooth: (f(x, [4, 5], data_format="NHWC"), f(x, scale_factor=1.05, data_format="NHWC")), rand(2, 11, 13, 2))
case("grid-sample-3d-modes", lambda x, g: [F.grid_sample(x, g, m, p, c) for m in ("nearest", "bilinear") for p in ("zeros", "border", "reflection") for c in (True, False)], rand(2, 2, 3, 4, 5), rand(2, 3, 3, 4, 3, low=-1.4, high=1.4))
case("grid-sample-one-pixel", lambda x, g: [F.grid_sample(x, g, "bilinear", p, c) for p in ("zeros", "border", "reflection") for c in (True, False)], rand(1, 2, 1, 3, dtype="float64"), rand(1, 3, 4, 2, low=-5, high=5, dtype="float64"))
case("affine-grid-shape-tensor", lambda t, x: F.affine_grid(t, paddle.shape(x), False), rand(2, 2, 3), rand(2, 1, 1, 4), also=[(rand(1, 2, 3), rand(1, 1, 5, 3))])

# Padding and patches

case("pad-negative", lambda x: [F.pad(x, [-1, 2, 1, -2], m, 0.5) for m in ("constant", "reflect", "replicate", "circular")], rand(1, 2, 5, 4))
case("pad-circular-beyond-size", lambda x: F.pad(x, [5, 7, 4, 0], "circular"), rand(1, 2, 2, 3))
case("pad-tensor-modes", lambda x, p: [F.pad(x, p, m, data_format="NDHWC") for m in ("constant", "reflect", "replicate", "circular")], rand(1, 3, 4, 3, 2), given([1, 2, 0, 3, 2, 1], "int32"), also=[(rand(2, 2, 4, 5, 2), given([0, 0, 1, 0, 0, 1], "int32"))])
case("pad-complex", lambda x, y: paddle.as_real(F.pad(paddle.complex(x, y), [1, 2, 0, 1], value=1.5)), rand(1, 2, 3, 2), rand(1, 2, 3, 2))
case("pad-int32", lambda x: (F.pad(x, [1, 0, 2, 1], value=7), F.pad(x, [1, 1, 0, 0, 2, 0, 0, 1], value=-3.0)), ints(1, 2, 2, 3, dtype="int32"))
case("shuffles-nhwc", lambda x: (F.pixel_unshuffle(x, 2, "NHWC"), F.channel_shuffle(x, 3, "NHWC"), F.pixel_shuffle(x, 3, "NHWC")), rand(2, 4, 6, 18), also=[(rand(1, 4, 6, 18),)])
case("temporal-shift-odd", lambda x: (F.temporal_shift(x, 2, 0.3), F.temporal_shift(x, 1, 0.1), F.temporal_shift(x, 4, 0.49)), rand(4, 10, 2, 1), also=[(rand(8, 10, 1, 2),)])
case("unfold-then-fold", lambda x: F.fold(F.unfold(x, [3, 2], [2, 1], [2, 1], [2, 3]), [6, 7], [3, 2], [2, 1], [2, 1], [2, 3]), rand(2, 2, 6, 7, dtype="float64"))

# Losses

REDUCTIONS = ("none", "mean", "sum")
case("cross-entropy-label-out-of-range", lambda x, y: F.cross_entropy(x, y), rand(2, 3), given([0, 2], "int32"), refuse=[((rand(2, 3), given([0, y], "int32")), "cross_entropy") for y in (3, -1)])
case("cross-entropy-all-ignored", lambda x, y: (F.cross_entropy(x, y, ignore_index=1), F.nll_loss(x, y, ignore_index=1)), rand(2, 3), given([1, 1], "int64"))
case("cross-entropy-soft-weighted", lambda x, y, w: [F.cross_entropy(x, y, w, reduction=r, soft_label=True) for r in REDUCTIONS], rand(2, 3, 4), rand(2, 3, 4, low=0), rand(4, low=0))
case("cross-entropy-zero-probability", lambda x, y: F.cross_entropy(x, y, reduction="none", soft_label=True, use_softmax=False), given([[0, 0.25, 0.75]]), given([[0, 0.5, 0.5]]), exact=True)
case("nll-ranks", lambda x, y, w: [F.nll_loss(x, y, w, 2, r) for r in REDUCTIONS], rand(2, 4, 3), ints(2, 3, high=4), rand(4, low=0))
if PIR:  # Paddle 2.6 applies pos_weight to only one term of the loss.
    case("bce-logits-weights", lambda x, y, w, p: [F.binary_cross_entropy_with_logits(x, y, w, r, p) for r in REDUCTIONS], rand(3, 4, low=-9, high=9), rand(3, 4, low=0, high=1), rand(4, low=0), rand(4, low=0, high=5))
case(
    "bce-logits-normalised",
    lambda x, y: _C_ops.sigmoid_cross_entropy_with_logits(x, y, None, True, 2) if PIR else old("sigmoid_cross_entropy_with_logits", dict(X=x, Label=y), normalize=True, ignore_index=2),
    rand(3, 4),
    ints(3, 4, high=3, dtype="float32"),
    exact=True,
)
case("losses-0d", lambda x, y: (F.binary_cross_entropy(x, y), F.smooth_l1_loss(x, y), F.kl_div(x, y, "sum"), F.binary_cross_entropy_with_logits(x, y)), given(0.3), given(0.6))
case("composed-losses", lambda x, y, v: (F.poisson_nll_loss(x, y, full=True), F.gaussian_nll_loss(x, y, v), F.soft_margin_loss(x, y), F.multi_label_soft_margin_loss(x, y), F.triplet_margin_loss(x, y, v, swap=True), F.square_error_cost(x, y)), rand(3, 4), rand(3, 4, low=0.1), rand(3, 4, low=0.1))
case("composed-class-losses", lambda x, y: (F.multi_margin_loss(x, y, 2), F.dice_loss(F.softmax(x), y.unsqueeze(1)), F.npair_loss(x, x * x, y.astype("float32"))), rand(3, 4), ints(3, high=4))
case("identity-loss", lambda x: [paddle.incubate.identity_loss(x, r) for r in REDUCTIONS], rand(3, 4))
case("label-smooth-prior", lambda x, p: F.label_smooth(x, p, 0.3), rand(2, 3, 4, dtype="float64"), rand(1, 4, dtype="float64"))
case("hsigmoid", lambda x, y, w, b: (F.hsigmoid_loss(x, y, 6, w, b), F.hsigmoid_loss(x, y, 8, w)), rand(6, 3), given([[0], [1], [2], [3], [4], [5]], "int64"), rand(7, 3), rand(7, 1))
case("hsigmoid-own-tree", lambda x, y, w, t, c: F.hsigmoid_loss(x, y, 5, w, None, t, c), rand(2, 3), ints(2, 1, high=5), rand(5, 3), given([[0, 2, -1, -1], [0, 1, 4, 3]], "int64"), given([[1, 0, -1, -1], [0, 1, 1, 0]], "int64"))
LABELS = given([[1, 1, 2], [3, 0, 0], [1, 1, 1], [0, 0, 0]], "int32")
case("ctc-edges", lambda x, y, n, m: (F.ctc_loss(x, y, n, m, 4, "none"), F.ctc_loss(x, y, n, m, 4, "sum", True)), rand(5, 4, 5), LABELS, given([5, 1, 4, 3], "int64"), given([3, 1, 3, 0], "int64"))
case("rnnt", lambda x, y, n, m: [F.rnnt_loss(x, y, n, m, 4, e, r) for e, r in ((0.0, "none"), (0.3, "mean"))], rand(4, 5, 4, 5), LABELS, given([5, 1, 4, 3], "int32"), given([3, 1, 2, 0], "int32"))
case("class-center-sample-count", lambda y: [f(r) for f, r in zip((paddle.assign, lambda s: paddle.unique(s).numel()), F.class_center_sample(y, 20, 9), strict=True)], given([11, 3, 3, 19, 0], "int64"))

# Quantisers and fused operators

NEAR_HALVES = np.concatenate([np.nextafter(given([-126.5, -2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 64.5]), given(to)) for to in (-200, 200)] + [given([127, 0.5, -0.5, 2.5])])
case("quantize-near-halves", lambda x: (_C_ops.fake_quantize_abs_max(x, 8, 1) if PIR else old("fake_quantize_abs_max", dict(X=x), "Out OutScale"))[0], NEAR_HALVES[None], exact=True)
case("softmax-mask-fused", lambda x, m: paddle.incubate.softmax_mask_fuse(x, m), rand(2, 2, 3, 4), rand(2, 1, 3, 4))

if not PIR:
    for name, formula in dict[str, Callable[..., Any]](
        lrn=lambda x: [old("lrn", dict(X=x), "Out MidOut", n=n, alpha=0.3, k=1.5, data_format=f)[0] for n, f in ((3, "NCHW"), (5, "NHWC"))],
        shuffle_channel=lambda x: old("shuffle_channel", dict(X=x), group=2),
        constants=lambda x: (old("soft_relu", dict(X=x), threshold=1.0), old("mish", dict(X=x), threshold=1.0), old("brelu", dict(X=x))),
        bilinear_interp=lambda x: [old("bilinear_interp", dict(X=x), scale=1.7, align_corners=c, align_mode=m) for c in (True, False) for m in (0, 1)],
        nearest_interp=lambda x: [old("nearest_interp", dict(X=x), scale=1.7, align_corners=c, interp_method="nearest") for c in (True, False)],
        bicubic_interp=lambda x: [old("bicubic_interp", dict(X=x), out_h=7, out_w=3, align_corners=c, interp_method="bicubic") for c in (True, False)],
        global_index=lambda x: legacy_op("max_pool2d_with_index", dict(X=x), dict(Out="float32", Mask="int32"), ksize=[1, 1], global_pooling=True),
        observer=lambda x: old("moving_average_abs_max_scale", dict(X=x), "Out OutScale", is_test=True)[0] * 2,
    ).items():
        case("old-" + name.replace("_", "-"), formula, rand(2, 6, 4, 5))
    case("old-cross-entropy", lambda p, y: (old("cross_entropy", dict(X=p, Label=y), "Y", ignore_index=1), old("cross_entropy2", dict(X=p, Label=y), "Y XShape MatchX")[0], old("bpr_loss", dict(X=p, Label=y), "Y")), rand(5, 3, low=0.1, high=1), ints(5, 1, high=3))
    case(
        "old-margin-losses",
        lambda x, z, y: (old("hinge_loss", dict(Logits=x, Labels=y), "Loss"), old("modified_huber_loss", dict(X=x, Y=y), "Out IntermediateVal")[0], old("rank_loss", dict(Label=y, Left=x, Right=z))),
        rand(12, 1),
        rand(12, 1),
        ints(12, 1, high=2, dtype="float32"),
        exact=True,
    )
    case(
        "old-data-norm",
        lambda x, n, s, q: [old("data_norm", dict(X=x, BatchSize=n, BatchSum=s, BatchSquareSum=q, scale_w=q, bias=s), "Y Means Scales", slot_dim=d, enable_scale_and_shift=e) for d in (-1, 2) for e in (False, True)],
        given([[0, 1, 2, 3], [4, 0, 0, 5]]),
        *[rand(4, low=0.5) for _ in range(3)],
    )
    case("old-dequantize", lambda x, s, d: (old("dequantize_abs_max", dict(X=x, Scale=s), max_range=127.0), old("dequantize_log", dict(X=x, Dict=d))), ints(3, 5, low=-128, high=128, dtype="int8"), given([2.5]), rand(128))

# Halves, integers and empty tensors


def in_type(dtype: str, function: Callable[..., Any], *inputs: Any) -> list[Any]:
    return [y.astype("float32") for y in paddle.utils.flatten(function(*[x.astype(dtype) for x in inputs]))]


for dtype, slack in (("float16", 5e-3), ("bfloat16", 3e-2)):
    for name, layer in dict[str, Callable[..., Any]](
        nearest=lambda x: F.interpolate(x, scale_factor=2),
        bicubic=lambda x: F.interpolate(x, scale_factor=2, mode="bicubic"),
        dropout=lambda x: F.dropout(x, 0.3, training=False, mode="downscale_in_infer"),
    ).items():
        case(f"{dtype}-{name}", lambda x, d=dtype, f=layer: in_type(d, f, x), rand(1, 2, 3, 4), tolerance=slack, exact=True)
if LATEST:
    EMPTY: dict[str, Callable[..., Any]] = {
        "norms": lambda x: (F.group_norm(x, 2), F.instance_norm(x), F.layer_norm(x, x.shape[2:]), F.local_response_norm(x, 3), F.normalize(x)),
        "pools": lambda x: (F.max_pool2d(x, 2, return_mask=True), F.adaptive_avg_pool2d(x, 1), F.adaptive_avg_pool2d(x, 3), F.lp_pool2d(x, 2, 2), F.fractional_max_pool2d(x, 2, random_u=0.4)),
        "resize": lambda x: [F.interpolate(x, [3, 5], mode=m) for m in ("nearest", "bilinear", "bicubic")],
        "pads": lambda x: [F.pad(x, [1, 2, 0, 1], m) for m in ("constant", "reflect", "circular")],
        "shuffles": lambda x: (F.pixel_unshuffle(x, 2), F.pixel_shuffle(x, 2), F.channel_shuffle(x, 2), F.maxout(x, 2)),
        "unfold": lambda x: F.unfold(x, 2),
        "sample": lambda x: F.grid_sample(x, x[..., :2]),
        "softmax": lambda x: (F.softmax(x, 0), F.log_softmax(x, 0), F.log_softmax(x, 1), F.glu(x)),
        "losses": lambda x: (F.binary_cross_entropy(x, x, reduction="none"), F.smooth_l1_loss(x, x, "sum"), F.binary_cross_entropy_with_logits(x, x, reduction="sum")),
    }
    for name, layer in EMPTY.items():
        case(f"empty-batch-{name}", layer, rand(0, 4, 4, 6))
        if name != "norms":
            case(f"empty-channels-{name}", layer, rand(2, 0, 4, 6))
        if name in ("shuffles", "sample", "softmax", "losses"):
            case(f"empty-rows-{name}", layer, rand(2, 4, 0, 6))
    case("empty-convolutions", lambda x, w: (F.conv2d(x, w), F.conv2d_transpose(x, w), F.conv2d(x.transpose([1, 2, 0, 3]), w[:, :, :1])), rand(0, 2, 2, 4), rand(2, 2, 2, 2))
    for name, layer in dict[str, Callable[..., Any]](sigmoid=F.sigmoid, tanh=F.tanh, softmax=lambda x: F.softmax(x, dtype="float32")).items():
        case(f"integer-{name}", layer, ints(2, 3, low=-3, high=4))
if PIR:
    case("complex-activations", lambda x, y: [paddle.as_real(f(paddle.complex(x, y))) for f in (F.sigmoid, F.tanh, F.silu, F.softsign, F.softplus, F.log_sigmoid)], rand(2, 3), rand(2, 3))
case("transformer-decoder-layer", lambda: nn.TransformerDecoderLayer(4, 2, 6, activation="gelu", normalize_before=True), rand(2, 3, 4), rand(2, 5, 4), layer=True, also=[(rand(1, 2, 4), rand(1, 1, 4))])
