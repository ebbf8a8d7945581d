# A live migration whose target pod fits no node. A MigrationPolicy gives it ten minutes.
apiVersion: v1
items:
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstanceMigration
  metadata:
    annotations:
      kubevirt.io/migrationUnschedulablePodTimeoutSeconds: "600"
      telltale.dev/managed-timeouts: '{"kubevirt.io/migrationUnschedulablePodTimeoutSeconds":"600"}'
    creationTimestamp: "2026-03-01T02:08:00Z"
    generation: 1
    name: drain-db
    namespace: shop
    resourceVersion: "88410"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f01
  spec:
    vmiName: db
  status:
    phase: Scheduling
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata:
    creationTimestamp: "2026-02-17T09:30:12Z"
    labels:
      tier: database
    name: db
    namespace: shop
    resourceVersion: "88402"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f02
  spec:
    domain:
      devices: {}
      memory:
        guest: 96Gi
  status:
    conditions:
    - lastTransitionTime: "2026-02-17T09:30:41Z"
      status: "True"
      type: Ready
    nodeName: worker-1
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-03-01T02:08:00Z"
    labels:
      kubevirt.io: virt-launcher
      kubevirt.io/created-by: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f02
      kubevirt.io/migrationJobUID: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f01
    name: virt-launcher-db-x7k2p
    namespace: shop
    ownerReferences:
    - apiVersion: kubevirt.io/v1
      controller: true
      kind: VirtualMachineInstance
      name: db
      uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f02
    resourceVersion: "88415"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f03
  spec:
    containers:
    - image: images.example/virt-launcher:1
      name: compute
      resources:
        requests:
          memory: 97Gi
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T02:08:00Z"
      message: '0/3 nodes are available: 3 Insufficient memory.'
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
- apiVersion: migrations.kubevirt.io/v1alpha1
  kind: MigrationPolicy
  metadata:
    annotations:
      telltale.dev/migration-unschedulable-timeout: 10m
    creationTimestamp: "2026-01-12T14:00:00Z"
    name: databases
    resourceVersion: "1204"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f04
  spec:
    selectors:
      virtualMachineInstanceSelector:
        tier: database
- apiVersion: v1
  kind: Namespace
  metadata:
    creationTimestamp: "2026-01-12T13:55:00Z"
    name: shop
    resourceVersion: "1100"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f05
  status:
    phase: Active
- apiVersion: v1
  count: 7
  firstTimestamp: "2026-03-01T02:08:00Z"
  involvedObject:
    apiVersion: v1
    kind: Pod
    name: virt-launcher-db-x7k2p
    namespace: shop
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f03
  kind: Event
  lastTimestamp: "2026-03-01T02:14:20Z"
  message: '0/3 nodes are available: 3 Insufficient memory.'
  metadata:
    creationTimestamp: "2026-03-01T02:08:00Z"
    name: virt-launcher-db-x7k2p.1
    namespace: shop
    resourceVersion: "88731"
    uid: 6c1f0b52-0d1e-4b7a-9a41-5b6d0c3e7f06
  reason: FailedScheduling
  type: Warning
kind: List
metadata:
  resourceVersion: ""
