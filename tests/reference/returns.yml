---
# What each module returns. `make reference` writes the modules' RETURN from this, since ansible-core 2.16 has no
# fragments for it. A value is "type | description". One that has keys of its own says that under "is".
shared:
  always:
    server: str | The API server that was reached.
    context: str | The kubeconfig context, or an empty string if none was used.
    paused:
      is: list of dict | The pauses that are on.
      node_pool: str | The pool, or null for a pause of the cluster.
      cluster: bool | Whether it is a pause of the cluster.
      reason: str | Why.
      since: str | When it began, or null for an annotation.
      until: str | When it ends, or null.
      by: str | Who began it, or null for an annotation.
  step:
    check_mode: bool | Whether the changes were only previewed.
    counts:
      is: dict | The exact numbers of objects.
      changed: int | Those that were changed.
      waiting: int | Those that wait.
      errors: int | Those that the step failed on.
      unchanged: int | The other selected ones.
    changes:
      is: list of dict | The last thing that was done to each object, for up to 200.
      <<: &entry
        kind: str | The object's kind.
        name: str | Its name.
        node_pool: str | Its pool.
        node: str | The Node of a claim or a pod, where there is one.
        reason: str | Why, in one word. The file C(docs/troubleshooting.md) lists the reasons.
        message: str | Why, in a sentence.
      action: str | One of {actions}.
    waiting:
      is: list of dict | The objects that wait, up to 200.
      <<: *entry
    errors:
      is: list of dict | The objects that the step failed on, up to 200. Any of them fails the task.
      <<: *entry
    truncated: bool | Whether one of those lists stops short.
    totals:
      is: list of dict | The exact numbers of changes.
      action: str | The action.
      reason: str | The reason.
      node_pool: str | The pool.
      capacity_type: str | The capacity type.
      count: int | How many.
    waiting_totals:
      is: list of dict | The exact numbers of objects that wait.
      reason: str | The reason.
      node_pool: str | The pool.
      count: int | How many.
    waiting_machines: list of str | All that wait, each by its claim if it has one.
  held: &held
    blockers: list of dict | The first five causes, each with C(reason), C(object) and C(message).
  timed: &timed
    ttl_left: int | How many seconds it has left.
  rules: &rules
    is: list of dict | Where each rule stands.
    name: str | The rule's name.
    due: int | How many nodes it finds due that are not in flight.
    in_flight: int | How many it has in flight.
    window_open: bool | Whether its window is open.
    next_window: str | When that opens next, or null.
  in_flight: &in_flight
    is: list of dict | The nodes in flight, for any cause.
    node: str | The Node's name.
    node_claim: str | The claim's name.
    node_pool: str | The pool.
    cause: str | C(retirement), C(scale-down) or C(maintenance).
    rule: str | The rule, the pool of a scale-down, or the reason for a maintenance.
    owner: str | Whose place it is.
    since: str | When the place was taken.
    stage: str | C(starting), C(replacing), C(draining), C(held), C(recovering), C(soaking), C(stalled) or C(called_off).
    called_off_for: str | The reason for which it was called off, or null.
    message: str | What its place waits for.
    workloads: list of str | The workloads that must be whole.
  due: &due
    is: list of dict | With O(list_due), every machine that is wanted gone, in order.
    name: str | The claim's name.
    uid: str | The claim's uid.
    node: str | The Node's name.
    node_pool: str | The pool.
    cause: str | The rule or the scale-down.
    waits_for: str | The reason for which it waits, or null.
    workloads: list of str | The workloads on it.
  machine: &machine
    node_claim: str | The claim's name, or null.
    uid: str | The claim's uid, by which you report back.
    node_pool: str | The pool, or null.
    host: str | Its server out of O(hosts), or null.

# A module that writes has its `actions`, and may add keys to the entries of `waiting`.
modules:
  upkeep:
    actions: [protected, unprotected, returned]
  registration:
    actions: [registered, resynced, rejected, marked_waiting, refreshed, marked_healthy, partly_written]
  initialization:
    actions: [initialized, restored, marked_waiting, refreshed, partly_written]
  liveness:
    actions: [deleted, noted_timeout, marked_unhealthy, partly_written]
    waiting: *timed
  ready_condition:
    actions: [mirrored, rolled_up]
  capacity_type:
    actions: [relabelled, partly_written]
  disruption_taint:
    actions: [tainted, confirmed, rolled_back, released, tidied, partly_written]
    waiting: *held
    tainted: list of str | The selected Nodes that hold our taint and are past its recheck, whichever run tainted them.
  repair:
    actions: [repaired, deadline_set, partly_written]
    waiting: *timed
  retirement:
    actions: [started, marked, tainted, retired, rolled_back, finished, partly_written]
    waiting:
      <<: *held
      rule: str | The rule that finds it due.
      until: str | When the wait ends, or null.
    rules: *rules
    in_flight: *in_flight
    due: *due
  scaling:
    actions: [created, started, tainted, scaled_down, rolled_back, finished, drift_noted, counted, partly_written]
    waiting:
      <<: *held
      until: str | When the wait ends, or null.
    node_pools:
      is: list of dict | The pools that are kept.
      name: str | The pool's name.
      replicas: int | The size that it is to have.
      claims: int | Its claims that are not leaving.
      ready: int | Those that have initialized and are Ready.
    due: *due
  launch:
    actions: [started, launched, launch_failed, marked_waiting, host_retried, partly_written]
    to_launch:
      is: list of dict | The claims that need a machine.
      <<: *machine
      labels: dict | The claim's labels.
      requirements: list of dict | Its requirements.
      resources: dict | The resources that it asks for.
      taints: list of dict | Its taints.
    to_terminate:
      is: list of dict | The reported launches whose claim has gone meanwhile. Nothing else will terminate them.
      uid: str | The claim's uid.
      provider_id: str | The machine's provider ID, or null.
    hosts_out_of_use: list of str | With O(hosts), the servers that have failed twice in a row.
  termination:
    actions: [finalizer_added, closed, evicted, pod_deleted, advanced, handed_over, fenced, node_deleted, released, partly_written]
    waiting:
      since: str | When it began to leave.
      objects: list of str | Up to 20 of the pods, PDBs or volumes that hold it.
    to_terminate:
      is: list of dict | The drained machines.
      <<: *machine
      node: str | The Node's name, or null.
      provider_id: str | The provider ID, or null.
      addresses: list of dict | The Node's addresses.
      reason: str | Why it leaves.
    leaving:
      is: list of dict | The selected machines that are leaving, by pool.
      node_pool: str | The pool.
      count: int | How many.
      seconds: int | For how long the first of them has been.
  pause:
    actions: [paused, resumed, protected, unprotected]
    not_stopped: str | For a new pause, what it cannot stop.
  adoption:
    actions: [adopted, handed_back, partly_written]
  maintenance:
    actions: [started, held, evicted, returned, finished]
    nodes:
      is: list of dict | Where each Node stands.
      name: str | The Node's name.
      state: str | The state that was asked for, or else C(waiting), C(failed) or C(given_back).
      reason: str | Why it is not in that state, or null.
      message: str | The same in a sentence.
  doctor:
    findings:
      is: list of dict | What would go wrong, the errors first.
      severity: str | C(error) or C(warning).
      code: str | The kind of finding. The file C(docs/doctor.md) lists them.
      objects: list of str | The objects or the permissions that it is about.
      message: str | What is wrong.
      cure: str | What to do.
  node_info:
    nodes:
      is: list of dict | One entry for each selected Node, and for each selected NodeClaim that has none.
      name: str | The Node's name once it has registered, and until then the claim's.
      node: str | The Node's name, or null.
      node_claim: str | The NodeClaim's name, or null.
      node_pool: str | The pool's name, or null.
      provider_id: str | The provider ID, or null.
      hostname: str | The C(kubernetes.io/hostname) label, or else the name.
      addresses: list of dict | The Node's C(status.addresses).
      state: str | The first that applies of C(Deleting), C(Unmanaged), C(Rejected), C(NoNode), C(Registering),
        C(Initializing), C(NotReady), C(Tainted) and C(Ready).
      managed: bool | Whether it has a NodeClaim.
      registered: bool | Whether the Node has the registered label. True if it is not managed.
      initialized: bool | Whether the Node has the initialized label. True if it is not managed.
      ready: bool | Whether the Node is Ready.
      deleting: bool | Whether the claim is being deleted or its instance is terminating. With no claim, whether the
        Node is being deleted.
      nominated: bool | Whether a pending pod names it in C(status.nominatedNodeName).
      labels: dict | The claim's until the Node registers, then the Node's.
      annotations: dict | The claim's until the Node registers, then the Node's.
      taints: list of dict | As for labels. Startup and ephemeral taints are hidden until it initializes.
      capacity: dict | The Node's. Until it initializes, the claim fills in what is zero or absent.
      allocatable: dict | As for capacity.
      available: dict | Allocatable less the pods' requests. It can be negative.
      pod_requests: dict | The sum over the pods that have not finished, as exact Kubernetes quantities.
      pod_limits: dict | The same for limits.
      daemonset_requests: dict | The DaemonSets' share of the requests.
      daemonset_limits: dict | The DaemonSets' share of the limits.
      host_ports: list of dict | Each with C(ip), C(port), C(protocol) and C(pod).
      volumes: dict | Maps each CSI driver to the volumes C(used) and the CSINode's C(limit), which is null if there
        is none.
      pods: list of str | Every pod bound to it, as C(namespace/name).
      reschedulable_pods: list of str | The pods that would need another node.
      capacity_type: str | The capacity type label, or null.
      conditions: list of dict | The claim's conditions.
      ttl_left: int | Seconds left to register, by O(ttl) and O(pool_ttls). Null if that clock is not running.
      disruptable: bool | Whether it has no blocker. Budgets are answered separately.
      blockers: list of dict | All that apply, each with C(reason), C(object) and C(message). The reasons are
        C(NotManaged), C(NoNode), C(NotInitialized), C(Deleting), C(Nominated), C(NodeDoNotDisrupt),
        C(NoNodePoolLabel), C(PodDoNotDisrupt) and C(PodDisruptionBudget).
      held_by_budget: bool | Whether it is initialized and untainted, and its pool allows no further disruption now.
      created: str | When the claim was created, or the Node if it has no claim.
      expires: str | When Karpenter deletes it for its C(expireAfter). Null for a claim that no controller looks
        after.
      instance_type: str | The instance type label, or null.
      zone: str | The zone label, or null.
      cordoned: bool | Whether the Node is marked unschedulable.
      drifted: dict | The C(reason) of the drift and C(since) when, or null.
      reservation_ended: dict | The C(time) and the C(reservationID) that M(nodeops.karpenter.capacity_type) recorded,
        or null.
      events: list of dict | Karpenter's latest Event for each reason, the newest first, with C(reason), C(message)
        and C(time).
      paused: dict | The pause that holds it, with C(reason), C(since), C(until), C(by) and C(cluster), or null.
      verdict: dict | Why it is still here, with C(reason), C(message), C(objects), C(since) and C(until), and the
        C(cause) that it shares with others. The file C(docs/status.md) lists the reasons. Each object is named as
        C(Kind/name) or C(Kind/namespace/name).
      retirement: dict | Only for a node that O(retirement_rules) finds due. It has C(rule), and the C(reason),
        C(message) and C(until) of its wait. The reason is null if it would go now.
      repair: dict | Only for a node that O(repair) finds broken. It has the C(fault), and the C(reason) and
        C(message) of its wait. The reason is null if it would go now.
    node_pools:
      is: list of dict | Each pool, or those in O(node_pools). With O(names) or O(label_selectors), those of the
        selected nodes. The figures are always for the whole pool.
      name: str | The pool's name.
      exists: bool | False for a pool that only its claims' labels name.
      health: str | The status of C(NodeRegistrationHealthy), which is C(True), C(False) or C(Unknown).
      health_reason: str | That condition's reason.
      nodes: int | Its managed nodes, in any state.
      ready: int | Those whose Node is Ready.
      initialized: int | Those that percentage budgets are taken of.
      disrupting: int | Those that are out of service, being tainted, not Ready, deleting or in flight.
      allowed: dict | Maps each disruption reason to how many more nodes may be tainted now. Null means no limit.
      message: str | Why, for the reason C(Requested).
      budgets: list of dict | Each budget as the NodePool has it, with C(active), C(allowed) and C(message).
    verdicts:
      is: list of dict | If O(fields) has C(verdict), equal verdicts in groups, the most pressing first.
      reason: str | The verdict.
      cause: str | What its nodes have in common, or null for the rest of a verdict's nodes.
      count: int | How many nodes, whatever O(limit) is.
      message: str | The same in a sentence.
      nodes: list of str | The first five.
    karpenter: str | With the verdicts, whether Karpenter is C(running), C(down), C(absent) or C(unknown).
    rules: *rules
    in_flight: *in_flight
    rolls:
      is: list of dict | With the verdicts, the rolls that have begun and not ended.
      owner: str | The roll's name.
      began: str | When it began.
      done: int | How many nodes it has replaced.
      total: int | How many it has in all.
    history:
      is: list of dict | With the verdicts, the latest removals, pauses and maintenances, the newest first, up to O(limit).
      time: str | When.
      user: str | Who, as the API server knows them.
      action: str | What was done.
      reason: str | Why.
      node_pool: str | The pool, or null.
      node_claim: str | The claim, or null.
      node: str | The Node, or null.
      provider_id: str | The provider ID, or null.
    time: str | The API server's clock when the fleet was read.
    total: int | How many nodes were selected, before O(limit).
    states: dict | How many of those are in each RV(nodes[].state).
