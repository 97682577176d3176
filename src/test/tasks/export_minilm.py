"""Exports MiniLM with its published weights and tokenizer files, and Paddle's embeddings of some texts."""

# ruff: noqa: RUF001

import json
import shutil
import sys
from pathlib import Path

import paddle
from huggingface_hub import hf_hub_download

import networks
import samples

TEXTS = [*samples.SENTENCES, "Crème brûlée, s'il vous plaît!", "今天天气很好，我们去公园。", "over and " * 300]


def main() -> None:
    folder = Path(sys.argv[1])
    net, inputs = networks.minilm()
    net.eval()
    batches = [{name: paddle.to_tensor(ids) for name, ids in samples.tokens([text]).items()} for text in TEXTS]
    embeddings = [net(**batch)[0].tolist() for batch in batches]
    paddle.jit.save(net, str(folder / "inference"), inputs)
    for name in "vocab.txt", "tokenizer_config.json", "config.json", "sentence_bert_config.json":
        shutil.copyfile(hf_hub_download(samples.MINILM, name), folder / name)
    (folder / "answers.json").write_text(json.dumps({"texts": TEXTS, "embeddings": embeddings}))


if __name__ == "__main__":
    main()
