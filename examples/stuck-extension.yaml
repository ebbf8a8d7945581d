# An upgrade that needs a right which its service account lacks.
apiVersion: v1
items:
- apiVersion: olm.operatorframework.io/v1alpha1
  kind: Extension
  metadata:
    creationTimestamp: "2026-01-12T14:00:00Z"
    finalizers:
    - telltale.dev/uninstall
    generation: 2
    name: backup
    namespace: tools
    resourceVersion: "70247"
    uid: 27aa5f93-7c55-4e0b-8d2a-3f9e1b6a4013
  spec:
    serviceAccountName: installer
    source:
      package:
        channel: stable
        name: backup-operator
        upgradeConstraintPolicy: Enforce
      sourceType: package
  status:
    conditions:
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: resolved to "images.example/backup-operator-bundle:v1.5.0"
      observedGeneration: 2
      reason: Success
      status: "True"
      type: Resolved
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: successfully installed backup-operator.v1.4.2
      observedGeneration: 2
      reason: InstallSucceeded
      status: "True"
      type: Installed
    - lastTransitionTime: "2026-03-01T01:58:00Z"
      message: "retrying upgrade of backup-operator.v1.5.0 due to error: kapp: Error: update clusterrole/backup-operator: clusterroles.rbac.authorization.k8s.io \"backup-operator\" is forbidden: User \"system:serviceaccount:tools:installer\" cannot update resource \"clusterroles\""
      observedGeneration: 2
      reason: RetryingUpgrade
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: ""
      observedGeneration: 2
      reason: NotDeprecated
      status: "False"
      type: Deprecated
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: ""
      observedGeneration: 2
      reason: NotDeprecated
      status: "False"
      type: PackageDeprecated
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: ""
      observedGeneration: 2
      reason: NotDeprecated
      status: "False"
      type: ChannelDeprecated
    - lastTransitionTime: "2026-01-12T14:00:00Z"
      message: ""
      observedGeneration: 2
      reason: NotDeprecated
      status: "False"
      type: BundleDeprecated
    installedBundle:
      name: backup-operator.v1.4.2
      version: 1.4.2
    paused: false
    resolvedBundle:
      name: backup-operator.v1.5.0
      version: 1.5.0
- apiVersion: kappctrl.k14s.io/v1alpha1
  kind: App
  metadata:
    annotations:
      olm.operatorframework.io/bundleVersion: 1.5.0
      telltale.dev/attempt-started-at: "2026-03-01T01:58:00Z"
      telltale.dev/failed-generation: "2"
      telltale.dev/installed: "{\"package\":\"backup-operator\",\"bundle\":\"backup-operator.v1.4.2\",\"version\":\"1.4.2\"}"
      telltale.dev/target: "{\"package\":\"backup-operator\",\"bundle\":\"backup-operator.v1.5.0\",\"version\":\"1.5.0\",\"image\":\"images.example/backup-operator-bundle:v1.5.0\",\"source\":{\"sourceType\":\"package\",\"package\":{\"name\":\"backup-operator\",\"channel\":\"stable\",\"upgradeConstraintPolicy\":\"Enforce\"}}}"
    creationTimestamp: "2026-01-12T14:00:00Z"
    generation: 2
    name: backup
    namespace: tools
    ownerReferences:
    - apiVersion: olm.operatorframework.io/v1alpha1
      controller: true
      kind: Extension
      name: backup
      uid: 27aa5f93-7c55-4e0b-8d2a-3f9e1b6a4013
    resourceVersion: "70260"
    uid: 27aa5f93-7c55-4e0b-8d2a-3f9e1b6a4014
  spec:
    deploy:
    - kapp: {}
    fetch:
    - image:
        url: images.example/backup-operator-bundle:v1.5.0
    serviceAccountName: installer
    template:
    - ytt: {}
  status:
    conditions:
    - message: "Deploying: Error (see .status.usefulErrorMessage for details)"
      status: "True"
      type: ReconcileFailed
    deploy:
      error: "Deploying: Error (see .status.usefulErrorMessage for details)"
      exitCode: 1
      updatedAt: "2026-03-01T02:14:11Z"
    fetch:
      exitCode: 0
    observedGeneration: 2
    template:
      exitCode: 0
    usefulErrorMessage: "kapp: Error: update clusterrole/backup-operator: clusterroles.rbac.authorization.k8s.io \"backup-operator\" is forbidden: User \"system:serviceaccount:tools:installer\" cannot update resource \"clusterroles\""
kind: List
metadata:
  resourceVersion: ""
