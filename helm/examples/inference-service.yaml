# A model on the chart's ServingRuntime (kserve.enabled). The folder holds its files, or one archive.
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: classifier
spec:
  predictor:
    model:
      modelFormat:
        name: paddle
      runtime: paddock
      protocolVersion: v2
      storageUri: s3://models/classifier
