# yamllint disable-file
# Recorded from release b553772 by record.py.
---
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata:
    annotations: {nodeops.karpenter/paused: '{"reason": "INC-42"}'}
    name: db
    uid: e49f7179-079e-4888-b692-215e385cec3f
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
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: NodeRegistrationHealthy, status: 'True',
      type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: metal, uid: 18a2e075-85c1-4b96-b44d-e35feea4a977}
  spec:
    disruption:
      budgets:
      - {nodes: 100%}
      consolidateAfter: 0s
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
        requirements: []
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: web, uid: 5b6c91a2-a3a6-4d3f-be1e-8a929daeb430}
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
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: NodeRegistrationHealthy, status: 'True',
      type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: db}
    name: idle
    uid: f51cf21a-4821-4e9f-be02-006779bf4789
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:38:42Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-idle
    providerID: aws:///eu-west-1a/i-idle
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    annotations: {nodeops.karpenter/launch: '{"started": "2026-12-29T15:38:49Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/nodepool: metal}
    name: launching
    uid: ee12a166-f003-4acf-a6bb-a2af5c4b1cf3
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T15:38:42Z', message: No controller has reported yet, observedGeneration: 1, reason: AwaitingReconciliation,
      status: Unknown, type: Launched}
    - {lastTransitionTime: '2026-12-29T15:38:42Z', message: No controller has reported yet, observedGeneration: 1, reason: AwaitingReconciliation,
      status: Unknown, type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:38:42Z', message: It has no provider ID yet, observedGeneration: 1, reason: NodeNotFound,
      status: Unknown, type: Registered}
    - {lastTransitionTime: '2026-12-29T15:38:42Z', message: 'Launched=Unknown, Initialized=Unknown, Registered=Unknown', observedGeneration: 1,
      reason: ReconcilingDependents, status: Unknown, type: Ready}
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    annotations: {nodeops.karpenter/retiring: '{"rule": "monthly", "time": "2026-12-29T15:38:52Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: retiring
    uid: 8b3c81dc-0d18-4318-b9e3-025a0b4b1a51
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:38:42Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-retiring
    providerID: aws:///eu-west-1a/i-retiring
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    annotations: {nodeops.karpenter/reservation-ended: '{"time": "2026-12-29T15:38:46Z", "reservationID": "cr-0a1b2c"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/nodepool: web}
    name: settled
    uid: 40c1d9c3-a79b-43f2-b6fa-e0a5f04c25dc
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:38:42Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-settled
    providerID: aws:///eu-west-1a/i-settled
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: tainted
    uid: 212cdf07-890a-4998-9273-2db616eb88bd
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-29T14:38:42Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-29T15:38:45Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-29T15:38:46Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-tainted
    providerID: aws:///eu-west-1a/i-tainted
- apiVersion: v1
  kind: Node
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: db, karpenter.sh/registered: 'true'}
    name: node-idle
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: idle, uid: f51cf21a-4821-4e9f-be02-006779bf4789}
    uid: 661cce33-2414-441d-85f1-74e3529ded3c
  spec: {providerID: 'aws:///eu-west-1a/i-idle'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:37:42Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "nodeops.karpenter/retirement", "key": "nodeops.karpenter/retiring",
        "timeAdded": "2026-12-29T15:38:52Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-retiring
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: retiring, uid: 8b3c81dc-0d18-4318-b9e3-025a0b4b1a51}
    uid: 42544ae1-5eb3-4ccd-bef5-30951b07b191
  spec:
    providerID: aws:///eu-west-1a/i-retiring
    taints:
    - {effect: NoSchedule, key: nodeops.karpenter/retiring, timeAdded: '2026-12-29T15:38:52Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:37:42Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-settled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: settled, uid: 40c1d9c3-a79b-43f2-b6fa-e0a5f04c25dc}
    uid: 09e1477f-d0d9-4b4f-9762-1c0225e6e120
  spec: {providerID: 'aws:///eu-west-1a/i-settled'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:37:42Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "patching", "key": "example.com/drain", "timeAdded": "2026-12-29T15:38:50Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-tainted
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: tainted, uid: 212cdf07-890a-4998-9273-2db616eb88bd}
    uid: c9ae8b1d-181a-48bb-8463-9a585adaad46
  spec:
    providerID: aws:///eu-west-1a/i-tainted
    taints:
    - {effect: NoSchedule, key: example.com/drain, timeAdded: '2026-12-29T15:38:50Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-29T15:37:42Z', reason: Ready, status: 'True', type: Ready}
