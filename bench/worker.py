"""One engine with one model loaded, in a process of its own.

The process reads a job as one line of JSON. Each further line is a number of milliseconds: it runs the model once
to wake its threads and fill the caches, then again and again for that long. It writes the last answer to the job's
file, and replies with the answer's shape and the time of each run.
"""

import json
import os
import signal
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import casefile
import numpy as np

import workspace

PATIENCE_SECONDS = 180


@dataclass(frozen=True)
class Setting:
    """One way to run a model in an engine."""

    engine: str
    label: str
    model: Path
    options: dict[str, Any] = field(default_factory=dict)


class WorkerError(Exception):
    """The engine died, hung or answered wrongly."""


class Worker:
    """Its process is stopped between requests, so that no spinning thread or compiler takes time from another."""

    def __init__(self, command: list[str], setting: Setting, case: casefile.Case, threads: int) -> None:
        self.setting, self.case = setting, case
        self.scratch = tempfile.TemporaryDirectory(dir=workspace.WORK)
        self.answer, self.log = Path(self.scratch.name, "answer"), Path(self.scratch.name, "log")
        inputs = []
        for number, entry in enumerate(case.facts["runs"][0]["inputs"]):
            array, file = case.tensor(entry), f"{self.scratch.name}/input{number}"
            array.tofile(file)
            inputs.append({"name": entry["name"], "dtype": array.dtype.name, "shape": array.shape, "file": file})
        job = {"engine": setting.engine, "model": str(setting.model), "options": setting.options, "threads": threads}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        self.send(job | {"inputs": inputs, "answer": str(self.answer)})

    def send(self, message: object) -> None:
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), json.dumps(message).encode() + b"\n")

    def exchange(self, milliseconds: float) -> bytes:
        """The reply, which is empty if the process has died."""
        assert self.process.stdout
        watchdog = threading.Timer(PATIENCE_SECONDS, self.process.kill)
        watchdog.start()
        self.process.send_signal(signal.SIGCONT)
        try:
            self.send(milliseconds)
            return self.process.stdout.readline()
        except BrokenPipeError:
            return b""
        finally:
            watchdog.cancel()
            self.process.send_signal(signal.SIGSTOP)

    def time(self, milliseconds: float) -> list[float]:
        """The time of each run, in milliseconds, once the last answer has been found equal to Paddle's."""
        line = self.exchange(milliseconds)
        if not line:
            last_words = "\n    ".join(self.log.read_text(errors="replace").strip().splitlines()[-8:])
            raise WorkerError(f"died or hung\n    {last_words}")
        reply = json.loads(line)
        answer = np.fromfile(self.answer, np.float32).reshape(reply["shape"])
        if fault := self.case.fault(self.case.facts["runs"][0]["outputs"][0], answer):
            raise WorkerError(f"wrong answer: {fault}")
        return list(reply["times"])

    def close(self) -> None:
        with self.process:
            self.process.kill()
        self.scratch.cleanup()
