apiVersion: v1
kind: Namespace
metadata:
  name: secret-mirror-target
  labels:
    skeg.example/mirror-test: unwanted
