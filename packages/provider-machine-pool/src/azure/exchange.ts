// One HTTP exchange inside the SDK's pipeline.
import type { ComputeManagementClientOptionalParams } from '@azure/arm-compute';
import { SECOND, type Clock } from '@telltale/core';
import { ScaleSetError } from '../scale-sets.js';
import { codeOf } from './answers.js';

const TIME_LIMIT = 30 * SECOND;

export type ClientOptions = ComputeManagementClientOptionalParams;
type Send = NonNullable<ClientOptions['additionalPolicies']>[number]['policy']['sendRequest'];
export type Request = Parameters<Send>[0];
export type Next = Parameters<Send>[1];
export type Response = Awaited<ReturnType<Send>>;

/** Options under which every request goes through `sendRequest`, once: a retry would sleep and hold a worker. */
export function through(
  sendRequest: Send,
): Pick<ClientOptions, 'additionalPolicies' | 'retryOptions' | 'redirectOptions'> {
  return {
    retryOptions: { maxRetries: 0 },
    redirectOptions: { maxRetries: 0 },
    additionalPolicies: [{ position: 'perCall', policy: { name: 'telltale', sendRequest } }],
  };
}

/** Sends a request with a time limit that covers the body. The SDK has none, and drops its signal after one page. */
export async function exchange(
  request: Request,
  next: Next,
  { service, clock, signal }: { service: string; clock: Clock; signal?: AbortSignal },
): Promise<Response> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const abort = (): void => {
    controller.abort();
  };
  const cancelTimer = clock.setTimer(TIME_LIMIT, abort);
  signal?.addEventListener('abort', abort);
  request.abortSignal = controller.signal;
  try {
    return await next(request);
  } catch (error) {
    signal?.throwIfAborted();
    const how = controller.signal.aborted ? 'within 30 s' : `(${codeOf(error) ?? 'the connection failed'})`;
    throw new ScaleSetError('AzureUnavailable', `${service} did not answer ${how}. Telltale tries again.`);
  } finally {
    cancelTimer();
    signal?.removeEventListener('abort', abort);
  }
}
