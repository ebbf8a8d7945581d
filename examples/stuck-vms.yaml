# Three VMs: one whose claim names a misspelt storage class, one whose disk cannot be imported, and a healthy one.
apiVersion: v1
items:
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    creationTimestamp: "2026-03-01T01:52:10Z"
    finalizers:
    - kubevirt.io/virtualMachineControllerFinalize
    generation: 1
    name: reports
    namespace: shop
    resourceVersion: "70013"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4001
  spec:
    runStrategy: Always
    template:
      spec:
        domain:
          devices: {}
          memory:
            guest: 4Gi
        volumes:
        - name: root
          persistentVolumeClaim:
            claimName: reports-root
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T01:52:10Z"
      message: Guest VM is not reported as running
      reason: GuestNotRunning
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-03-01T01:52:10Z"
      message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    created: true
    desiredGeneration: 1
    observedGeneration: 1
    printableStatus: ErrorUnschedulable
    runStrategy: Always
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    creationTimestamp: "2026-03-01T02:01:30Z"
    finalizers:
    - kubevirt.io/virtualMachineControllerFinalize
    generation: 1
    name: search
    namespace: shop
    resourceVersion: "70065"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4005
  spec:
    dataVolumeTemplates:
    - metadata:
        name: search-root
      spec:
        source:
          http:
            url: https://images.example/search.qcow2
        storage:
          resources:
            requests:
              storage: 20Gi
    runStrategy: Always
    template:
      spec:
        domain:
          devices: {}
          memory:
            guest: 4Gi
        volumes:
        - dataVolume:
            name: search-root
          name: root
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T02:01:30Z"
      message: "VMI does not exist: waiting for DataVolume search-root"
      reason: VMINotExists
      status: "False"
      type: Ready
    printableStatus: DataVolumeError
- apiVersion: kubevirt.io/v1
  kind: VirtualMachine
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    finalizers:
    - kubevirt.io/virtualMachineControllerFinalize
    generation: 1
    name: web
    namespace: shop
    resourceVersion: "70104"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4008
  spec:
    runStrategy: Always
    template:
      spec:
        domain:
          devices: {}
          memory:
            guest: 4Gi
        volumes:
        - containerDisk:
            image: images.example/web:7
          name: root
  status:
    conditions:
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      status: "True"
      type: Ready
    created: true
    desiredGeneration: 1
    observedGeneration: 1
    printableStatus: Running
    ready: true
    runStrategy: Always
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata:
    annotations:
      kubevirt.io/vm-generation: "1"
    creationTimestamp: "2026-03-01T01:52:10Z"
    finalizers:
    - kubevirt.io/virtualMachineControllerFinalize
    name: reports
    namespace: shop
    ownerReferences:
    - apiVersion: kubevirt.io/v1
      controller: true
      kind: VirtualMachine
      name: reports
      uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4001
    resourceVersion: "70026"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4002
  spec:
    domain:
      devices: {}
      memory:
        guest: 4Gi
    volumes:
    - name: root
      persistentVolumeClaim:
        claimName: reports-root
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T01:52:10Z"
      message: Guest VM is not reported as running
      reason: GuestNotRunning
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-03-01T01:52:10Z"
      message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Scheduling
- apiVersion: kubevirt.io/v1
  kind: VirtualMachineInstance
  metadata:
    annotations:
      kubevirt.io/vm-generation: "1"
    creationTimestamp: "2026-01-12T14:00:00Z"
    finalizers:
    - kubevirt.io/virtualMachineControllerFinalize
    name: web
    namespace: shop
    ownerReferences:
    - apiVersion: kubevirt.io/v1
      controller: true
      kind: VirtualMachine
      name: web
      uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4008
    resourceVersion: "70117"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4009
  spec:
    domain:
      devices: {}
      memory:
        guest: 4Gi
    volumes:
    - containerDisk:
        image: images.example/web:7
      name: root
  status:
    conditions:
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      status: "True"
      type: Ready
    phase: Running
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-03-01T01:52:10Z"
    labels:
      kubevirt.io: virt-launcher
      kubevirt.io/created-by: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4002
    name: virt-launcher-reports-m4w9d
    namespace: shop
    ownerReferences:
    - apiVersion: kubevirt.io/v1
      controller: true
      kind: VirtualMachineInstance
      name: reports
      uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4002
    resourceVersion: "70039"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4003
  spec:
    containers:
    - image: images.example/virt-launcher:1
      name: compute
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T01:52:10Z"
      message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
- apiVersion: cdi.kubevirt.io/v1beta1
  kind: DataVolume
  metadata:
    creationTimestamp: "2026-03-01T02:01:30Z"
    name: search-root
    namespace: shop
    ownerReferences:
    - apiVersion: kubevirt.io/v1
      controller: true
      kind: VirtualMachine
      name: search
      uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4005
    resourceVersion: "70078"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4006
  spec:
    source:
      http:
        url: https://images.example/search.qcow2
    storage:
      resources:
        requests:
          storage: 20Gi
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T02:01:30Z"
      reason: Bound
      status: "True"
      type: Bound
    - lastTransitionTime: "2026-03-01T02:01:44Z"
      message: "Unable to connect to http data source: expected status code 200, got 404"
      reason: Error
      status: "False"
      type: Running
    phase: ImportInProgress
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-03-01T01:51:58Z"
    name: reports-root
    namespace: shop
    resourceVersion: "70052"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4004
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 40Gi
    storageClassName: fast-sdd
  status:
    phase: Pending
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2026-03-01T02:01:30Z"
    name: search-root
    namespace: shop
    ownerReferences:
    - apiVersion: cdi.kubevirt.io/v1beta1
      controller: true
      kind: DataVolume
      name: search-root
      uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4006
    resourceVersion: "70091"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4007
  status:
    phase: Bound
- apiVersion: v1
  count: 89
  involvedObject:
    apiVersion: v1
    kind: PersistentVolumeClaim
    name: reports-root
    namespace: shop
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a4004
  kind: Event
  lastTimestamp: "2026-03-01T02:14:05Z"
  message: storageclass.storage.k8s.io "fast-sdd" not found
  metadata:
    creationTimestamp: "2026-03-01T02:14:05Z"
    name: reports-root.1
    namespace: shop
    resourceVersion: "70130"
    uid: 41d7a9e0-7c55-4e0b-8d2a-3f9e1b6a400a
  reason: ProvisioningFailed
  type: Warning
kind: List
metadata:
  resourceVersion: ""
