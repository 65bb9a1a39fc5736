---
# All that the pause module needs, so the two roles here can also be bound to whoever is on call. To the base they add
# only the patch that takes the annotation nodeops.karpenter/paused off a NodePool.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-pause
rules:
  - apiGroups: [karpenter.sh]
    resources: [nodepools]
    verbs: [get, list, patch]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims]
    verbs: [list]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [karpenter-leader-election]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler-pause
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler-pause
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpenter-reconciler-pause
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
  name: karpenter-reconciler-pause
  namespace: kube-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karpenter-reconciler-pause
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
