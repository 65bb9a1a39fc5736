# yamllint disable-file
# Recorded from release b553772 by record.py.
---
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata:
    annotations: {nodeops.karpenter/paused: '{"reason": "INC-42"}'}
    name: db
    uid: e9182364-1d27-40c4-b10b-39ea7af12a94
  spec:
    disruption:
      budgets:
      - {nodes: 100%}
      consolidateAfter: 0s
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
        requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeRegistrationHealthy, status: 'True',
      type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: metal, uid: 76e91434-74c7-4d6c-906f-0f2ad31261b8}
  spec:
    disruption:
      budgets:
      - {nodes: 100%}
      consolidateAfter: 0s
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
        requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: No controller has reported yet, observedGeneration: 1, reason: AwaitingReconciliation,
      status: 'False', type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: web, uid: fb81b198-6527-4ea7-9cc0-7fb2ea0d227d}
  spec:
    disruption:
      budgets:
      - {nodes: 100%}
      consolidateAfter: 0s
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
        requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeRegistrationHealthy, status: 'True',
      type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: db}
    name: idle
    uid: 5efb63e4-a6d4-42b3-9ce1-73ceff38aa22
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:17:21Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-idle
    providerID: aws:///eu-west-1a/i-idle
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    annotations: {nodeops.karpenter/retiring: '{"rule": "monthly", "time": "2026-12-29T15:17:29Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: retiring
    uid: cfbfb14b-f595-47d6-b8bd-a9e6f354a4b6
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:17:21Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-retiring
    providerID: aws:///eu-west-1a/i-retiring
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    annotations: {nodeops.karpenter/reservation-ended: '{"time": "2026-12-29T15:17:24Z", "reservationID": "cr-0a1b2c"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/nodepool: web}
    name: settled
    uid: 3412266b-a6c6-4ec1-a9a0-ced10954072b
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:17:21Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-settled
    providerID: aws:///eu-west-1a/i-settled
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: tainted
    uid: df70fb12-b9b3-4877-b3b4-e817dc43172b
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:17:21Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:17:23Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-tainted
    providerID: aws:///eu-west-1a/i-tainted
- apiVersion: v1
  kind: Node
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: db, karpenter.sh/registered: 'true'}
    name: node-idle
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: idle, uid: 5efb63e4-a6d4-42b3-9ce1-73ceff38aa22}
    uid: cb03ef42-56be-457c-b55d-b8acfff7a2c5
  spec: {providerID: 'aws:///eu-west-1a/i-idle'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:16:21Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "nodeops.karpenter/retirement", "key": "nodeops.karpenter/retiring",
        "timeAdded": "2026-12-29T15:17:29Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-retiring
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: retiring, uid: cfbfb14b-f595-47d6-b8bd-a9e6f354a4b6}
    uid: f1806045-ecb5-4c1c-be7c-3a1b831cdd3c
  spec:
    providerID: aws:///eu-west-1a/i-retiring
    taints:
    - {effect: NoSchedule, key: nodeops.karpenter/retiring, timeAdded: '2026-12-29T15:17:29Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:16:21Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-settled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: settled, uid: 3412266b-a6c6-4ec1-a9a0-ced10954072b}
    uid: 6331084d-c46c-486a-9ab5-36df6af823df
  spec: {providerID: 'aws:///eu-west-1a/i-settled'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:16:21Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "patching", "key": "example.com/drain", "timeAdded": "2026-12-29T15:17:27Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-tainted
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: tainted, uid: df70fb12-b9b3-4877-b3b4-e817dc43172b}
    uid: a42113aa-b98b-45d3-83d0-27891ccd0575
  spec:
    providerID: aws:///eu-west-1a/i-tainted
    taints:
    - {effect: NoSchedule, key: example.com/drain, timeAdded: '2026-12-29T15:17:27Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:16:21Z', reason: Ready, status: 'True', type: Ready}
