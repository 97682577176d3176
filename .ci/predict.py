"""Asks a real server for MiniLM's embeddings and for drawings. `.ci/checks/predict` prepares the model's folder."""

import base64
import json
import struct
import sys
import tempfile
from pathlib import Path

from server import ROOT, Server


def check_embeddings(server: Server, folder: Path) -> None:
    recorded = json.loads((folder / "answers.json").read_text())
    assert server.upload("minilm", sorted(folder.iterdir()))["task"]["kind"] == "text-embedding"
    body = json.dumps({"texts": recorded["texts"]}).encode()
    results = server.call(200, "POST", "/api/models/minilm/predict", body)["results"]
    worst = max(
        abs(ours - paddles)
        for result, expected in zip(results, recorded["embeddings"], strict=True)
        for ours, paddles in zip(result["embedding"], expected, strict=True)
    )
    print(f"MiniLM's embeddings are within {worst:.1e} of Paddle's.")
    assert worst < 1e-5
    assert (results[-1]["tokens"], results[-1]["truncated"]) == (256, True)


def check_drawing(server: Server) -> None:
    server.upload("digits", sorted((ROOT / "models/digits").iterdir()))
    pixels = bytes(i * 7 % 251 for i in range(3 * 64 * 64))
    bitmap = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, 64, 64, 1, 24) + pixels
    result = server.call(200, "POST", "/api/models/digits/predict?draw=true&saliency=true", bitmap)["results"][0]
    for key in "image", "saliency":
        again = server.call(200, "POST", "/api/models/digits/predict", base64.b64decode(result[key]))
        assert again["results"][0]["width"] == 64
    print("Pictures are drawn and read back with no fonts.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        check_embeddings(server, Path(sys.argv[1]))
        check_drawing(server)


if __name__ == "__main__":
    main()
