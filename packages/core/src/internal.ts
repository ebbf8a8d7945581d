// What Telltale's own packages share. Nothing here is promised: any release may change or remove it.
export { sharedAbort, whenAborted } from './support/abort.js';
export { container, resolve } from './support/di.js';

export { NOT_YET_REPORTED, isProblem, ownsType, polarityOf, reasonsOf } from './conditions/catalogue.js';
export { CONDITION_STATUSES, readConditions, storedConditions } from './conditions/condition.js';

export { causeReadOf } from './children/declaration.js';
export { ChildEngine, type EngineOptions } from './children/engine.js';
export { FIELD_MANAGER, OWNER_KIND_LABEL, belongsTo, childLabels } from './children/marks.js';
export { childEngineOf } from './children/pass-children.js';
export type { ChildStore } from './children/store.js';
export { managedFieldsOf, trimChild, type StoredChild } from './children/trim.js';
export { refusalOf } from './children/refusals.js';
export { differingPaths } from './children/values.js';
export { titleOf, wantedOf } from './children/wanted.js';
export type { ApplyRequest } from './contract/ports.js';

export { Delegates, policyRuleSchema } from './contract/delegates.js';
export type { Delegate, Grants, Mandate, PolicyRule, ResourceAttributes } from './contract/delegates.js';
export { noAccessReviews } from './contract/access-reviews.js';
export { noApiServer } from './contract/api-server.js';
export {
  checkOwnership,
  commonSettings,
  configureProvider,
  createProviderContainer,
  describeIssues,
  ownSettings,
} from './hosting/configuration.js';
export type { Mode, ProviderConfiguration } from './hosting/configuration.js';
export { EventSink, Reader, Writer, type EventRecord, type LogLevel, type PassScope } from './contract/ports.js';
export { noProcesses } from './contract/processes.js';
export { CONTRACT_VERSION } from './contract/provider.js';
export { declaredWrites } from './contract/write-verbs.js';

export { KIND_NOT_INSTALLED, errorOfAnswer, errorOfNetwork, hasReason, type ApiAnswer } from './errors/api-answers.js';
export { Aborted, Conflict, Withheld } from './errors/interruptions.js';
export { PANIC } from './errors/sync-error.js';

export { resourcesOf } from './contract/declared-kinds.js';
export { crdOf, crdsOf, gapWarningsOf, suppliedKinds, type CustomResourceDefinition } from './crd/definition.js';
export { describeGaps } from './crd/gaps.js';
export { converts, crdNameOf } from './crd/versions.js';
export { convertObject, inStoredVersion } from './admission/convert.js';
export { reviewRequest, type AdmissionRequest, type Review } from './admission/review.js';
export {
  CONVERSION_PATH,
  WEBHOOK_PORT,
  DEFAULT_WEBHOOK_SITE,
  clientConfigOf,
  conversionStanzaOf,
  pointsAt,
  type WebhookSite,
} from './admission/site.js';
export { hasWebhooks, webhooksOf, type Webhook, type Webhooks } from './admission/webhooks.js';
export {
  CONFIGURATION_KINDS,
  configurationNameOf,
  webhookConfigurationsOf,
  webhookEntryOf,
} from './admission/configurations.js';
export { groupKindOf, groupOf, metadataSchema, nameOfKey } from './objects/metadata.js';
export { fieldText, fieldsMatch, metadataMatches, selectObjects } from './objects/query.js';
export { ownsStatus, type ApiKind } from './objects/resource.js';
export { formatFieldSelector, formatSelector, parseSelector } from './objects/selector.js';

export { diagnose, type Diagnosis } from './diagnosis/diagnosis.js';
export { driftOf, type Drift } from './diagnosis/drift.js';
export { healthOf } from './diagnosis/health.js';
export type { Cause, Unchecked } from './pass/record.js';
export { isRecordedUid, queriesOnly } from './hosting/recording.js';
export { misnamingsOf } from './hosting/misnamings.js';
export { bindOfflinePorts } from './hosting/offline-ports.js';
export { runnerFor, silentLog, type Wiring } from './hosting/runner-for.js';
export { PASS_TIMED_OUT, PassRunner, createTaskPools, type PassResult } from './pass/runner.js';

export { assertEffect, grantEffect } from './support/effect-signals.js';
export { applyMergePatch, deepFreeze, parseJson, withoutNulls } from './support/json.js';
export { stringifyExact } from './support/exact-json.js';
export { RedactedTail } from './support/redacted-tail.js';
export { closestMatch, listSome } from './support/text.js';
export { oldestFirst, type TaskPool } from './tasks/task-pool.js';
export type { CancelTimer } from './time/clock.js';
export { HTTP_FAILED, attemptOf, errorOfStatus } from './http/failures.js';
export { httpUrl } from './http/url.js';
export { retryAfterOf } from './time/retry-after.js';
export { formatMicroTime } from './time/timestamp.js';
export { settingOfTimeout } from './timeouts/timeout.js';
export { compose, type ComposedProvider } from './hosting/compose.js';

export { isBuiltInGroup } from './health/built-in/rules.js';
export { CauseFinder, identityOf, type Inquiry } from './health/causes.js';
export { gistOf, type KnownCause, type TracedCause } from './health/ranking.js';
export { finalizersOf } from './health/deletion.js';
export { explainedVerdictOf } from './health/explained-verdict.js';

export { kindHintsSchema, type KindHints } from './health/hints.js';
export { LINKED, readsForCauses } from './health/relatives.js';
export type { CauseRead, Found, Reference, RelativeQuery, Relatives } from './health/relatives.js';
export { NO_STATUS, type Verdict } from './health/signs.js';
export { likelyPolarityOf, verdictOf, type HealthRules } from './health/verdict.js';
export { objectsAt, textAt, textMapAt, valueAt } from './health/fields.js';
export { issueCertificate, type ServingCertificate } from './certificates/issue.js';
export { rotateCertificates, rotationStep } from './certificates/rotation.js';
export type { Certificates, Rotation, RotationFacts } from './certificates/rotation.js';
export { certificatesOfSecret, secretDataOf } from './certificates/secret.js';
