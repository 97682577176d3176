"""Has this release write a small data folder, and keeps it for KeptDataTest. A released one is never made again."""

import argparse
import json
import tempfile
import zipfile
from pathlib import Path

from server import ROOT, Server, multipart

SAMPLE = ROOT / "models" / "digits"
MODEL = [SAMPLE / "inference.json", SAMPLE / "inference.pdiparams", SAMPLE / "inference.yml"]
DIGITS = "/api/models/digits"


def fill(server: Server) -> str:
    """Returns the secret of an admin's key."""

    def send(status: int, method: str, path: str, **body: object) -> dict[str, str]:
        return server.call(status, method, path, json.dumps(body).encode())

    for stage in ("false", "false", "true", "true"):
        server.call(201, "POST", f"{DIGITS}/versions?stage={stage}", multipart(MODEL))
    server.call(204, "DELETE", f"{DIGITS}/versions/4")
    send(200, "PUT", f"{DIGITS}/pin", version=1)
    send(200, "PUT", f"{DIGITS}/aliases/next", version=2)
    send(200, "PUT", f"{DIGITS}/canary", version=2, weight=0.25)
    send(200, "PUT", f"{DIGITS}/shadow", version=3, share=0.5)
    send(201, "POST", f"{DIGITS}/versions/1/derive?model=single", shapes={"image": [1, 3, 28, 28]}, device="cpu")
    for role in ("detector", "recognizer"):
        server.upload(role, sorted((ROOT / "src/test/resources/ocr" / role).iterdir()))
    send(201, "PUT", "/api/pipelines/ocr", type="ocr", detector="detector", recognizer="recognizer")
    return send(201, "POST", "/api/keys", name="kept", role="admin")["secret"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", help="the release, such as 0.1.0")
    kept = ROOT / "src/test/data" / f"{parser.parse_args().version}.zip"
    kept.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        with Server(Path(folder)) as server:
            secret = fill(server)
            server.process.terminate()
            server.process.wait()
        with zipfile.ZipFile(kept, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("key", secret)
            for file in [server.data / "paddock.mv.db", *sorted((server.data / "files").iterdir())]:
                archive.write(file, file.relative_to(folder))
    print(f"Wrote {kept.relative_to(ROOT)}.")


if __name__ == "__main__":
    main()
