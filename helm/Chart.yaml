apiVersion: v2
name: paddock
description: A model server for PaddlePaddle that needs no Paddle runtime
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.25.0-0"
