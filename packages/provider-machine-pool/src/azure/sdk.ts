// The only module that loads the SDK. Import it dynamically: it is large, and describing the provider needs none of it.
export { ComputeManagementClient } from '@azure/arm-compute';
export { createComputeManagement } from '@azure/arm-compute/api';
export { ClientCertificateCredential, ClientSecretCredential, WorkloadIdentityCredential } from '@azure/identity';
