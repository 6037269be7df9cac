apiVersion: v1
kind: Secret
metadata:
  name: registry
  namespace: secret-mirror-target
data:
  token: c2Vjb25k
