---
apiVersion: v1
kind: List
items:
  - apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata:
      name: metal
    spec:
      template:
        spec:
          nodeClassRef: {group: example.com, kind: RackNodeClass, name: default}
          requirements: []
      disruption:
        consolidateAfter: Never
        budgets:
          - nodes: "1"
  - apiVersion: karpenter.sh/v1
    kind: NodeClaim
    metadata:
      name: metal-1
      labels:
        karpenter.sh/nodepool: metal
    spec:
      nodeClassRef: {group: example.com, kind: RackNodeClass, name: default}
      requirements: []
      # After this long, a drain stops waiting for PDBs and do-not-disrupt pods.
      terminationGracePeriod: 24h
