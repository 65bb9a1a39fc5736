---
# Not part of the base. Apply it for a runner outside the cluster, such as AWX, and delete it to revoke the token.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: karpenter-reconciler-token
  namespace: karpenter-reconciler
  annotations:
    kubernetes.io/service-account.name: karpenter-reconciler
