"""Holds successful replies to the OpenAPI description, where a generated request would hardly ever get one."""

import base64
import json
import sys
from pathlib import Path
from typing import Any

import requests  # type: ignore[import-untyped, unused-ignore]
import schemathesis

ROOT = Path(__file__).resolve().parent.parent
URL = sys.argv[1]
DESCRIPTION = schemathesis.openapi.from_url(f"{URL}/openapi.json")
DIGITS, OCR = ROOT / "models/digits", ROOT / "src/test/resources/ocr"
MODEL, VERSION = "/models/{name}", "/models/{name}/versions/{version}"


def call(method: str, route: str, name: str, content: dict[str, Any]) -> None:
    reply = requests.request(method, URL + route.format(name=name, version=1), timeout=120, **content)
    assert reply.ok, f"{method} {route}: {reply.text}"
    DESCRIPTION[route][method].validate_response(reply)


def files(*paths: Path) -> dict[str, Any]:
    return {"files": [("file", (path.name, path.read_bytes())) for path in paths]}


def main() -> None:
    page = OCR / "page.png"
    for name, folder in {"digits": DIGITS, "detector": OCR / "detector", "recognizer": OCR / "recognizer"}.items():
        call("POST", "/api/inspect", name, files(*folder.iterdir()))
        call("POST", f"/api{MODEL}/versions", name, files(*folder.iterdir()))
        call("POST", f"/api{MODEL}/predict", name, files(page))
    call("POST", f"/api{VERSION}/derive", "digits", {"json": {"outputs": {"logits": "%51"}}})

    request = json.loads((DIGITS / "request.json").read_text())
    for route in (f"/v2{MODEL}/infer", f"/api{VERSION}/profile", f"/api{VERSION}/explain"):
        call("POST", route, "digits", {"json": request})
    for reference in (1, 2):
        call("POST", f"/api{VERSION}/compare", "digits", {"json": request, "params": {"version": reference}})
    for verb in ("predict", "explain"):
        call("POST", f"/v1{MODEL}:{verb}", "digits", {"json": {"instances": [[[[0] * 28] * 28] * 3]}})

    pipeline = {"type": "ocr", "detector": "detector", "recognizer": "recognizer"}
    call("PUT", "/api/pipelines/{name}", "ocr", {"json": pipeline})
    call("POST", "/api/pipelines/{name}/predict", "ocr", files(page))
    call("POST", "/ocr", "", {"json": {"file": base64.b64encode(page.read_bytes()).decode()}})
    for route in ("/api/pipelines", "/api/monitor", f"/v2{MODEL}/stats"):
        call("GET", route, "digits", {})


if __name__ == "__main__":
    main()
