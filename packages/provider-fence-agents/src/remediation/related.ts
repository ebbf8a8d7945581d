import { Node } from '@telltale/core';
import { FenceAgentsRemediation, type Remediation } from '../resources/remediation.js';
import { CurrentNode, type RemediationPass } from './declarations.js';
import { isNodeOf, nodeNameOf, type NodeObject } from './node.js';
import { isConfirmed } from './verdict.js';

const NODE_NAME = /^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/;

/** The Node with the remediation's name for it. The cache is not trusted to say that it is missing, or not yet back. */
export async function readNode({ object, read }: RemediationPass): Promise<NodeObject | undefined> {
  const name = nodeNameOf(object);
  if (!NODE_NAME.test(name)) return undefined;
  const cached = await read.get(Node, name);
  return cached && !isConfirmed(object) ? cached : read.get(CurrentNode, name);
}

/** The other remediations of the node, in any namespace. */
export async function readSiblings({ object, read }: RemediationPass, node: NodeObject): Promise<Remediation[]> {
  const index = { name: 'node', valueOf: nodeNameOf, equals: node.metadata.name };
  const all = await read.list(FenceAgentsRemediation, { allNamespaces: true, index, malformed: 'skip' });
  return all.filter((other) => other.metadata.uid !== object.metadata.uid && isNodeOf(other, node));
}
