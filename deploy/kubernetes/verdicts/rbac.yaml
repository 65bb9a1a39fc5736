---
# For status, node_info and the inventory under the reconciler's account, so that a verdict can name the volumes
# that hold a node. The read-only account needs no overlay.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-verdicts
rules:
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler-verdicts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler-verdicts
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
