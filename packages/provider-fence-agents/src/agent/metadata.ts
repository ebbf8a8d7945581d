// The XML that an agent prints for `action=metadata`, and the keys by which users may name its parameters.
import { XmlElement, parseXml } from '@rgrove/parse-xml';

export interface Parameter {
  /** The name to send: one that is not deprecated. */
  readonly name: string;
  /** All of its names, with `_` for `-`. */
  readonly names: readonly string[];
  /** Its command-line forms, such as `-P` and `--lanplus`. */
  readonly forms: readonly string[];
  readonly isFlag: boolean;
}

export type Metadata = readonly Parameter[];

/** Undefined if `xml` is not the metadata of an agent. */
export function parseMetadata(xml: string): Metadata | undefined {
  const root = rootOf(xml);
  if (root?.name !== 'resource-agent') return undefined;
  const byMixed = new Map<string | XmlElement, Parameter>();
  for (const element of childrenOf(root, 'parameters').flatMap((list) => childrenOf(list, 'parameter'))) {
    const { name, deprecated = '0' } = element.attributes;
    if (!name) continue;
    const mixed = childrenOf(element, 'getopt')[0]?.attributes.mixed ?? '';
    const twin = byMixed.get(mixed || element);
    byMixed.set(mixed || element, {
      name: twin && deprecated !== '0' ? twin.name : name,
      names: [...(twin?.names ?? []), plainName(name)],
      forms: mixed.replace(/=.*/s, '').match(/(?<![^\s,])-[^\s,]+/g) ?? [],
      isFlag: childrenOf(element, 'content')[0]?.attributes.type === 'boolean',
    });
  }
  return [...byMixed.values()];
}

/** A command-line form wins over a name, as it would on the agent's command line. */
export function parameterFor(metadata: Metadata, key: string): Parameter | undefined {
  return (
    metadata.find(({ forms }) => forms.includes(key)) ?? metadata.find(({ names }) => names.includes(plainName(key)))
  );
}

function plainName(key: string): string {
  return key.replace(/^--/, '').replaceAll('-', '_');
}

function rootOf(xml: string): XmlElement | null {
  try {
    return parseXml(xml.trimStart()).root;
  } catch {
    return null;
  }
}

function childrenOf(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child): child is XmlElement => child instanceof XmlElement && child.name === name);
}
