"""Operators on tensors that are divided into sequences. A result's offsets show in the sums of its sequences."""

from types import SimpleNamespace

import numpy as np
import paddle
from oracle import PIR
from record import case, given, ints, legacy_op, rand, sequences

nn = paddle.static.nn
if PIR:  # The layers refuse PIR, but some of their operators are still there.
    C = paddle._C_ops
    nn = SimpleNamespace(
        sequence_pool=lambda x, kind, pad_value=0.0: paddle.utils.flatten(
            C.sequence_pool(x, True, kind.upper(), pad_value)
        )[0],
        sequence_softmax=C.sequence_softmax,
        sequence_expand=lambda x, y: C.sequence_expand(x, y, -1),
        sequence_conv=lambda x, count, size, padding_start: C.sequence_conv(
            x,
            None,
            paddle.assign(rand(size * x.shape[1], count)),
            size,
            False,
            -(size // 2) if padding_start is None else padding_start,
            1,
        ),
    )


def static(*levels):
    """Saves a static program whose first inputs declare these numbers of levels."""

    def save(net, path, specs):
        paddle.enable_static()
        main, startup = paddle.static.Program(), paddle.static.Program()
        with paddle.static.program_guard(main, startup):
            feeds = [
                paddle.static.data(s.name, s.shape, s.dtype, n) for s, n in zip(specs, levels + (0,) * 8, strict=False)
            ]
            results = paddle.utils.flatten(net.function(*feeds))
        executor = paddle.static.Executor(paddle.CPUPlace())
        executor.run(startup)
        paddle.static.save_inference_model(path, feeds, results, executor, program=main, clip_extra=False)

    return save


def old(kind, inputs, outputs="Out", **attributes):
    """The first output of an operator. Outputs are float32 unless written as Name:dtype."""
    return legacy_op(
        kind, inputs, {o.split(":")[0]: (o + ":float32").split(":")[1] for o in outputs.split()}, **attributes
    )[0]


def rows(lengths, *shape, **options):
    return sequences(rand(sum(lengths), *shape, **options), lengths)


def tokens(lengths, high=4):
    return sequences(ints(sum(lengths), 1, high=high), lengths)


def with_sums(x):
    floats = (
        x if x.dtype in (paddle.float32, paddle.float64) else old("cast", dict(X=x), in_dtype=int(x.dtype), out_dtype=5)
    )
    if not PIR:
        floats.desc.set_lod_level(1)
    return x, nn.sequence_pool(floats, "sum")


SOME, GAPS, ONE = [2, 4, 1], [0, 3, 0, 2, 0], [5]


def each(name, function, make, *levels, splits=(SOME, GAPS, ONE), **options):
    first, *rest = [make(lengths) for lengths in splits]
    case(name, function, *first, also=rest, save=static(*levels), **options)


KINDS = ["sum", "average", "sqrt", "max", "first", "last"]
each("pool", lambda x: [nn.sequence_pool(x, k, pad_value=0.5) for k in KINDS], lambda n: (rows(n, 3),), 1)
each(
    "pool-blocks-float64",
    lambda x: [nn.sequence_pool(x, k) for k in KINDS[1:]],
    lambda n: (rows(n, 2, 3, dtype="float64"),),
    1,
)
each(
    "pool-after-arithmetic",
    lambda x, w: nn.sequence_pool(paddle.tanh(x + w), "max"),
    lambda n: (rows(n, 3), rand(3)),
    1,
)
each("softmax", lambda x: nn.sequence_softmax(x), lambda n: (rows(n, 1),), 1)
each(
    "conv",
    lambda x: [
        nn.sequence_conv(x, 2, size, padding_start=start) for size, start in [(3, None), (2, 0), (4, -3), (1, 1)]
    ],
    lambda n: (rows(n, 3),),
    1,
)
each("expand-rows", lambda x, y: nn.sequence_expand(x, y), lambda n: (rand(len(n), 2), rows(n, 1)), 0, 1)
each(
    "expand-sequences",
    lambda x, y: with_sums(nn.sequence_expand(x, y)),
    lambda n: (rows([2, 1, 3, 1, 2][: len(n)], 2), rows(n, 1)),
    1,
    1,
)

if not PIR:
    NESTED = [2, 0, 1], [3, 1, 2]
    case(
        "pool-nested",
        lambda x: nn.sequence_pool(nn.sequence_pool(x, "max"), "sum"),
        sequences(rand(6, 2), *NESTED),
        save=static(2),
    )
    case(
        "expand-outer-level",
        lambda x, y: nn.sequence_expand(x, y, 0),
        rand(3, 2),
        sequences(rand(6, 1), *NESTED),
        save=static(0, 2),
    )
    each("undeclared", lambda x: old("sequence_reverse", dict(X=x * 2), "Y"), lambda n: (rows(n, 2),))
    each(
        "expand-as", lambda x, y: with_sums(nn.sequence_expand_as(x, y)), lambda n: (rand(len(n), 2), rows(n, 1)), 0, 1
    )
    each(
        "concat",
        lambda x, y: with_sums(nn.sequence_concat([x, y])),
        lambda n: (rows(n, 2), rows([k + 1 for k in n[::-1]], 2)),
        1,
        1,
    )
    each(
        "reverse",
        lambda x, y: (with_sums(nn.sequence_reverse(x)), nn.sequence_reverse(y)),
        lambda n: (rows(n, 2), tokens(n)),
        1,
        1,
    )
    each(
        "pad",
        lambda x, v, w: (nn.sequence_pad(x, v), nn.sequence_pad(x, w, 6)),
        lambda n: (rows(n, 2), rand(1), rand(2)),
        1,
        refuse=[((rows([7], 2), rand(1), rand(2)), ["sequence_pad"])],
    )
    each(
        "unpad",
        lambda x, y, n: (with_sums(nn.sequence_unpad(x, n)), nn.sequence_unpad(y, n)),
        lambda n: (rand(len(n), 5, 2), rand(len(n), 6), given(n, "int64")),
        refuse=[((rand(1, 5, 2), rand(1, 6), given([6], "int64")), ["sequence_unpad"])],
    )
    each("reshape", lambda x: [with_sums(nn.sequence_reshape(x, w)) for w in (2, 6)], lambda n: (rows(n, 6),), 1)
    case(
        "slice",
        lambda x, o, n: with_sums(nn.sequence_slice(x, o, n)),
        *[rows([3, 4, 2], 2), given([[1], [0], [1]], "int64"), given([[2], [3], [1]], "int64")],
        save=static(1),
        refuse=[
            ((rows([3, 4, 2], 2), given([[2], [0], [1]], "int64"), given([[2], [3], [1]], "int64")), ["sequence_slice"])
        ],
    )
    each("enumerate", lambda x: nn.sequence_enumerate(x, 3, 9), lambda n: (tokens(n),), 1)
    each(
        "erase",
        lambda x: with_sums(old("sequence_erase", dict(X=x), "Out:int64", tokens=[0, 2])),
        lambda n: (tokens(n, 6),),
        1,
        splits=([4, 0, 9], [8]),
    )
    each(
        "scatter",
        lambda x, i, u: nn.sequence_scatter(x, i, u),
        lambda n: (rand(len(n), 4), tokens(n), rows(n, 1)),
        0,
        1,
        1,
    )
    each(
        "row-conv",
        lambda x, w: old("row_conv", dict(X=x, Filter=w)),
        lambda n: (rows(n, 2), rand(3, 2)),
        1,
        splits=(SOME, ONE),
    )
    each(
        "conv-learnt-padding",
        lambda x, p, w: old(
            "sequence_conv", dict(X=x, PaddingData=p, Filter=w), paddingTrainable=True, contextStart=-2, contextLength=5
        ),
        lambda n: (rows(n, 2), rand(4, 2), rand(10, 3)),
        1,
        splits=(SOME, ONE),
    )
    case(
        "reset",
        lambda x, y, o: [
            with_sums(old("lod_reset", dict(X=x, **more), **fixed))[1]
            for more, fixed in [(dict(Y=y), {}), (dict(Y=o), {}), ({}, dict(target_lod=[0, 1, 7]))]
        ],
        *[rand(7, 2), rows(SOME, 1), given([0, 5, 5, 7], "int32")],
        save=static(0, 1),
    )
    each("position-encoding", lambda x: old("add_position_encoding", dict(X=x)), lambda n: (rows(n, 4),), 1)
    each(
        "ctc-align",
        lambda x: old("ctc_align", dict(Input=x), "Output:int64", blank=0),
        lambda n: (tokens(n, 1 if n is ONE else 3),),
        1,
    )
    each(
        "crf-decoding",
        lambda x, t: old("crf_decoding", dict(Emission=x, Transition=t), "ViterbiPath:int64"),
        lambda n: (rows(n, 4), rand(6, 4)),
        1,
    )
    each(
        "edit-distance",
        lambda a, b: old("edit_distance", dict(Hyps=a, Refs=b), "Out SequenceNum:int64"),
        lambda n: (tokens(n), tokens([k + 1 for k in n[::-1]])),
        1,
        1,
    )

    for name, options in {
        "lstm": {},
        "lstm-reversed": dict(
            is_reverse=True,
            use_peepholes=False,
            cell_activation="relu",
            candidate_activation="sigmoid",
            gate_activation="tanh",
        ),
    }.items():
        each(
            name,
            lambda x, w, b, h, c, o=options: legacy_op(
                "lstm",
                dict(Input=x, Weight=w, Bias=b, H0=h, C0=c),
                dict.fromkeys(["Hidden", "Cell", "BatchGate", "BatchCellPreAct"], "float32"),
                **o,
            )[:2],
            lambda n, o=options: (rows(n, 12), rand(3, 12), rand(1, 12 if o else 21), rand(len(n), 3), rand(len(n), 3)),
            1,
        )
    for name, options in {
        "gru": {},
        "gru-reversed": dict(is_reverse=True, origin_mode=True, activation="relu"),
    }.items():
        each(
            name,
            lambda x, w, b, h, o=options: old(
                "gru", dict(Input=x, Weight=w, Bias=b, H0=h), "Hidden BatchGate BatchResetHiddenPrev BatchHidden", **o
            ),
            lambda n: (rows(n, 9), rand(3, 9), rand(1, 9), rand(len(n), 3)),
            1,
        )
    each(
        "fused-gru",
        lambda x, v, w, b: old(
            "fusion_gru", dict(X=x, WeightX=v, WeightH=w, Bias=b), "Hidden XX ReorderedH0 BatchedInput BatchedOut"
        ),
        lambda n: (rows(n, 2), rand(2, 9), rand(3, 9), rand(1, 9)),
        1,
        splits=(SOME, ONE),
    )
    each(
        "fused-lstm",
        lambda x, v, w, b: old(
            "fusion_lstm",
            dict(X=x, WeightX=v, WeightH=w, Bias=b),
            "Hidden Cell XX CheckedCell BatchedInput BatchedHidden BatchedCell ReorderedH0 ReorderedC0",
        ),
        lambda n: (rows(n, 2), rand(2, 12), rand(3, 12), rand(1, 21)),
        1,
        splits=(SOME, ONE),
    )
    each(
        "fused-pools",
        lambda x, y, c: (
            old("fusion_seqpool_concat", dict(X=[x, y]), pooltype="SQRT"),
            old("fusion_seqpool_cvm_concat", dict(X=[x, y], CVM=c)),
        ),
        lambda n: (rows(n, 4, low=0), rows(n[::-1], 4, low=0), rand(len(n), 2)),
        1,
        1,
        splits=(SOME, ONE),
    )
    each(
        "fused-embedding",
        lambda i, w: old("fused_embedding_seq_pool", dict(Ids=i, W=w)),
        lambda n: (tokens(n), rand(4, 3)),
        1,
        splits=(SOME, ONE),
    )
    each(
        "fused-conv",
        lambda x, w, b: old(
            "fusion_seqconv_eltadd_relu", dict(X=x, Filter=w, Bias=b), "Out ColMat", contextLength=3, contextStart=-1
        ),
        lambda n: (rows(n, 2), rand(6, 3), rand(1, 3)),
        1,
        splits=(SOME, ONE),
    )
    each(
        "match-matrix",
        lambda x, y, w: with_sums(old("match_matrix_tensor", dict(X=x, Y=y, W=w), "Out Tmp", dim_t=2)),
        lambda n: (rows(n, 3), rows(n[::-1], 3), rand(3, 2, 3)),
        1,
        1,
        splits=(SOME, ONE),
    )

    def corners(lengths, *shape):
        low = rand(sum(lengths), *shape, 2, low=-1, high=4)
        return sequences(np.concatenate([low, low + rand(*low.shape, low=2, high=6)], -1), lengths)

    each(
        "box-clip",
        lambda b, i: old("box_clip", dict(Input=b, ImInfo=i), "Output"),
        lambda n: (corners(n, 2), rand(len(n), 3, low=1, high=2) * given([6, 5, 1])),
        1,
        splits=(SOME, ONE),
    )
    each(
        "regions",
        lambda b, x: [
            old(k, dict(X=x, ROIs=b), o, pooled_height=2, pooled_width=3)
            for k, o in [("roi_align", "Out"), ("roi_pool", "Out Argmax:int64")]
        ],
        lambda n: (corners(n), rand(len(n), 2, 8, 7)),
        1,
    )
    each(
        "multiclass-nms",
        lambda b, s: with_sums(
            old("multiclass_nms", dict(BBoxes=b, Scores=s), score_threshold=0.2, nms_top_k=-1, keep_top_k=4)
        ),
        lambda n: (corners(n, 3), rows(n, 3, low=0)),
        1,
        1,
        splits=([4, 0, 3], ONE),
    )

    def beam_step(before, totals, ids, scores, accumulated):
        outputs = dict(selected_ids="int64", selected_scores="float32", parent_idx="int32")
        inputs = dict(pre_ids=before, pre_scores=totals, ids=ids, scores=scores)
        return legacy_op("beam_search", inputs, outputs, level=0, beam_size=2, end_id=0, is_accumulated=accumulated)

    BEAMS = [2, 2, 2], [1] * 6
    case(
        "beam-search",
        lambda *x: [beam_step(*x, accumulated) for accumulated in (True, False)],
        *[
            sequences(a, *BEAMS)
            for a in (
                given([[1], [2], [0], [3], [0], [0]], "int64"),
                rand(6, 1, low=0),
                ints(6, 3),
                rand(6, 3, low=0.1),
            )
        ],
        save=static(2, 2, 2, 2),
    )

    def position(number):
        return paddle.full([1], number, "int64")

    def beam_search(ids, totals, table):
        """Five steps, in which a token's row of the table scores the next token."""
        all_ids, all_totals = (
            paddle.tensor.array_write(ids, position(0)),
            paddle.tensor.array_write(totals, position(0)),
        )
        for step in range(1, 6):
            scores = old("lod_reset", dict(X=paddle.gather(table, ids.reshape([-1])), Y=ids))
            outputs = dict(selected_ids="int64", selected_scores="float32", parent_idx="int32")
            inputs = dict(pre_ids=ids, pre_scores=totals, scores=scores)
            ids, totals, _ = legacy_op(
                "beam_search", inputs, outputs, level=0, beam_size=2, end_id=0, is_accumulated=False
            )
            for made in (ids, totals):
                made.desc.set_shape([-1, 1])
            paddle.tensor.array_write(ids, position(step), all_ids)
            paddle.tensor.array_write(totals, position(step), all_totals)
        return legacy_op(
            "beam_search_decode",
            dict(Ids=all_ids, Scores=all_totals),
            dict(SentenceIds="int64", SentenceScores="float32"),
            beam_size=2,
            end_id=0,
        )

    case(
        "beam-decode",
        beam_search,
        *[sequences(a, [1, 1, 1], [1, 1, 1]) for a in (given([[1], [2], [4]], "int64"), np.zeros((3, 1), "float32"))],
        given(
            [
                [1, 1, 1, 1, 1],
                [0.9, 0.1, 0.2, 0.6, 0.05],
                [0.02, 0.1, 0.85, 0.03, 0.7],
                [0.8, 0.1, 0.2, 0.15, 0.3],
                [0.11, 0.4, 0.75, 0.05, 0.65],
            ]
        ),
        save=static(2, 2),
    )

    def append(kind, variable_kind, declared, **inputs):
        block = paddle.static.default_main_program().current_block()
        out = block.create_var(name=paddle.utils.unique_name.generate(kind), type=variable_kind, **declared)
        block.append_op(type=kind, inputs=inputs, outputs=dict(Out=out))
        return out

    def by_steps(x, start, context):
        """A running sum over sequences of at most four rows, as DynamicRNN would unroll it."""
        kinds = paddle.base.core.VarDesc.VarType
        table = append("lod_rank_table", kinds.LOD_RANK_TABLE, {}, X=x)
        steps = append("lod_tensor_to_array", kinds.LOD_TENSOR_ARRAY, dict(dtype="float32"), X=x, RankTable=table)
        state, context = (old("reorder_lod_tensor_by_rank", dict(X=v, RankTable=table)) for v in (start, context))
        results = None
        for step in range(4):
            state, seen = (
                old("shrink_rnn_memory", dict(X=v, RankTable=table, I=position(step))) for v in (state, context)
            )
            state = state * 0.5 + paddle.tensor.array_read(steps, position(step)) + with_sums(seen)[1]
            results = paddle.tensor.array_write(state, position(step), results)
        return with_sums(old("array_to_lod_tensor", dict(X=results, RankTable=table))), old(
            "max_sequence_len", dict(RankTable=table), "Out:int64"
        )

    each(
        "by-steps",
        by_steps,
        lambda n: (rows(n, 2), rand(len(n), 2), rows(n[::-1], 2)),
        1,
        0,
        1,
        splits=(SOME, [2, 3, 2, 4, 3]),
    )
