"""ResNet-50 and MiniLM as Paddle layers, with their published weights."""

import numpy as np
import paddle
from huggingface_hub import hf_hub_download
from paddle import nn
from safetensors.numpy import load_file

from samples import MINILM, Arrays

RESNET = "timm/resnet50.a1_in1k"
WIDTH, HEADS, LAYERS, VOCABULARY, POSITIONS, EPSILON = 384, 12, 6, 30522, 512, 1e-12

# Applied in order, they turn a parameter's name in `SentenceEncoder` into its name in the checkpoint.
MINILM_NAMES = [
    ("encoder.layers", "encoder.layer"),
    ("self_attn.q_proj", "attention.self.query"),
    ("self_attn.k_proj", "attention.self.key"),
    ("self_attn.v_proj", "attention.self.value"),
    ("self_attn.out_proj", "attention.output.dense"),
    ("linear1", "intermediate.dense"),
    ("linear2", "output.dense"),
    ("norm1", "attention.output.LayerNorm"),
    ("norm2", "output.LayerNorm"),
    ("words", "embeddings.word_embeddings"),
    ("positions", "embeddings.position_embeddings"),
    ("segments", "embeddings.token_type_embeddings"),
    ("norm.", "embeddings.LayerNorm."),
]


class SentenceEncoder(nn.Layer):
    """A BERT encoder built as PaddleNLP builds it, then the mean over the tokens, scaled to length one."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Embedding(POSITIONS, WIDTH)
        self.segments = nn.Embedding(2, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.dropout = nn.Dropout(0.1)
        layer = nn.TransformerEncoderLayer(WIDTH, HEADS, 4 * WIDTH, 0.1, "gelu", act_dropout=0)
        self.encoder = nn.TransformerEncoder(layer, LAYERS)
        for part in self.sublayers():
            if isinstance(part, nn.LayerNorm):
                part._epsilon = EPSILON  # Paddle 2's encoder layer has no argument for it.

    def forward(
        self, input_ids: paddle.Tensor, token_type_ids: paddle.Tensor, attention_mask: paddle.Tensor
    ) -> paddle.Tensor:
        ones = paddle.ones_like(input_ids)
        position_ids = paddle.cumsum(ones, axis=-1) - ones
        embedded = self.words(input_ids) + self.positions(position_ids) + self.segments(token_type_ids)
        mask = attention_mask.astype("float32")
        tokens = self.encoder(self.dropout(self.norm(embedded)), (1.0 - mask.unsqueeze([1, 2])) * -1e4)
        weights = mask.unsqueeze(2)
        mean = (tokens * weights).sum(1) / weights.sum(1).clip(min=1e-9)
        return nn.functional.normalize(mean, axis=1)


def load(net: nn.Layer, repository: str, renames: list[tuple[str, str]]) -> None:
    """Fills every parameter from a PyTorch checkpoint, whose linear layers hold their matrices transposed."""
    weights: Arrays = load_file(hf_hub_download(repository, "model.safetensors"))
    linear = {f"{name}.weight" for name, layer in net.named_sublayers() if isinstance(layer, nn.Linear)}
    for name, parameter in net.state_dict().items():
        theirs = name
        for old, new in renames:
            theirs = theirs.replace(old, new)
        parameter.set_value(np.ascontiguousarray(weights[theirs].T if name in linear else weights[theirs]))


def resnet50() -> tuple[nn.Layer, list[paddle.static.InputSpec]]:
    net = paddle.vision.models.resnet50()
    load(net, RESNET, [("._mean", ".running_mean"), ("._variance", ".running_var")])
    return net, [paddle.static.InputSpec([-1, 3, 224, 224], "float32", "x")]


def minilm() -> tuple[nn.Layer, list[paddle.static.InputSpec]]:
    net = SentenceEncoder()
    load(net, MINILM, MINILM_NAMES)
    names = "input_ids", "token_type_ids", "attention_mask"
    return net, [paddle.static.InputSpec([-1, -1], "int64", name) for name in names]
