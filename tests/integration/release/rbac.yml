# yamllint disable-file
# Recorded from release 1d8d986 by record.py.
---
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata: {name: karpenter-reconciler-events, namespace: default}
  rules:
  - apiGroups: ['']
    resources: [events]
    verbs: [create]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: karpenter-reconciler}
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
  - apiGroups: ['']
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resourceNames: [karpenter-leader-election]
    resources: [leases]
    verbs: [list]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: karpenter-reconciler-read-only}
  rules:
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims, nodepools]
    verbs: [list]
  - apiGroups: ['']
    resources: [nodes, pods, persistentvolumeclaims, persistentvolumes]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes, storageclasses]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resourceNames: [karpenter-leader-election]
    resources: [leases]
    verbs: [list]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: karpenter-reconciler-events, namespace: default}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: karpenter-reconciler-events}
  subjects:
  - {kind: ServiceAccount, name: karpenter-reconciler, namespace: karpenter-reconciler}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: karpenter-reconciler}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: karpenter-reconciler}
  subjects:
  - {kind: ServiceAccount, name: karpenter-reconciler, namespace: karpenter-reconciler}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: karpenter-reconciler-read-only}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: karpenter-reconciler-read-only}
  subjects:
  - {kind: ServiceAccount, name: karpenter-reconciler-read-only, namespace: karpenter-reconciler}
