"""Serves the benchmark's models on loopback with one of the peer servers: `serving_peer.py PEER PORT MODEL...`."""

import functools
import logging
import os
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

import casefile
import numpy as np
from numpy.typing import NDArray

import engines
import workspace

Array = NDArray[np.float32]
Predictor = Callable[[Array], Array]

INSTANCES = 2
THREADS = max(1, len(os.sched_getaffinity(0)) // INSTANCES)
LARGEST_BATCH = 8  # The 16 connections, shared by the instances.
PADDLE_SETTINGS: list[dict[str, Any]] = [engines.OLD_EXECUTOR, engines.NEW_EXECUTOR, {"disable_onednn": []}]


def sample(model: str) -> Array:
    case = casefile.Case(workspace.case_folder(model, workspace.LEGACY))
    return np.array(case.tensor(case.facts["runs"][0]["inputs"][0]))


def onnx_runtime(model: str) -> Predictor:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(workspace.onnx_file(model), options, ["CPUExecutionProvider"])
    return lambda x: session.run(None, {"x": x})[0]


def paddle_with(model: str, setting: dict[str, Any]) -> Predictor:
    from paddle import inference

    program = workspace.program_file(model, workspace.LEGACY)
    config = inference.Config(str(program), str(program.with_suffix(".pdiparams")))
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(THREADS)
    for method, arguments in setting.items():
        getattr(config, method)(*arguments)
    predictor = inference.create_predictor(config)
    feed, output = predictor.get_input_handle("x"), predictor.get_output_names()[0]

    def predict(x: Array) -> Array:
        feed.copy_from_cpu(x)
        predictor.run()
        return np.asarray(predictor.get_output_handle(output).copy_to_cpu())

    return predict


@functools.cache
def fastest_setting(model: str) -> dict[str, Any]:
    x = sample(model)

    def best_time(setting: dict[str, Any]) -> float:
        predict = paddle_with(model, setting)
        times: list[float] = []
        while len(times) < 4 or sum(times) < 0.1:
            start = time.perf_counter()
            predict(x)
            times.append(time.perf_counter() - start)
        return min(times)

    return min(PADDLE_SETTINGS, key=best_time)


def paddle_inference(model: str) -> Predictor:
    return paddle_with(model, fastest_setting(model))


def triton(port: int, models: list[str], load: Callable[[str], Predictor]) -> None:
    from pytriton.decorators import batch
    from pytriton.model_config import DynamicBatcher, ModelConfig, Tensor
    from pytriton.triton import Triton, TritonConfig

    def instance(predict: Predictor) -> object:
        return batch(lambda **inputs: {"y": predict(inputs["x"])})

    config = TritonConfig(http_address="127.0.0.1", http_port=port, allow_grpc=False, allow_metrics=False)
    with Triton(config=config) as server:
        for model in models:
            x, predictors = sample(model), [load(model) for _ in range(INSTANCES)]
            server.bind(
                model,
                [instance(predict) for predict in predictors],
                [Tensor(name="x", dtype=np.float32, shape=x.shape[1:])],
                [Tensor(name="y", dtype=np.float32, shape=predictors[0](x).shape[1:])],
                config=ModelConfig(max_batch_size=LARGEST_BATCH, batcher=DynamicBatcher()),
            )
        server.serve()


def kserve_worker(port: int, models: list[str]) -> None:
    """One process of several that share the port. KServe has no setting for the address, so it is given a socket."""
    import kserve
    import uvicorn
    from kserve.utils.utils import get_predict_input, get_predict_response

    class Model(kserve.Model):
        def __init__(self, name: str) -> None:
            super().__init__(name)
            self.predictor = paddle_inference(name)
            self.ready = True

        def predict(self, payload: object, headers: object = None) -> object:
            return get_predict_response(payload, self.predictor(get_predict_input(payload)), self.name)

    loaded = [Model(model) for model in models]
    listener = socket.create_server(("127.0.0.1", port), reuse_port=True)
    serve = uvicorn.Server.serve
    uvicorn.Server.serve = lambda self, sockets=None: serve(self, [listener])
    server = kserve.ModelServer(http_port=port, enable_grpc=False, enable_latency_logging=False)
    logging.disable(logging.INFO)  # Its line for each request would slow it.
    server.start(loaded)


def main() -> None:
    peer, port, *models = sys.argv[1:]
    del sys.argv[1:]  # KServe reads them as it is imported.
    if peer == "kserve":
        for _ in range(INSTANCES - 1):
            if os.fork() == 0:
                break
        kserve_worker(int(port), models)
    else:
        triton(int(port), models, onnx_runtime if peer == "triton-onnx" else paddle_inference)


if __name__ == "__main__":
    main()
