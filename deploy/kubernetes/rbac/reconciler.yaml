---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: karpenter-reconciler
  namespace: karpenter-reconciler
---
# "get" is for reading one object again after a lost race.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler
rules:
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [get, list, patch, delete]
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [get, list]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims/status, nodepools/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: [""]
    resources: [pods, persistentvolumeclaims, persistentvolumes]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [karpenter-leader-election]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
---
# Events about Nodes and NodeClaims, which have no namespace, live in "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpenter-reconciler-events
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpenter-reconciler-events
  namespace: default
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karpenter-reconciler-events
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
---
# The ledger and its history. A server-side apply makes them, and that needs "create" for these names alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpenter-reconciler-ledger
  namespace: kube-system
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [nodeops-karpenter, nodeops-karpenter-history]
    verbs: [get, list, patch, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpenter-reconciler-ledger
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karpenter-reconciler-ledger
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
