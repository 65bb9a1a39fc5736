"""Label, annotation, taint and condition names. They are API, and stay exact."""

from __future__ import annotations

NODE_POOL_LABEL = "karpenter.sh/nodepool"
CAPACITY_TYPE_LABEL = "karpenter.sh/capacity-type"
REGISTERED_LABEL = "karpenter.sh/registered"
INITIALIZED_LABEL = "karpenter.sh/initialized"
DO_NOT_SYNC_TAINTS_LABEL = "karpenter.sh/do-not-sync-taints"
RESERVATION_LABEL_PREFIX = "karpenter.k8s.aws/capacity-reservation-"
HOSTNAME_LABEL = "kubernetes.io/hostname"

DO_NOT_DISRUPT_ANNOTATION = "karpenter.sh/do-not-disrupt"
TAINTED_ANNOTATION = "nodeops.karpenter/tainted"

UNREGISTERED_TAINT = "karpenter.sh/unregistered"
DISRUPTED_TAINT = "karpenter.sh/disrupted"

TERMINATION_FINALIZER = "karpenter.sh/termination"
LEADER_LEASE = "karpenter-leader-election"

READY = "Ready"
LAUNCHED = "Launched"
REGISTERED = "Registered"
INITIALIZED = "Initialized"
NODE_READY = "NodeReady"
DISRUPTION_REASON = "DisruptionReason"
INSTANCE_TERMINATING = "InstanceTerminating"
NODE_REGISTRATION_HEALTHY = "NodeRegistrationHealthy"

RESERVED = "reserved"
ON_DEMAND = "on-demand"
SPOT = "spot"
