import { Namespace, live, optional, type Pass, type Resolved } from '@telltale/core';
import type { Extension } from '../api/extension.js';
import { App, ClusterCatalog } from '../api/kinds.js';
import { Catalogs } from '../catalog/catalogs.js';

export const declarations = {
  reads: [App, optional(ClusterCatalog), live(Namespace)],
  writes: { create: [App], patch: [App], delete: [App] },
  timeouts: {
    progress: {
      default: '30m',
      setting: 'progressDeadline',
      annotation: 'telltale.dev/progress-deadline',
      zero: 'off',
      description:
        'How long an install, upgrade or uninstall may take before Progressing reports it. Nothing is stopped, and 0s turns it off.',
    },
  },
  events: {
    ResolutionFailed: 'No bundle could be chosen for a new or changed spec.source.',
    BundleRefused: 'The chosen bundle cannot be installed, or not safely.',
    AppNotOurs: "An App of the Extension's name exists, and the Extension does not control it.",
    UnreadableRecord: 'An annotation in which the App records its bundles cannot be read.',
  },
} as const;

export const needs = { catalogs: Catalogs } as const;

export type ExtensionPass = Pass<typeof Extension, typeof declarations>;
export type Services = Resolved<typeof needs>;
