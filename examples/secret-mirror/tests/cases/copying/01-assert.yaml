apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: secret-mirror-target
data:
  token: Zmlyc3Q=
