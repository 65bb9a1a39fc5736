# yamllint disable-file
# Recorded from release 1d8d986 by record.py.
---
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: gpu, uid: 445aabd1-783e-407a-9403-a422fb8c5978}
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
    - {lastTransitionTime: '2026-12-26T09:03:15Z', message: NodeClaim late launched and never registered, observedGeneration: 1,
      reason: RegistrationFailed, status: 'False', type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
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
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: NodeRegistrationHealthy, status: 'True',
      type: NodeRegistrationHealthy}
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: by-hand
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
    uid: e5b7ffb2-7d62-4c84-97d5-314e9d5e7807
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-26T08:03:08Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-26T09:03:17Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-26T09:03:23Z', message: Drifted, observedGeneration: 1, reason: Drifted, status: 'True',
      type: DisruptionReason}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-by-hand
    providerID: aws:///eu-west-1a/i-by-hand
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: cut-off
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
    uid: 9c2ba870-0fb7-4ea2-a1e3-5b6f1affda0d
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-26T08:03:08Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-26T09:03:17Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-cut-off
    providerID: aws:///eu-west-1a/i-cut-off
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: own-key
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
    uid: 88224b27-e8f8-4057-8898-9e1d9bddf73f
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-26T08:03:08Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-26T09:03:17Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-own-key
    providerID: aws:///eu-west-1a/i-own-key
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/nodepool: web}
    name: scheduled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
    uid: 62f32b2e-5ce8-47fd-92c6-e605042ad6af
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-26T08:03:08Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-26T09:03:17Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-26T09:03:20Z', message: Requested, observedGeneration: 1, reason: Requested, status: 'True',
      type: DisruptionReason}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-scheduled
    providerID: aws:///eu-west-1a/i-scheduled
- apiVersion: karpenter.sh/v1
  kind: NodeClaim
  metadata:
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/nodepool: web}
    name: settled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, kind: NodePool, name: web, uid: 56828075-68b2-4225-972b-b0bd93c21d06}
    uid: 1d56ffde-0d8d-4d79-ba10-ddeacbc0916d
  spec:
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements: []
  status:
    conditions:
    - {lastTransitionTime: '2026-12-26T08:03:08Z', message: '', reason: Launched, status: 'True', type: Launched}
    - {lastTransitionTime: '2026-12-26T09:03:10Z', message: '', observedGeneration: 1, reason: Registered, status: 'True',
      type: Registered}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Initialized, status: 'True',
      type: Initialized}
    - {lastTransitionTime: '2026-12-26T09:03:17Z', message: '', observedGeneration: 1, reason: NodeReady, status: 'True',
      type: NodeReady}
    - {lastTransitionTime: '2026-12-26T09:03:13Z', message: '', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
    nodeName: node-settled
    providerID: aws:///eu-west-1a/i-settled
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "manual", "key": "karpenter.sh/disrupted", "timeAdded": "2026-12-26T09:03:23Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-by-hand
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: by-hand, uid: e5b7ffb2-7d62-4c84-97d5-314e9d5e7807}
    uid: 6a5a4dc5-3ffb-4ec1-9b40-2b898ee936d9
  spec:
    providerID: aws:///eu-west-1a/i-by-hand
    taints:
    - {effect: NoSchedule, key: karpenter.sh/disrupted, timeAdded: '2026-12-26T09:03:23Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-26T09:02:08Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "manual", "key": "karpenter.sh/disrupted", "timeAdded": "2026-12-26T09:03:29Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-cut-off
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: cut-off, uid: 9c2ba870-0fb7-4ea2-a1e3-5b6f1affda0d}
    uid: 729dd123-5bb5-416a-b9b0-2dfb8b0b8c1e
  spec:
    providerID: aws:///eu-west-1a/i-cut-off
    taints:
    - {effect: NoSchedule, key: karpenter.sh/disrupted, timeAdded: '2026-12-26T09:03:29Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-26T09:02:08Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "patching", "key": "example.com/drain", "timeAdded": "2026-12-26T09:03:26Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-own-key
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: own-key, uid: 88224b27-e8f8-4057-8898-9e1d9bddf73f}
    uid: 11cf799e-5c86-4567-b272-f2eaa9babe06
  spec:
    providerID: aws:///eu-west-1a/i-own-key
    taints:
    - {effect: NoSchedule, key: example.com/drain, timeAdded: '2026-12-26T09:03:26Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-26T09:02:08Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    annotations: {nodeops.karpenter/tainted: '{"owner": "reconcile", "key": "karpenter.sh/disrupted", "timeAdded": "2026-12-26T09:03:20Z"}'}
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: spot, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-scheduled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: scheduled, uid: 62f32b2e-5ce8-47fd-92c6-e605042ad6af}
    uid: 499db17b-d746-4566-9d4d-4b772b2d40d4
  spec:
    providerID: aws:///eu-west-1a/i-scheduled
    taints:
    - {effect: NoSchedule, key: karpenter.sh/disrupted, timeAdded: '2026-12-26T09:03:20Z'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-26T09:02:08Z', reason: Ready, status: 'True', type: Ready}
- apiVersion: v1
  kind: Node
  metadata:
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/capacity-type: on-demand, karpenter.sh/initialized: 'true', karpenter.sh/nodepool: web, karpenter.sh/registered: 'true'}
    name: node-settled
    ownerReferences:
    - {apiVersion: karpenter.sh/v1, blockOwnerDeletion: true, kind: NodeClaim, name: settled, uid: 1d56ffde-0d8d-4d79-ba10-ddeacbc0916d}
    uid: 92f9ab94-8e46-4ca3-b459-782763455c10
  spec: {providerID: 'aws:///eu-west-1a/i-settled'}
  status:
    allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
    capacity: {cpu: '4', memory: 16Gi, pods: '110'}
    conditions:
    - {lastHeartbeatTime: null, lastTransitionTime: '2026-12-26T09:02:08Z', reason: Ready, status: 'True', type: Ready}
