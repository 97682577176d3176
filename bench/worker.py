"""One engine with one model loaded, in a process of its own.

The process reads a job as one line of JSON. A further line is another job, or a number of milliseconds: it runs the
model once to wake its threads and fill the caches, then again and again for that long. It writes the last answer to
the job's file as float32, and replies with the answer's shape and the time of each run.
"""

import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import casefile
import numpy as np
from numpy.typing import NDArray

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


@dataclass(frozen=True)
class Load:
    """The inputs to time, and how to tell that the first output is right: `fault` gives the reason if it is not."""

    inputs: dict[str, NDArray[Any]]
    fault: Callable[[NDArray[np.float32]], str | None]
    threads: int
    cpu_time: bool = False

    @staticmethod
    def recorded(case: casefile.Case, threads: int) -> "Load":
        run = case.facts["runs"][0]
        inputs = {entry["name"]: case.tensor(entry) for entry in run["inputs"]}
        return Load(inputs, lambda answer: case.fault(run["outputs"][0], answer), threads)


class Worker:
    """Its process is stopped between requests, so that no spinning thread or compiler takes time from another."""

    def __init__(self, command: list[str], setting: Setting, load: Load) -> None:
        self.scratch = tempfile.TemporaryDirectory(dir=workspace.WORK)
        self.answer, self.log = Path(self.scratch.name, "answer"), Path(self.scratch.name, "log")
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        self.assign(setting, load)

    def assign(self, setting: Setting, load: Load) -> None:
        self.setting, self.load = setting, load
        inputs = []
        for number, (name, array) in enumerate(load.inputs.items()):
            file = f"{self.scratch.name}/input{number}"
            array.tofile(file)
            inputs.append({"name": name, "dtype": array.dtype.name, "shape": array.shape, "file": file})
        job = {"engine": setting.engine, "model": str(setting.model), "options": setting.options, "inputs": inputs}
        self.process.send_signal(signal.SIGCONT)  # A job of many inputs is more than the pipe holds.
        self.send(job | {"threads": load.threads, "cpu_time": load.cpu_time, "answer": str(self.answer)})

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
        if fault := self.load.fault(answer):
            raise WorkerError(f"wrong answer: {fault}")
        return list(reply["times"])

    def close(self) -> None:
        with self.process:
            self.process.kill()
        self.scratch.cleanup()
