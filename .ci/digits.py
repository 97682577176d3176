"""The sample model, a picture for it, and Paddle's scores for that picture."""

import json

import numpy as np
from server import ROOT

DIGITS = ROOT / "models/digits"
OUTPUT = "fetch_name_0"
REQUEST = json.loads((DIGITS / "request.json").read_text())["inputs"][0]
IMAGE = np.array(REQUEST["data"], np.float32).reshape(REQUEST["shape"])
SCORES = np.array([json.loads((ROOT / "src/test/resources/digits-answer.json").read_text())["outputs"][0]["data"]])


def assert_scores(scores: object) -> None:
    np.testing.assert_allclose(np.asarray(scores), SCORES, atol=1e-6)
