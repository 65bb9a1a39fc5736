---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: metal
spec:
  replicas: 3
  template:
    metadata:
      labels:
        example.com/image: v1
    spec:
      nodeClassRef: {group: example.com, kind: RackNodeClass, name: default}
      requirements: []
  disruption:
    consolidateAfter: Never
    budgets:
      - nodes: "1"
