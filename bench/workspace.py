"""Where the benchmark keeps what it installs, downloads and makes."""

import os
from pathlib import Path

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
WORK = Path(os.environ.get("BENCH_WORK", BENCH / "work"))
MODELS = WORK / "models"
PIR, LEGACY = "pir-3.3", "legacy-2.6"


def python(venv: str) -> str:
    return str(WORK / "venvs" / venv / "bin/python")


def case_folder(model: str, writer: str) -> Path:
    """A model as a conformance case: its files, with inputs and Paddle's answers."""
    return MODELS / f"{model}.{writer}"


def program_file(model: str, writer: str) -> Path:
    return case_folder(model, writer) / ("inference.json" if writer == PIR else "inference.pdmodel")


def onnx_file(model: str) -> Path:
    return MODELS / f"{model}.onnx"
