"""More of detection and recurrent layers: other attributes, element types, and operators with no Python function."""

from functools import partial

import numpy as np
import paddle
from oracle import PIR
from paddle import nn
from paddle.vision import ops
from record import Module, case, given, ints, legacy_op, rand


def boxes(*shape, side=10.0, dtype="float32"):
    corner = rand(*shape, 2, low=0, high=side / 2, dtype=dtype)
    return np.concatenate([corner, corner + rand(*shape, 2, low=side / 4, high=side / 2, dtype=dtype)], -1)


def counts(*values):
    return given(values, "int32")


def chances(*shape, high=1.0, dtype="float32"):
    return rand(*shape, low=0, high=high, dtype=dtype)


def old(kind, inputs, outputs="Out", **attributes):
    """Outputs are float32 unless written as Name:dtype."""
    return legacy_op(
        kind, inputs, {o.split(":")[0]: (o + ":float32").split(":")[1] for o in outputs.split()}, **attributes
    )


F64 = dict(dtype="float64")
case(
    "regions-float64",
    lambda x, b, n: (ops.roi_align(x, b, n, 3, 0.5), ops.roi_align(x, b, n, (1, 4), 0.7, 3, False)),
    rand(2, 3, 9, 11, **F64),
    boxes(4, side=14, **F64),
    counts(1, 3),
    also=[(rand(1, 3, 4, 5, **F64), boxes(1, **F64), counts(1))],
    refuse=[
        ((rand(2, 3, 9, 11, **F64), boxes(4, **F64), n), ["roi_"])
        for n in (counts(1, 2), counts(5, -1), counts(1, 1, 2))
    ],
)
case(
    "regions-whole-corners",
    lambda x, b, n: (
        [ops.roi_pool(x, b, n, s) for s in (3, 7, (5, 6))]
        + [ops.roi_align(x, b, n, s, 0.5, aligned=False) for s in (1, 7)]
    ),
    rand(1, 2, 40, 45),
    np.round(boxes(12, side=60)),
    counts(12),
    exact=True,
)
case(
    "roi-align-far-larger-than-image",
    lambda x, b, n: ops.roi_align(x, b, n, 2),
    rand(1, 2, 5, 6),
    given([[-90.3, -70.1, 60.2, 95.7], [-300.4, 1, 4, 3]]),
    counts(2),
)
case(
    "deform-conv-layer",
    lambda: ops.DeformConv2D(4, 8, (3, 1), 2, 1, 2, 4, 4),
    rand(2, 4, 7, 6),
    rand(2, 24, 3, 4),
    chances(2, 12, 3, 4),
    layer=True,
)
case(
    "deform-conv-float64",
    lambda x, o, w: ops.deform_conv2d(x, o, w, groups=2),
    rand(1, 4, 4, 4, **F64),
    rand(1, 8, 3, 3, **F64) * 3,
    rand(2, 2, 2, 2, **F64),
)
case("nms-float64", lambda b: ops.nms(b, 0.2), boxes(30, **F64))
case(
    "nms-flat-and-inverted",
    lambda b: ops.nms(b, 0.1),
    given([[1, 1, 1, 1], [1, 1, 1, 1], [0, 0, 4, 4], [3, 3, 1, 1], [0, 2, 4, 2], [0, 0, 4, 4]]),
    exact=True,
)
case(
    "matrix-nms-float64",
    lambda b, s: ops.matrix_nms(b, s, 0.1, 0.2, 7, 9, background_label=1, return_index=True),
    boxes(3, 12, **F64),
    chances(3, 4, 12, **F64),
)
case(
    "matrix-nms-rows-only",
    lambda b, s: ops.matrix_nms(b, s, 0.2, 0.0, -1, 20, True, return_rois_num=False)[0],
    boxes(2, 8),
    chances(2, 3, 8),
)
case(
    "prior-box-float64",
    lambda x, i: ops.prior_box(
        x, i, [2.0, 5.0], [6.0, 8.0], [2.0, 0.5, 2.0], steps=[4.0, 0.0], min_max_aspect_ratios_order=True
    ),
    rand(1, 1, 2, 3, **F64),
    rand(1, 1, 9, 14, **F64),
    dynamic=True,
)
case(
    "box-coder-float64",
    lambda p, v, t: (
        ops.box_coder(p, v, t, "decode_center_size", axis=1),
        ops.box_coder(p, v, t[0], box_normalized=False),
    ),
    boxes(2, **F64),
    chances(2, 4, **F64) + 0.1,
    boxes(2, 3, side=2, **F64),
)
case(
    "yolo-box-float64",
    lambda x, s: ops.yolo_box(x, s, [4, 9], 2, 0.5, 4, scale_x_y=2.0),
    rand(2, 7, 2, 5, **F64),
    given([[30, 41], [9, 8]], "int32"),
    tolerance=1e-5,
)
case(
    "generate-proposals-no-suppression",
    lambda *x: ops.generate_proposals(*x, nms_thresh=0.0, post_nms_top_n=3, min_size=2.0, return_rois_num=True),
    chances(2, 2, 2, 3),
    rand(2, 8, 2, 3, low=-1, high=1),
    given([[18, 24], [20, 15]]),
    boxes(12, side=24),
    chances(12, 4),
)
case(
    "distribute-fpn-proposals-three-levels",
    lambda r, n: ops.distribute_fpn_proposals(r, 1, 3, 2, 40, True, n),
    boxes(20, side=60) * chances(20, 1, high=5),
    counts(8, 1, 11),
)


def truths(images, dtype="float32"):
    found = rand(images, 5, 4, low=0.05, high=0.9, dtype=dtype)
    found[:, -1] = 0
    return found, ints(images, 5, high=3, dtype="int32")


ANCHORS = [4, 5, 10, 13, 16, 30, 28, 20]
case(
    "yolo-loss",
    lambda x, b, c: ops.yolo_loss(x, b, c, ANCHORS, [1, 2], 3, 0.3, 8),
    rand(2, 16, 4, 4),
    *truths(2),
    also=[(rand(3, 16, 2, 2), *truths(3))],
)
case(
    "yolo-loss-weighted",
    lambda x, b, c, s: ops.yolo_loss(x, b, c, ANCHORS, [3, 0, 2], 3, 0.5, 16, s, False, scale_x_y=1.5),
    rand(2, 24, 3, 3, **F64),
    *truths(2, "float64"),
    chances(2, 5, **F64),
)


def in_float64(make):
    paddle.set_default_dtype("float64")
    return make()


case("lstm-float64", lambda: in_float64(partial(nn.LSTM, 3, 4, 2, "bidirect")), rand(2, 4, 3, **F64), layer=True)
case(
    "simple-relu-bidirectional",
    partial(nn.SimpleRNN, 3, 2, 2, "bidirect", activation="relu"),
    rand(2, 4, 3),
    layer=True,
    also=[(rand(5, 1, 3),)],
)
case(
    "lstm-lengths-refused",
    lambda: Module(lambda m, x, n: m.rnn(x, sequence_length=n), rnn=nn.LSTM(3, 4)),
    rand(2, 4, 3),
    given([4, 2], "int64"),
    layer=True,
    also=[(rand(3, 2, 3), given([1, 1, 0], "int64"))],
    refuse=[((rand(2, 4, 3), given(n, "int64")), ["rnn"]) for n in ([5, 1], [-1, 2], [1, 2, 3])],
)
case(
    "viterbi-empty-and-float64",
    lambda x, t, n: [paddle.text.viterbi_decode(x, t, n, tags) for tags in (True, False)],
    rand(3, 5, 4, **F64),
    rand(4, 4, **F64),
    given([0, 3, 1], "int64"),
    refuse=[((rand(3, 5, 4, **F64), rand(4, 4, **F64), given([6, 1, 1], "int64")), ["viterbi_decode"])],
)


def edit_distance(a, b, m, n, normalized):
    if PIR:
        return paddle._C_ops.edit_distance(a, b, m, n, normalized)
    return paddle.nn.functional.loss.edit_distance(a, b, normalized, None, m, n)


case(
    "edit-distance",
    lambda *x: [edit_distance(*x, normalized) for normalized in (True, False)],
    ints(4, 6, high=3),
    ints(4, 5, high=3),
    given([6, 0, 3, 5], "int64"),
    given([5, 2, 1, 4], "int64"),
)


def turned_boxes(*shape):
    """Rectangles at any angle, as four corners each."""
    centre, half, angle = rand(*shape, 1, 2, low=3, high=7), rand(*shape, 1, 2, low=1, high=3), rand(*shape, 1)
    corners = (half * given([[-1, -1], [1, -1], [1, 1], [-1, 1]])) @ given([1, 1j], "complex64") * np.exp(1j * angle)
    return (centre + np.stack([corners.real, corners.imag], -1)).reshape(*shape, 8).astype("float32")


def polygon_nms(found, scores):
    if PIR:
        return paddle._C_ops.multiclass_nms3(found, scores, None, 0.1, -1, -1, 0.25, False, 1.0, -1)
    limits = dict(
        score_threshold=0.1, nms_top_k=-1, keep_top_k=-1, nms_threshold=0.25, normalized=False, background_label=-1
    )
    return old("multiclass_nms3", dict(BBoxes=found, Scores=scores), "Out Index:int32 NmsRoisNum:int32", **limits)


case("multiclass-nms-polygons", polygon_nms, turned_boxes(2, 20), chances(2, 2, 20))

if PIR:
    C = paddle._C_ops
    case(
        "anchor-generator",
        lambda x: C.anchor_generator(x, [32.0, 48.0], [0.5, 2.0], [0.1, 0.1, 0.2, 0.2], [8.0, 16.0], 0.5),
        rand(1, 1, 2, 3),
    )
    case("add-position-encoding", lambda x: C.add_position_encoding(x, 0.5, 2.0), rand(2, 5, 6))
    case("cvm", lambda x, c: (C.cvm(x, c, True), C.cvm(x, c, False)), chances(3, 5), chances(3, 2))
    case("ctc-align", lambda x, n: C.ctc_align(x, n, 0, True, 7), ints(3, 8, high=3), given([[8], [0], [5]], "int64"))
    case(
        "crf-decoding",
        lambda x, t, n: C.crf_decoding(x, t, None, n),
        rand(3, 5, 4),
        rand(6, 4),
        given([5, 0, 2], "int64"),
    )
    case(
        "gru-unit",
        lambda x, h, w, b: C.gru_unit(x, h, w, b, 2, 1, False),
        rand(2, 9),
        rand(2, 3),
        rand(3, 9),
        rand(1, 9),
    )
    case("im2sequence", lambda x: C.im2sequence(x, None, [2, 3], [1, 2], [0, 1, 1, 0], [1, 1]), rand(2, 2, 4, 5))
    case(
        "collect-fpn-proposals",
        lambda a, b, s, t, m, n: C.collect_fpn_proposals([a, b], [s, t], [m, n], 6),
        *[boxes(5), boxes(4), chances(5, 1), chances(4, 1), counts(2, 3), counts(3, 1)],
    )
else:
    case(
        "anchor-generator",
        lambda x: old(
            "anchor_generator",
            dict(Input=x),
            "Anchors Variances",
            anchor_sizes=[32.0, 48.0],
            aspect_ratios=[0.5, 1.0, 2.0],
            variances=[0.1, 0.1, 0.2, 0.2],
            stride=[8.0, 16.0],
            offset=0.25,
        ),
        rand(1, 1, 2, 3),
        also=[(rand(2, 1, 4, 1),)],
    )
    for name, options in {
        "density-prior-box": dict(clip=False),
        "density-prior-box-flat": dict(flatten_to_2d=True, step_w=9.0, step_h=6.0),
    }.items():
        case(
            name,
            lambda x, i, o=options: old(
                "density_prior_box",
                dict(Input=x, Image=i),
                "Boxes Variances",
                variances=[0.1, 0.1, 0.2, 0.2],
                fixed_sizes=[4.0, 9.0],
                fixed_ratios=[1.0, 2.0],
                densities=[3, 1],
                **o,
            ),
            rand(1, 1, 2, 3),
            rand(1, 1, 21, 26),
        )
    case(
        "iou-similarity",
        lambda x, y: [old("iou_similarity", dict(X=x, Y=y), box_normalized=n) for n in (True, False)],
        boxes(4),
        boxes(3),
    )
    case("polygon-box-transform", lambda x: old("polygon_box_transform", dict(Input=x), "Output"), rand(2, 4, 2, 3))
    case(
        "box-decoder-and-assign",
        lambda p, v, t, s: old(
            "box_decoder_and_assign",
            dict(PriorBox=p, PriorBoxVar=v, TargetBox=t, BoxScore=s),
            "DecodeBox OutputAssignBox",
            box_clip=0.5,
        ),
        *[boxes(4), chances(4), rand(4, 12), chances(4, 3)],
    )
    case(
        "retinanet-detection-output",
        lambda b, c, s, t, a, e, i: old(
            "retinanet_detection_output",
            dict(BBoxes=[b, c], Scores=[s, t], Anchors=[a, e], ImInfo=i),
            **dict(score_threshold=0.5, nms_top_k=8, nms_threshold=0.3, nms_eta=1.0, keep_top_k=9),
        ),
        *[
            rand(2, 8, 4) / 4,
            rand(2, 3, 4) / 4,
            chances(2, 8, 3),
            chances(2, 3, 3),
            boxes(8, side=30),
            boxes(3, side=30),
            given([[24, 28, 2], [30, 20, 0.8]]),
        ],
    )
    NMS = dict(score_threshold=0.3, nms_top_k=5, keep_top_k=6)
    for kind, outputs in [("multiclass_nms", "Out"), ("multiclass_nms2", "Out Index:int32")]:
        case(
            kind.replace("_", "-") + "-early",
            lambda b, s, k=kind, o=outputs: old(k, dict(BBoxes=b, Scores=s), o, **NMS),
            boxes(2, 9),
            chances(2, 3, 9),
            also=[(boxes(2, 4), chances(2, 3, 4, high=0.05))],
        )
    case(
        "generate-proposals-early",
        lambda s, d, i, a, v: old(
            "generate_proposals",
            dict(Scores=s, BboxDeltas=d, ImInfo=i, Anchors=a, Variances=v),
            "RpnRois RpnRoiProbs RpnRoisNum:int32",
            **dict(pre_nms_topN=20, post_nms_topN=7, nms_thresh=0.6, min_size=5.0, eta=1.0),
        ),
        *[
            chances(2, 2, 3, 4),
            rand(2, 8, 3, 4, low=-1, high=1),
            given([[18, 24, 2], [20, 15, 0.5]]),
            boxes(3, 4, 2, side=24),
            chances(3, 4, 2, 4),
        ],
    )
    case(
        "collect-fpn-proposals",
        lambda a, b, s, t, m, n: old(
            "collect_fpn_proposals",
            dict(MultiLevelRois=[a, b], MultiLevelScores=[s, t], MultiLevelRoIsNum=[m, n]),
            "FpnRois RoisNum:int32",
            post_nms_topN=6,
        ),
        *[boxes(5), boxes(4), chances(5, 1), chances(4, 1), counts(2, 3), counts(3, 1)],
    )
    case(
        "add-position-encoding",
        lambda x, y: [old("add_position_encoding", dict(X=v), alpha=0.5, beta=2.0) for v in (x, y)],
        rand(2, 5, 6),
        rand(1, 3, 2),
    )
    case(
        "cvm",
        lambda x, c: [old("cvm", dict(X=x, CVM=c), "Y", use_cvm=u) for u in (True, False)],
        chances(3, 5),
        chances(3, 2),
    )
    case("fsp", lambda x, y: old("fsp", dict(X=x, Y=y)), rand(2, 3, 4, 5), rand(2, 2, 4, 5))
    case(
        "spp",
        lambda x: [old("spp", dict(X=x), pyramid_height=3, pooling_type=t) for t in ("max", "avg")],
        rand(2, 2, 7, 8),
    )
    case(
        "partial-concat-and-sum",
        lambda x, y: [
            old(k, dict(X=[x, y]), start_index=s, length=n)
            for k, s, n in [("partial_concat", -3, 2), ("partial_concat", 1, -1), ("partial_sum", 1, 3)]
        ],
        rand(3, 5),
        rand(3, 5),
    )
    case(
        "ctc-align",
        lambda x, n: [
            old(
                "ctc_align",
                dict(Input=x, InputLength=n),
                "Output:int64 OutputLength:int64",
                blank=1,
                merge_repeated=m,
                padding_value=7,
            )
            for m in (True, False)
        ],
        ints(3, 8, high=3),
        given([[8], [0], [5]], "int64"),
    )
    case(
        "crf-decoding",
        lambda x, t, n, y: [
            old("crf_decoding", dict(Emission=x, Transition=t, Length=n, **more), "ViterbiPath:int64")
            for more in ({}, dict(Label=y))
        ],
        *[rand(3, 5, 4), rand(6, 4), given([[5], [0], [2]], "int64"), ints(3, 5, high=4)],
    )
    case(
        "gru-unit",
        lambda x, h, w, b: [
            old("gru_unit", dict(Input=x, HiddenPrev=h, Weight=w, Bias=b), "Gate ResetHiddenPrev Hidden", **o)
            for o in ({}, dict(origin_mode=True, activation=3, gate_activation=0))
        ],
        *[rand(2, 9), rand(2, 3), rand(3, 9), rand(1, 9)],
    )
    case(
        "im2sequence",
        lambda x: old("im2sequence", dict(X=x), kernels=[2, 3], strides=[1, 2], paddings=[0, 1, 1, 0]),
        rand(2, 2, 4, 5),
        also=[(rand(1, 2, 2, 8),)],
    )
    case(
        "im2sequence-real-sizes",
        lambda x, y: old("im2sequence", dict(X=x, Y=y), kernels=[2, 2], out_stride=[2, 2]),
        rand(2, 2, 4, 5),
        given([[8, 7], [5, 10]]),
        exact=True,
    )
    case("row-conv-padded", lambda x, w: old("row_conv", dict(X=x, Filter=w)), rand(2, 4, 3), rand(3, 3))
