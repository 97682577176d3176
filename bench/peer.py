"""Runs one model in one of the peers, for as long as `compare.py` asks. `worker.py` describes the exchange."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Inputs = dict[str, NDArray[Any]]
Inference = Callable[[], NDArray[np.float32]]


def paddle_inference(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    from paddle import inference

    together = [file.with_suffix(".pdiparams"), file.with_name("params"), file.with_name("__params__")]
    parameters = next((each for each in together if each.exists()), None)
    config = inference.Config(str(file), str(parameters)) if parameters else inference.Config(str(file.parent))
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(threads)
    for method, arguments in options.items():
        getattr(config, method)(*arguments)
    predictor = inference.create_predictor(config)
    feeds = [(predictor.get_input_handle(name), inputs[name]) for name in predictor.get_input_names()]
    for name in predictor.get_input_names():
        if f"{name}.lod" in inputs:
            predictor.get_input_handle(name).set_lod([inputs[f"{name}.lod"].tolist()])
    output = predictor.get_output_names()[0]

    def run() -> NDArray[np.float32]:
        for handle, array in feeds:
            handle.copy_from_cpu(array)
        predictor.run()
        return np.asarray(predictor.get_output_handle(output).copy_to_cpu())

    return run


def onnx_runtime(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    import onnxruntime

    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    if options.get("static"):
        for declared in onnxruntime.InferenceSession(file, settings).get_inputs():
            for size, actual in zip(declared.shape, inputs[declared.name].shape, strict=True):
                if isinstance(size, str):
                    settings.add_free_dimension_override_by_name(size, actual)
    session = onnxruntime.InferenceSession(file, settings, ["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)[0]


def open_vino(file: Path, inputs: Inputs, threads: int, options: dict[str, Any]) -> Inference:
    import openvino

    core = openvino.Core()
    model = core.read_model(file)
    model.reshape({name: list(array.shape) for name, array in inputs.items()})
    request = core.compile_model(model, "CPU", options | {"INFERENCE_NUM_THREADS": threads}).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True)[0]


def main() -> None:
    # The libraries print to standard output, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        if line.startswith("{"):
            job = json.loads(line)
            inputs = {it["name"]: np.fromfile(it["file"], it["dtype"]).reshape(it["shape"]) for it in job["inputs"]}
            load = {"paddle": paddle_inference, "onnxruntime": onnx_runtime, "openvino": open_vino}[job["engine"]]
            run = load(Path(job["model"]), inputs, job["threads"], job["options"])
            clock = time.thread_time if job["cpu_time"] else time.perf_counter
            continue
        answer = run()
        times: list[float] = []
        while not times or sum(times) < float(line):
            start = clock()
            answer = run()
            times.append((clock() - start) * 1000)
        answer.astype(np.float32).tofile(job["answer"])
        print(json.dumps({"shape": answer.shape, "times": times}), file=replies, flush=True)


if __name__ == "__main__":
    main()
