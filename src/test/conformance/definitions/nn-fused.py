"""Operators that Paddle cannot run on a CPU.

Paddle exports each one, and the answers are those of its documented formula, run in Paddle's plain operators.
A CPU build of Paddle 3 refuses to export most of them, so those are recorded with 2.6 alone.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import oracle
import paddle
import paddle.incubate.nn.functional as fused
import paddle.nn.functional as F
from paddle import Tensor
from record import case, given, ints, legacy_op, rand

Formula = Callable[..., Any]


def append_any(helper: Any, type: str, inputs: dict[str, Any], outputs: dict[str, Any], attrs: Any = None, **options: Any) -> None:
    """Appends an operator, even one that this build of Paddle has never heard of."""
    block = helper.main_program.current_block()
    if type in paddle.base.core._get_all_register_op_kernels():
        block.append_op(type=type, inputs=inputs, outputs=outputs, attrs=attrs, **options)
        return
    op = block.desc.append_op()
    op.set_type(type)
    for connect, slots in ((op.set_input, inputs), (op.set_output, outputs)):
        for slot, values in slots.items():
            connect(slot, [value.name for value in paddle.utils.flatten(values) if value is not None])
    for key, value in ((attrs or {}) | {"op_role": 0}).items():
        op._set_attr(key, value)
    block._sync_with_cpp()


def answered_by(formula: Formula) -> Formula:
    """A way to save after which the formula answers in the model's place. Each case has a process of its own."""

    def answer(_: oracle.Saved, inputs: dict[str, Any]) -> list[Any]:
        paddle.disable_static()
        return [y.numpy() for y in paddle.utils.flatten(formula(*map(paddle.to_tensor, inputs.values())))]

    def save(net: paddle.nn.Layer, prefix: str, specs: list[Any]) -> None:
        if not oracle.PIR:
            paddle.base.layer_helper.LayerHelper.append_op = append_any
        paddle.jit.save(net, prefix, specs)
        oracle.Saved.execute = answer  # type: ignore[method-assign, assignment]

    return save


def attend(q: Tensor, k: Tensor, v: Tensor, mask: Any = 0.0, causal: bool = False, scale: float = 0) -> Tensor:
    q, k, v = (x.repeat_interleave(q.shape[2] // x.shape[2], 2).transpose([0, 2, 1, 3]) for x in (q, k, v))
    scores = paddle.matmul(q, k, transpose_y=True) * (scale or q.shape[3] ** -0.5) + mask
    scores += paddle.full_like(scores, -1e9).triu(1) * causal
    return (F.softmax(scores) @ v).transpose([0, 2, 1, 3])


def norm(x: Tensor, scale: Tensor, bias: Tensor, epsilon: float = 1e-5) -> Tensor:
    return rms(x - x.mean(-1, keepdim=True), scale, epsilon) + bias


def rms(x: Tensor, scale: Tensor, epsilon: float) -> Tensor:
    return x * paddle.rsqrt((x * x).mean(-1, keepdim=True) + epsilon) * scale


def self_attention(x: Tensor, w: Tensor, b: Tensor, out: Tensor, s: Tensor, mask: Tensor, cache: Tensor | None = None) -> Any:
    q, k, v = (paddle.einsum("bse,thde->tbshd", x if cache is None else norm(x, s, -s, 0.1), w) + b[:, None, None]).unbind()
    if cache is None:
        return norm(x + (attend(q, k, v, mask).flatten(2) * 0.7 @ out + s) * 0.8, s, -s, 0.1)
    memory = paddle.concat([cache, paddle.stack([k, v]).transpose([0, 1, 3, 2, 4])], 3)
    return x + attend(q, *memory.transpose([0, 1, 3, 2, 4]).unbind(), mask).flatten(2) @ out, memory


def turned(x: Tensor, sin: Tensor, cos: Tensor, neighbours: bool) -> Tensor:
    other = paddle.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(3) if neighbours else paddle.concat([-x[..., 2:], x[..., :2]], -1)
    return x * cos.unsqueeze(-2) + other * sin.unsqueeze(-2)


def with_margins(x: Tensor, label: Tensor) -> Any:
    own = F.one_hot(label, x.shape[1])
    logits = 8 * (own * (paddle.cos(1.2 * paddle.acos(x) + 0.3) - 0.1) + (1 - own) * x)
    return F.cross_entropy(logits, label[:, None], reduction="none"), F.softmax(logits)


def legacy(kind: str, result: str, inputs: dict[str, Any], **attributes: Any) -> Any:
    slots = next(p.outputs for p in paddle.base.framework.get_all_op_protos() if p.type == kind)
    names = [slot.name for slot in slots]
    return legacy_op(kind, inputs, dict.fromkeys(names, "float32"), **attributes)[names.index(result)]


def mixed(x: Tensor, w: Tensor, s: Tensor) -> Tensor:
    y = F.avg_pool2d(F.hardswish(F.batch_norm(F.conv2d(x, w), -s, s, s, s)), 2)
    return F.softmax(F.layer_norm(y, 3, s, s))


def whole_per_column(x: Tensor) -> Tensor:
    return paddle.round(x * 31 / x.abs().max(0))


def by_sequence(q: Tensor, k: Tensor, starts: Tensor, causal: bool) -> Tensor:
    parts = [slice(a, b) for a, b in zip(starts.tolist(), starts.tolist()[1:], strict=False)]
    return paddle.concat([attend(q[None, p], k[None, p], -k[None, p], 0.0, causal, 0.3)[0] for p in parts])


ANGLES = (np.arange(3)[:, None] / 10000 ** np.array([0, 0, 0.5, 0.5])).astype("float32")
CASES: dict[str, tuple[Formula, Formula, list[Any]]] = {
    "flash-attention": (
        lambda q, k, v, m: (legacy("flash_attn", "out", dict(q=q, k=k, v=v, attn_mask=m), dropout=0.1), legacy("flash_attn", "out", dict(q=q, k=k, v=v), causal=True)),
        lambda q, k, v, m: (attend(q, k, v, m), attend(q, k, v, causal=True)),
        [rand(2, 5, 4, 8), rand(2, 5, 2, 8), rand(2, 5, 2, 8), rand(2, 1, 5, 5)],
    ),
    "flash-attention-unpadded": (
        lambda q, k, s: [legacy("flash_attn_unpadded", "out", dict(q=q, k=k, v=-k, cu_seqlens_q=s, cu_seqlens_k=s), max_seqlen_q=4, max_seqlen_k=4, scale=0.3, causal=c) for c in (False, True)],
        lambda q, k, s: [by_sequence(q, k, s, c) for c in (False, True)],
        [rand(7, 2, 8), rand(7, 2, 8), given([0, 2, 3, 7], "int32")],
    ),
    "memory-efficient-attention": (
        lambda q, k, v, m: legacy("memory_efficient_attention", "output", dict(query=q, key=k, value=v, bias=m), max_seqlen_q=-1, max_seqlen_k=-1, causal=False, dropout_p=0.0, scale=0.4, is_test=True),
        partial(attend, scale=0.4),
        [rand(2, 3, 2, 8), rand(2, 5, 2, 8), rand(2, 5, 2, 4), rand(2, 2, 3, 5)],
    ),
    "attention-block": (
        lambda x, w, b, o, s, m: [
            fused.fused_multi_head_attention(x, weight, o, False, None, None, s, -s, 1e-5, bias, s, None, m, 0.2, 0.3, 0.1, False, "downscale_in_infer", num_heads=2, transpose_qkv_wb=plain)
            for weight, bias, plain in ((w, b, False), (w.reshape([18, 6]).T, b.flatten(), True))
        ],
        lambda *inputs: [self_attention(*inputs)] * 2,
        [rand(2, 4, 6), rand(3, 2, 3, 6), rand(3, 2, 3), rand(6, 6), rand(6), rand(2, 2, 4, 4)],
    ),
    "attention-block-cached": (
        lambda x, w, b, o, s, m, c: fused.fused_multi_head_attention(x, w, o, True, s, -s, None, None, 0.1, b, None, c, m, training=False),
        self_attention,
        [rand(2, 1, 6), rand(3, 2, 3, 6), rand(3, 2, 3), rand(6, 6), rand(6), rand(2, 2, 1, 4), rand(2, 2, 2, 3, 3)],
    ),
    "feed-forward-block": (
        lambda x, w, v, b, s: (
            fused.fused_feedforward(x, w, v, b, s, None, None, s, -s, 0.2, 0.3, "gelu", 1e-5, 0.1, False, False, "downscale_in_infer"),
            fused.fused_feedforward(x, w, v, ln1_scale=s, ln1_bias=-s, pre_layer_norm=True, training=False, add_residual=False),
        ),
        lambda x, w, v, b, s: (norm(x + (F.gelu(x @ w + b) * 0.8 @ v + s) * 0.7, s, -s, 0.1), F.relu(norm(x, s, -s) @ w) @ v),
        [rand(2, 3, 4), rand(4, 5), rand(5, 4), rand(5), rand(4)],
    ),
    "bias-dropout-residual-norm": (
        lambda x, r, b, s: fused.fused_bias_dropout_residual_layer_norm(x, r, b, s, -s, 0.2, 0.1, False, "downscale_in_infer"),
        lambda x, r, b, s: norm(r + (x + b) * 0.8, s, -s, 0.1),
        [rand(2, 3, 4), rand(2, 3, 4), rand(4), rand(4)],
    ),
    "dropout-add": (
        lambda x, y: fused.fused_dropout_add(x, y, 0.2, False, "downscale_in_infer"),
        lambda x, y: x * 0.8 + y,
        [rand(2, 3), rand(2, 3)],
    ),
    "bias-activation": (
        lambda x, b: [legacy("fused_bias_act", "out", dict(x=x, bias=b), act_method=name) for name in ("gelu", "geglu", "swiglu")],
        lambda x, b: [F.gelu(x + b)] + [f((x + b)[:, :3]) * (x + b)[:, 3:] for f in (F.gelu, F.silu)],
        [rand(2, 6), rand(6)],
    ),
    "residual-layer-norm": (
        lambda x, r, b, s: fused.fused_layer_norm(x, s, -s, 1e-4, 0.5, 1, b, r)[:2],
        lambda x, r, b, s: (norm(x + b + r / 2, s, -s, 1e-4), x + b + r / 2),
        [rand(3, 4), rand(3, 4), rand(4), rand(4)],
    ),
    "residual-rms-norm": (
        lambda x, r, b, s: fused.fused_rms_norm(x, s, b, 1e-4, 1, b, r)[:2],
        lambda x, r, b, s: (rms(x + b + r, s, 1e-4) + b, x + b + r),
        [rand(3, 4), rand(3, 4), rand(4), rand(4)],
    ),
    "rotary-tables": (
        lambda q, k, s, c, p: [fused.fused_rotary_position_embedding(q, k, None, s, c, p, n)[:2] for n in (True, False)],
        lambda q, k, s, c, p: [turned(x, s[p], c[p], n) for n in (True, False) for x in (q, k)],
        [rand(2, 3, 2, 4), rand(2, 3, 1, 4), rand(5, 4), rand(5, 4), ints(2, 3, high=5)],
    ),
    "rotary-computed": (
        lambda q: fused.fused_rotary_position_embedding(q)[0],
        lambda q: turned(q, *map(paddle.to_tensor, (np.sin(ANGLES), np.cos(ANGLES))), True),
        [rand(2, 3, 2, 4)],
    ),
    "softmax-of-triangle": (
        lambda x: paddle.incubate.softmax_mask_fuse_upper_triangle(x),
        lambda x: F.softmax(x + paddle.full_like(x, -1e9).triu(1)),
        [rand(1, 2, 4, 4)],
    ),
    "sync-batch-norm": (
        lambda x, m, v: legacy_op("sync_batch_norm", dict(X=x, Mean=m, Variance=v, Scale=-v, Bias=-m), dict(Y="float32"), is_test=True, epsilon=1e-4, data_layout="NCHW")[0],
        lambda x, m, v: F.batch_norm(x, m, v, -v, -m, epsilon=1e-4),
        [rand(2, 3, 2, 2), rand(3), rand(3, low=0.5)],
    ),
    "float16-with-float32-statistics": (
        mixed,
        lambda *inputs: mixed(*[x.astype("float32") for x in inputs]).astype("float16"),
        [rand(2, 2, 5, 7, dtype="float16"), rand(3, 2, 2, 2, dtype="float16"), rand(3, low=0.5)],
    ),
    "skip-layer-norm": (
        lambda x, y, s: legacy("skip_layernorm", "Out", dict(X=x, Y=y, Scale=s, Bias=-s), epsilon=1e-4, begin_norm_axis=2),
        lambda x, y, s: norm(x + y, s, -s, 1e-4),
        [rand(2, 3, 4), rand(2, 3, 4), rand(4)],
    ),
    "quantize-channels": (
        lambda x: legacy("fake_channel_wise_quantize_abs_max", "Out", dict(X=x), bit_length=6, quant_axis=1),
        whole_per_column,
        [rand(5, 3)],
    ),
    "pad2d": (
        lambda x: [legacy("pad2d", "Out", dict(X=x), paddings=[1, 0, 2, 3], mode=m, pad_value=2.0, data_format=f) for m in ("constant", "reflect", "edge") for f in ("NCHW", "NHWC")],
        lambda x: [F.pad(x, [2, 3, 1, 0], m, 2.0, f) for m in ("constant", "reflect", "replicate") for f in ("NCHW", "NHWC")],
        [rand(2, 3, 4, 5)],
    ),
    "margin-cross-entropy": (
        lambda x, y: F.margin_cross_entropy(x, y, 1.2, 0.3, 0.1, 8.0, False, True, None),
        with_margins,
        [rand(3, 5, low=-0.9, high=0.9), ints(3, high=5)],
    ),
}
for name, (operator, formula, inputs) in CASES.items():
    if not oracle.PIR or name.startswith(("residual", "softmax", "margin")):
        case(name, operator, *inputs, save=answered_by(formula))
