"""Records PaddleNLP's ids for awkward texts, on a small vocabulary of our own."""

# ruff: noqa: RUF001, SIM905

import json
import random
import tempfile
from pathlib import Path
from typing import Any

import paddle
from fixtures import pack
from paddle.base.proto import framework_pb2
from paddlenlp.transformers import BertTokenizer, ErnieConfig, ErnieModel, ErnieTokenizer

LETTERS = "abcdefghijklmnopqrstuvwxyzABCEHIéÉüñßøØıİσςΣαοδодйи0123456789²한ᄒ\u1161\u11abかがカ\u0301\u0307"
ALONE = "今天气很好中文𠀀豈\uf900，。！“”-'.,!?$€+=≠©😀[]#〇"
WORDS = "the cafe café Café naive un ##aff ##able ##ing play run resume hello Hello world οδοσ οδος".split()
VOCABULARY = ["[PAD]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *LETTERS, *(f"##{c}" for c in LETTERS), *ALONE, "[UNK]"]
VOCABULARY_FILE = "".join(f"{token}\n" for token in dict.fromkeys(VOCABULARY))
TEXTS = [
    "Hello, world!",
    "unaffable playing",
    "Café naïve RÉSUMÉ cafe\u0301 señor Straße Øre",
    "今天天气很好，“中文”。mixed中text 𠀀 \uf900 〇",
    "ΟΔΟΣ οδος İI ı",
    "a\u00a0b\u3000c\td\r\ne\u2028f\u200bg\u00adh\x00i\ufffdj\x0bk\x85l\ufeffm",
    "$5+3€=8©😀 x² a≠b",
    "the [MASK] runs[SEP]on [mask] [CLS",
    "한 かがカ й",
    "a" * 100 + " " + "a" * 101,
    "helloЖ ##ing",
    "",
    "  ",
]


def cases(tokenizer: Any) -> list[dict[str, Any]]:
    chance = random.Random(0)
    alphabet = [*LETTERS, *ALONE, *WORDS, *"     \n\u200b", "[SEP]"]
    texts = TEXTS + ["".join(chance.choices(alphabet, k=chance.randint(1, 20))) for _ in range(60)]
    asked = [([text], 512) for text in texts] + [([text], 6) for text in TEXTS]
    asked += [(chance.sample(texts, 2), chance.randint(3, 30)) for _ in range(60)] + [(["hello", ""], 9)]
    return [
        {"text": text, "max_length": length, **tokenizer(*text, max_length=length, truncation=True)}
        for text, length in asked
    ]


def encoder(folder: Path) -> dict[str, bytes]:
    """A tiny ERNIE with random weights, as PaddleNLP exports it, and the mean of its vectors for some texts."""
    (folder / "vocab.txt").write_text(VOCABULARY_FILE, "utf-8")
    tokenizer = ErnieTokenizer(str(folder / "vocab.txt"))
    paddle.seed(0)
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8, "max_position_embeddings": 32}
    model = ErnieModel(ErnieConfig(vocab_size=len(tokenizer), hidden_size=8, initializer_range=0.5, **sizes))
    model.eval()
    texts = [*TEXTS[:4], *TEXTS[:2], TEXTS[1:3]]
    answers = []
    for text in texts:
        ids = tokenizer(
            *([text] if isinstance(text, str) else text), max_length=32, truncation=True, return_tensors="pd"
        )
        answers.append(model(**ids)[0].mean(1)[0].tolist())
    tokenizer.save_pretrained(str(folder))
    model.config.save_pretrained(str(folder))
    paddle.jit.save(model, str(folder / "model"), [paddle.static.InputSpec([None, None], "int64") for _ in range(2)])
    program = framework_pb2.ProgramDesc.FromString((folder / "model.pdmodel").read_bytes())
    for attribute in (attribute for block in program.blocks for op in block.ops for attribute in op.attrs):
        if attribute.name == "op_callstack":  # It holds the paths of the recording machine.
            attribute.ClearField("strings")
    (folder / "model.pdmodel").write_bytes(program.SerializeToString())
    (folder / "answers.json").write_text(json.dumps({"texts": texts, "embeddings": answers}))
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def main() -> None:
    files = {}
    for name, kind, settings in [
        ("ernie", ErnieTokenizer, {}),
        ("bert-cased", BertTokenizer, {"do_lower_case": False}),
        ("bert-accented", BertTokenizer, {"strip_accents": False, "tokenize_chinese_chars": False}),
    ]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "vocab.txt").write_text(VOCABULARY_FILE, "utf-8")
            (folder / "tokenizer_config.json").write_text(json.dumps(settings))
            files |= {f"{name}/{file.name}": file.read_bytes() for file in folder.iterdir()}
            files[f"{name}/cases.json"] = json.dumps(cases(kind.from_pretrained(scratch))).encode()
    pack("text.zip", files)
    with tempfile.TemporaryDirectory() as scratch:
        pack("encoder.zip", encoder(Path(scratch)))


if __name__ == "__main__":
    main()
