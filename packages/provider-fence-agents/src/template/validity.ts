// Whether a remediation made from a template would be refused. The condition `Valid` and `telltale check` both say so.
import type { Finding } from '@telltale/core';
import type { Plan } from '../agent/run.js';
import { SpecCheck, type CheckServices } from '../check.js';
import { Refusal } from '../refusal.js';
import type { TemplatePass } from './declarations.js';
import { nodesOf } from './round.js';

/** Stands for every node in a template that names none. */
const PLACEHOLDER_NODE = 'any-node';

/** The plan for each node, or the first refusal. */
export async function plansFor(
  pass: TemplatePass,
  services: CheckServices,
  nodes: readonly string[],
): Promise<Map<string, Plan> | Refusal> {
  const specCheck = new SpecCheck(pass, services, pass.object.spec.template.spec);
  const plans = new Map<string, Plan>();
  for (const node of nodes.length > 0 ? nodes : [PLACEHOLDER_NODE]) {
    const plan = await specCheck.planFor(node);
    if (!(plan instanceof Refusal)) plans.set(node, plan);
    else return nodes.length > 0 ? new Refusal(plan.reason, `For the node ${node}: ${plan.message}`) : plan;
  }
  return plans;
}

/** Asks the agent for its metadata only, so no power switch is contacted. */
export async function checkTemplate(pass: TemplatePass, services: CheckServices): Promise<Finding> {
  const { spec } = pass.object.spec.template;
  const plans = await plansFor(pass, services, nodesOf(spec));
  return plans instanceof Refusal
    ? { level: 'problem', message: `${plans.reason}: ${plans.message}` }
    : { level: 'ok', message: `Its parameters fit ${spec.agent}` };
}
