"""Installs, upgrades and rolls back the chart on a real API server, and starts the real server as its pods would."""

import base64
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import-untyped, unused-ignore]
from cluster import Cluster
from process import fetch, free_port, serving

Object = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
CHART = str(ROOT / "helm")
PRODUCTION = f"--values={CHART}/examples/production.yaml"
REQUEST = (ROOT / "models/digits/request.json").read_bytes()


def refusals(cluster: Cluster) -> None:
    for values, words in {
        "replicas=2": "cannot share H2",
        "autoscaling.enabled=true": "cannot share H2",
        "replicas=2,database.url=jdbc:postgresql://db/paddock": "s3.bucket",
        "replicaCount=2": "replicaCount",
        "database.url=postgres://db/paddock": "url",
        "ingress.enabled=true": "ingress.host",
        "s3.bucket=b,s3.accessKey=a": "s3.secretKey",
        r"settings.server\.port=80": "server.port",
    }.items():
        done = cluster.attempt("helm", "template", CHART, f"--set={values}")
        assert done.returncode != 0 and words in done.stderr, f"{values} gave: {done.stderr}"

    pod = ["run", "unconfined", "--image=paddock", "--dry-run=server"]
    cluster.run("kubectl", "create", "serviceaccount", "default")
    assert "violates PodSecurity" in cluster.attempt("kubectl", *pod).stderr


def define(cluster: Cluster, group: str, version: str, kind: str) -> None:
    """A stand-in for an operator's resource, which takes any content."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
    spec = {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions}
    head = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    cluster.create(head | {"metadata": {"name": f"{plural}.{group}"}, "spec": spec})


def admit(cluster: Cluster, spec: Object) -> None:
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec}
    cluster.create(pod, "--dry-run=server", "--validate=strict")


def release(cluster: Cluster, *command: str) -> Object:
    """The Deployment's spec after a Helm command, once its pod and the test's pod are known to be admitted."""
    cluster.run("helm", *command)
    spec: Object = cluster.get("deployment", "paddock")["spec"]
    admit(cluster, spec["template"]["spec"])
    admit(cluster, test_pod(cluster))
    return spec


def test_pod(cluster: Cluster) -> Object:
    return dict(yaml.safe_load(cluster.run("helm", "get", "hooks", "paddock"))["spec"])


def secret(cluster: Cluster, name: str, key: str) -> str:
    return base64.b64decode(cluster.get("secret", name)["data"][key]).decode()


def environment(cluster: Cluster, container: Object) -> dict[str, str]:
    """As the kubelet would fill it in."""
    filled: dict[str, str] = {}
    for variable in container["env"]:
        source = variable.get("valueFrom", {})
        if "secretKeyRef" in source:
            value = secret(cluster, source["secretKeyRef"]["name"], source["secretKeyRef"]["key"])
        elif "fieldRef" in source:
            value = "127.0.0.1"
        else:
            value = re.sub(r"\$\((\w+)\)", lambda name: filled[name[1]], variable["value"])
        filled[variable["name"]] = value
    return filled


def start(cluster: Cluster, launcher: Path, container: Object, model: str) -> None:
    """Only the ports and the mounted folders differ from the pod's."""
    folder = Path(tempfile.mkdtemp(dir=cluster.folder))
    variables = environment(cluster, container)
    ports = {int(variables[name]): free_port() for name in ("SERVER_PORT", "PADDOCK_GRPC_PORT")}
    rest, grpc = ports.values()
    assert variables["PADDOCK_DATA"] in [mount["mountPath"] for mount in container["volumeMounts"]]
    assert [port["containerPort"] for port in container.get("ports", [])] in ([], list(ports))
    variables |= {"SERVER_PORT": str(rest), "PADDOCK_GRPC_PORT": str(grpc), "PADDOCK_DATA": str(folder / "data")}
    arguments = [
        argument.replace("/mnt/models", str(ROOT / "models/digits")).replace("{{.Name}}", model)
        for argument in container["args"]
    ]
    key = variables.get("PADDOCK_ACCESS_ADMINKEY", "")
    first, *others = (container[f"{name}Probe"]["httpGet"] for name in ("startup", "readiness", "liveness"))
    command = [str(launcher), *arguments]
    with serving(command, ports[first["port"]], first["path"], folder / "log", {"env": os.environ | variables}):
        for probe in others:
            assert fetch(ports[probe["port"]], probe["path"])[0] == 200, probe
        scores = json.loads(fetch(rest, f"/v2/models/{model}/infer", REQUEST, key)[1])["outputs"][0]["data"]
        assert scores.index(max(scores)) == 3, scores

        test = test_pod(cluster)["containers"][0]
        addresses = {"REST": f"http://127.0.0.1:{rest}", "GRPC": f"http://127.0.0.1:{grpc}"}
        given = {"PATH": os.environ["PATH"]} | environment(cluster, test) | addresses
        subprocess.run([*test["command"], *test["args"]], env=given, check=True, stdout=subprocess.DEVNULL)

        scraped = fetch(rest, "/actuator/prometheus", key=key)[1]
        queried = re.findall(r"(paddock_\w+)\{", (ROOT / "helm/examples/prometheus-adapter.yaml").read_text())
        missing = {name for name in queried if f"\n{name}{{" not in scraped}
        assert queried and not missing, f"The autoscaler's queries need {missing}, which the server lacks."


def lifecycle(cluster: Cluster, launcher: Path) -> None:
    alone = release(cluster, "install", "paddock", CHART, r"--set=settings.paddock\.limits\.upload-files=1000000")
    key = secret(cluster, "paddock-admin", "admin-key")
    assert (alone["replicas"], alone["strategy"]["type"]) == (1, "Recreate") and len(key) >= 32
    start(cluster, launcher, alone["template"]["spec"]["containers"][0], "digits")

    inline = (
        "database.url=jdbc:postgresql://db/paddock,database.password=a: 'b',s3.bucket=b,s3.accessKey=c,s3.secretKey=d"
    )
    several = release(cluster, "upgrade", "paddock", CHART, f"--set=replicas=3,{inline}")
    variables = environment(cluster, several["template"]["spec"]["containers"][0])
    assert (several["replicas"], several["strategy"]["type"]) == (3, "RollingUpdate")
    assert (variables["PADDOCK_DATABASE_PASSWORD"], variables["PADDOCK_ACCESS_ADMINKEY"]) == ("a: 'b'", key)
    assert "a: 'b'" not in json.dumps(several)

    extras = "--set=gpu.enabled=true,kserve.enabled=true,networkPolicy.egress[0].ports[0].port=53"
    full = release(cluster, "upgrade", "paddock", CHART, PRODUCTION, extras)
    container = full["template"]["spec"]["containers"][0]
    assert container["image"].endswith("-cuda") and container["resources"]["limits"]["nvidia.com/gpu"] == "1"
    for kind in ("poddisruptionbudget", "networkpolicy", "servicemonitor", "persistentvolumeclaim"):
        cluster.get(kind, "paddock")
    cluster.get("ingress", "paddock-grpc")
    scaled_on = {metric["pods"]["metric"]["name"] for metric in cluster.get("hpa", "paddock")["spec"]["metrics"]}
    rules = yaml.safe_load((ROOT / "helm/examples/prometheus-adapter.yaml").read_text())["rules"]["custom"]
    assert scaled_on == {rule["name"]["as"] for rule in rules}

    assert release(cluster, "rollback", "paddock", "1") == alone
    assert cluster.attempt("kubectl", "get", "hpa", "paddock").returncode != 0

    cluster.run("helm", "uninstall", "paddock")
    release(cluster, "install", "paddock", CHART)
    assert secret(cluster, "paddock-admin", "admin-key") == key

    release(cluster, "upgrade", "paddock", CHART, "--set=access.open=true,kserve.enabled=true")
    runtime = cluster.get("servingruntime", "paddock")["spec"]
    admit(cluster, {"containers": runtime["containers"], "volumes": runtime["volumes"]})
    start(cluster, launcher, runtime["containers"][0], "classifier")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Cluster(Path(name), Path(sys.argv[1]).resolve()) as cluster:
        with tarfile.open(max((ROOT / "target").glob("paddock-*.tar.gz"))) as archive:
            archive.extractall(cluster.folder / "image", filter="data")
        cluster.run("helm", "lint", "--strict", CHART, PRODUCTION)
        define(cluster, "monitoring.coreos.com", "v1", "ServiceMonitor")
        define(cluster, "serving.kserve.io", "v1alpha1", "ServingRuntime")
        refusals(cluster)
        lifecycle(cluster, next((cluster.folder / "image").glob("*/paddock")))
    print("The chart works.")


if __name__ == "__main__":
    main()
