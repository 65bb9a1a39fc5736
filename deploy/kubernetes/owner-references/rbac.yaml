---
# Only for clusters with the OwnerReferencesPermissionEnforcement admission plugin, which asks for these
# before it lets anyone set a Node's owner. Only the termination module deletes a Node.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: karpenter-reconciler-owner-references
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [delete]
  - apiGroups: [karpenter.sh]
    resources: [nodeclaims/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: karpenter-reconciler-owner-references
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: karpenter-reconciler-owner-references
subjects:
  - kind: ServiceAccount
    name: karpenter-reconciler
    namespace: karpenter-reconciler
