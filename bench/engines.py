"""The engines that are compared, how to start each, and the float32 settings that are worth trying in it."""

import os
import shlex
import subprocess
import sys
from typing import Any

import workspace
from worker import Setting

TITLES = {"paddock": "Paddock", "paddle": "Paddle Inference", "onnxruntime": "ONNX Runtime", "openvino": "OpenVINO"}

ONEDNN: dict[str, Any] = {"enable_onednn": []}
OLD_EXECUTOR = ONEDNN | {"enable_new_ir": [False], "enable_new_executor": [False], "enable_memory_optim": []}
NEW_EXECUTOR = ONEDNN | {"enable_new_ir": [True], "enable_new_executor": [True], "set_optimization_level": [3]}
# Left alone, OpenVINO computes in bfloat16 where it can, and uses one thread of each core however many are asked for.
OPENVINO = {"INFERENCE_PRECISION_HINT": "f32", "PERFORMANCE_HINT": "LATENCY", "ENABLE_HYPER_THREADING": True}


def settings(model: str) -> list[Setting]:
    legacy, pir = (workspace.program_file(model, writer) for writer in (workspace.LEGACY, workspace.PIR))
    onnx = workspace.onnx_file(model)
    every = [
        Setting("paddock", "default", pir if pir.exists() else legacy),
        Setting("paddle", "ProgramDesc, old executor", legacy, OLD_EXECUTOR),
        Setting("paddle", "ProgramDesc, new executor", legacy, NEW_EXECUTOR),
        Setting("paddle", "PIR", pir, NEW_EXECUTOR),
        Setting("onnxruntime", "dynamic shape", onnx),
        Setting("onnxruntime", "static shape", onnx, {"static": True}),
        Setting("openvino", "from ProgramDesc", legacy, OPENVINO),
        Setting("openvino", "from ONNX", onnx, OPENVINO),
    ]
    return [setting for setting in every if setting.model.exists()]


def command(engine: str) -> list[str]:
    if engine == "paddock":
        return paddock_command()
    return [workspace.python("paddle3" if engine == "paddle" else "runtimes"), str(workspace.BENCH / "peer.py")]


def paddock_command() -> list[str]:
    """Builds Paddock and the worker. The JVM, its flags and the jar are those that a trace of the launcher shows."""
    launcher = ["bash", "-x", str(workspace.ROOT / "paddock"), "--help"]
    trace = subprocess.run(launcher, capture_output=True, text=True, env=os.environ | {"PS4": "+ "})
    if trace.returncode != 0:
        sys.exit("Paddock does not build or start. Run ./paddock --help to see why.")
    words = shlex.split(next(line for line in trace.stderr.splitlines() if line.startswith("+ exec ")))
    java, *flags = words[2 : words.index("-jar")]
    jar, classes = words[words.index("-jar") + 1], str(workspace.WORK / "classes")
    source = str(workspace.BENCH / "PaddockWorker.java")
    subprocess.run([java + "c", "-proc:none", "-cp", jar, "-d", classes, source], check=True)
    return [java, *flags, "-cp", jar + os.pathsep + classes, "PaddockWorker"]
