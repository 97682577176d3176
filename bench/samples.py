"""Inputs for the models: drawn text for those that take pictures, and sentences for MiniLM."""

from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from tokenizers import Padding, Tokenizer, Truncation

Arrays = dict[str, NDArray[Any]]

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
IMAGENET_MEAN, IMAGENET_STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

# Each sentence means about the same as its neighbour: the first and second, the third and fourth, and so on.
SENTENCES = [
    "The horses are grazing in the field behind the barn.",
    "Some ponies eat grass in a meadow near the stable.",
    "How do I reset my password?",
    "I forgot my login and cannot get into my account.",
    "The central bank raised interest rates by half a point on Tuesday, citing stubborn inflation.",
    "Borrowing gets dearer as prices keep rising.",
    "Simmer the onions in butter until they are soft.",
    "Cook the shallots gently in a pan.",
]


def tokens(texts: list[str], longest: int = 256) -> Arrays:
    """A batch for MiniLM, padded to its longest text."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json")).compile()
    rows = tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(longest))
    return {
        "input_ids": np.array([row.ids for row in rows], np.int64),
        "token_type_ids": np.array([row.type_ids for row in rows], np.int64),
        "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
    }


def normalised(picture: Image.Image, mean: tuple[float, ...], std: tuple[float, ...]) -> NDArray[np.float32]:
    """A batch of one, channels first."""
    values = (np.asarray(picture.convert("RGB")) / 255 - mean) / std
    return np.ascontiguousarray(values.transpose(2, 0, 1)[np.newaxis], np.float32)


def pages(count: int, height: int, width: int) -> Arrays:
    """Pictures of lines of text, scaled to run from -1 to 1. On noise, the OCR models would answer all zeros."""
    batch = []
    for number in range(count):
        page = Image.new("RGB", (width, height), (245, 238, 220))
        for line, top in enumerate(range(4, height - 40, 56)):
            sentence = SENTENCES[(number + line) % len(SENTENCES)]
            ImageDraw.Draw(page).text((6, top), sentence, (20, 30, 70), ImageFont.load_default(30))
        batch.append(normalised(page, (0.5,), (0.5,)))
    return {"x": np.concatenate(batch)}


def runs(model: str) -> list[Arrays]:
    """The input that is timed, then one of another shape."""
    if model == "minilm":
        return [tokens([" ".join(SENTENCES)], 64), tokens(SENTENCES)]
    shapes = {
        "resnet50": [(1, 224, 224), (2, 224, 224)],
        "ocrv4-det": [(1, 640, 640), (2, 160, 352)],
        "ocrv4-rec": [(1, 48, 320), (3, 48, 488)],
        "ocrv2-cls": [(1, 48, 192), (3, 48, 192)],
    }
    return [pages(*shape) for shape in shapes[model]]
