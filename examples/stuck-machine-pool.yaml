# A pool that should grow from 2 to 8, which the subscription's quota does not allow.
apiVersion: v1
items:
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureMachinePool
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    finalizers:
    - machinepool.cluster.x-k8s.io
    generation: 3
    name: batch
    namespace: fleet
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta2
      controller: true
      kind: MachinePool
      name: batch
      uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400e
    resourceVersion: "70195"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400f
  spec:
    location: northeurope
    providerID: azure:///subscriptions/00000000-0000-4000-8000-00000000000a/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/batch
    providerIDList:
    - azure:///subscriptions/00000000-0000-4000-8000-00000000000a/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/batch/virtualMachines/0
    - azure:///subscriptions/00000000-0000-4000-8000-00000000000a/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/batch/virtualMachines/1
    template:
      vmSize: Standard_D4s_v5
  status:
    conditions:
    - lastTransitionTime: "2026-03-01T02:12:40Z"
      message: "OperationNotAllowed: The request needs 24 more cores of the DSv5 family, and the quota has 4 left."
      reason: ScaleSetScaleFailed
      severity: Error
      status: "False"
      type: Ready
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      status: "True"
      type: ScaleSetRunning
    - lastTransitionTime: "2026-03-01T02:12:40Z"
      message: "OperationNotAllowed: The request needs 24 more cores of the DSv5 family, and the quota has 4 left."
      reason: ScaleSetScaleFailed
      severity: Error
      status: "False"
      type: ScaleSetDesiredReplicas
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      status: "True"
      type: ScaleSetModelUpdated
    instances:
    - instanceID: "0"
      instanceName: batch000000
      latestModelApplied: true
      providerID: azure:///subscriptions/00000000-0000-4000-8000-00000000000a/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/batch/virtualMachines/0
      provisioningState: Succeeded
    - instanceID: "1"
      instanceName: batch000001
      latestModelApplied: true
      providerID: azure:///subscriptions/00000000-0000-4000-8000-00000000000a/resourceGroups/shop/providers/Microsoft.Compute/virtualMachineScaleSets/batch/virtualMachines/1
      provisioningState: Succeeded
    longRunningOperationStates:
    - data: "{\"type\":\"PATCH\",\"desired\":8,\"failedAt\":\"2026-03-01T02:12:40Z\",\"error\":\"OperationNotAllowed: The request needs 24 more cores of the DSv5 family, and the quota has 4 left.\"}"
      name: batch
      resourceGroup: shop
      serviceName: telltale
      type: PATCH
    provisioningState: Succeeded
    ready: true
    replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: MachinePool
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    name: batch
    namespace: fleet
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta2
      controller: true
      kind: Cluster
      name: shop
      uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400b
    resourceVersion: "70182"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400e
  spec:
    clusterName: shop
    replicas: 8
    template:
      spec:
        bootstrap:
          dataSecretName: ""
        clusterName: shop
        infrastructureRef:
          apiGroup: infrastructure.cluster.x-k8s.io
          kind: AzureMachinePool
          name: batch
  status:
    phase: ScalingUp
    replicas: 2
- apiVersion: cluster.x-k8s.io/v1beta2
  kind: Cluster
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    name: shop
    namespace: fleet
    resourceVersion: "70143"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400b
  spec:
    infrastructureRef:
      apiGroup: infrastructure.cluster.x-k8s.io
      kind: AzureCluster
      name: shop
  status:
    phase: Provisioned
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureCluster
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    name: shop
    namespace: fleet
    ownerReferences:
    - apiVersion: cluster.x-k8s.io/v1beta2
      controller: true
      kind: Cluster
      name: shop
      uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400b
    resourceVersion: "70156"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400c
  spec:
    identityRef:
      kind: AzureClusterIdentity
      name: shop
    location: northeurope
    resourceGroup: shop
    subscriptionID: 00000000-0000-4000-8000-00000000000a
  status:
    ready: true
- apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
  kind: AzureClusterIdentity
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    name: shop
    namespace: fleet
    resourceVersion: "70169"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400d
  spec:
    allowedNamespaces: {}
    clientID: 00000000-0000-4000-8000-00000000000c
    clientSecret:
      name: shop-azure
      namespace: fleet
    tenantID: 00000000-0000-4000-8000-00000000000b
    type: ServicePrincipal
- apiVersion: v1
  count: 3
  involvedObject:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureMachinePool
    name: batch
    namespace: fleet
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a400f
  kind: Event
  lastTimestamp: "2026-03-01T02:12:40Z"
  message: "OperationNotAllowed: The request needs 24 more cores of the DSv5 family, and the quota has 4 left."
  metadata:
    creationTimestamp: "2026-03-01T02:12:40Z"
    name: batch.1
    namespace: fleet
    resourceVersion: "70208"
    uid: 9b20c6f4-7c55-4e0b-8d2a-3f9e1b6a4010
  reason: ScaleSetScaleFailed
  type: Warning
kind: List
metadata:
  resourceVersion: ""
