apiVersion: kuttl.dev/v1beta1
kind: TestStep
commands:
  - command: kubectl annotate namespace secret-mirror-target skeg.example/mirror-from=$NAMESPACE
