---
# For the termination module and the machines role, which create claims, drain a Node and delete it.
# Pods are deleted, and not evicted, only to meet a claim's deadline.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-termination
rules:
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [create]
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [delete]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler-termination
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler-termination
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
