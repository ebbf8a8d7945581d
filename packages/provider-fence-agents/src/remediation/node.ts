// Which machine a remediation is about.
import { Node, isTrue, parseTimestamp, type KubeObject, type ObjectOf } from '@telltale/core';
import { NODE_NAME } from '../upstream.js';
import { readableAttemptOf, type Attempt } from './attempt.js';

export type NodeObject = ObjectOf<typeof Node>;

/** The first run settles it, or an edit of the annotation could fence one node and release another. */
export function nodeNameOf(remediation: KubeObject): string {
  const { annotations, name } = remediation.metadata;
  return readableAttemptOf(remediation)?.node ?? (annotations?.[NODE_NAME] || name);
}

/** False for a newer machine of the same name. Creation times hold whole seconds, so the recorded UID counts too. */
export function isNodeOf(remediation: KubeObject, node: KubeObject): boolean {
  const createdAt = ({ metadata }: KubeObject): number => parseTimestamp(metadata.creationTimestamp) ?? NaN;
  const recorded = readableAttemptOf(remediation)?.nodeUID ?? node.metadata.uid;
  return recorded === node.metadata.uid && !(createdAt(node) > createdAt(remediation));
}

export function bootIdOf(node: NodeObject): string {
  return node.status?.nodeInfo?.bootID ?? '';
}

/** It has booted since the run began, and its kubelet is running its pods. */
export function isBack(node: NodeObject, attempt: Attempt | undefined): boolean {
  return attempt !== undefined && isTrue(node, 'Ready') && bootIdOf(node) !== attempt.bootID;
}
