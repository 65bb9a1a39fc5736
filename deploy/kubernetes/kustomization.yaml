---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac
  - cronjob.yaml
configMapGenerator:
  - name: karpenter-reconciler
    namespace: karpenter-reconciler
    files:
      - vars.yml
