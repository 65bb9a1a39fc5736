---
# For the role and the module maintenance, which drain a Node and wait for its volumes. They delete nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-maintenance
rules:
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler-maintenance
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler-maintenance
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
---
# A kubelet that renews its Lease shows that its node is back.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: karpenter-reconciler-maintenance
  namespace: kube-node-lease
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: karpenter-reconciler-maintenance
  namespace: kube-node-lease
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: karpenter-reconciler-maintenance
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
