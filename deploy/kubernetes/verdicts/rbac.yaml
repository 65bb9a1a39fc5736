---
# For status, node_info and the inventory, so that a verdict can name the volumes that hold a node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-verdicts
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [list]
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
  - kind: ServiceAccount
    name: karpenter-reconciler-read-only
    namespace: karpenter-reconciler
---
# Karpenter's Events about Nodes and NodeClaims, which have no namespace, live in "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpenter-reconciler-verdicts
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpenter-reconciler-verdicts
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karpenter-reconciler-verdicts
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
  - kind: ServiceAccount
    name: karpenter-reconciler-read-only
    namespace: karpenter-reconciler
