import { readFileSync } from 'node:fs';
import { crdsOf, eventually, freePort, type ControlPlane } from '@telltale/testing';
import { ALERT_RULE_GROUPS } from '@telltale/manifests';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { borrowControlPlane } from '../../../../tools/test/borrowed-control-plane.js';
import { WEBHOOKS } from '../../../../packages/runtime/src/metrics/catalogue.js';
import dashboard from '../../grafana/telltale.json' with { type: 'json' };
import { BUILT_IN_PROVIDERS } from '../../src/loading/built-in-providers.js';
import { scratchFolder, startBinary } from '../binary.js';
import { itWithPromtool, promtool } from './promtool.js';

const { file } = scratchFolder();
const panelQueries = dashboard.panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));
const variableQueries = dashboard.templating.list.flatMap(
  ({ query }) => /^label_values\((.*), \w+\)$/.exec(query)?.[1] ?? [],
);
const alertQueries = ALERT_RULE_GROUPS.flatMap(({ rules }) => rules.map(({ expr }) => expr));

let plane: ControlPlane;
beforeAll(async () => {
  const providers = await Promise.all(
    Object.values(BUILT_IN_PROVIDERS).map(async ({ load }) => (await load()).default),
  );
  plane = await borrowControlPlane({ crds: providers.flatMap((provider) => crdsOf(provider)) });
});
afterAll(() => plane.stop());

/** Of the binary with every provider, on a cluster where nothing has happened yet. */
async function takeScrape() {
  const address = `127.0.0.1:${await freePort()}`;
  const { output } = startBinary([
    ...['run', '--providers', Object.keys(BUILT_IN_PROVIDERS).join(), '--kubeconfig', plane.controllerKubeconfig],
    ...['--leader-elect', '--metrics-bind-address', address],
  ]);
  return eventually(async () => {
    expect(output.stderr.match(/Leading/g), output.stderr).toHaveLength(Object.keys(BUILT_IN_PROVIDERS).length);
    const response = await fetch(`http://${address}/metrics`);
    expect(response.headers.get('content-type')).toMatch(/^text\/plain; version=0\.0\.4/);
    return response.text();
  }, 50);
}
let taken: Promise<string> | undefined;
const realScrape = () => (taken ??= takeScrape());

/** Each metric in a query, with the matchers that do not depend on a variable of the dashboard. */
function selectorsOf(query: string) {
  const bare = query.replace(/\bby \([^)]*\)|\[[^\]]*\]/g, '');
  return [...bare.matchAll(/\b([a-z]\w*)(?![\w(]| +\()(?:\{([^}]*)\})?/g)].map(([text, name, matchers = '']) => ({
    text,
    name,
    matchers: [...matchers.matchAll(/(\w+)(=~|!=|=)"([^"$]*)"/g)],
  }));
}

function isSelected(line: string, { name, matchers }) {
  return (
    line.split(/[{ ]/)[0] === name &&
    matchers.every(([, label, operator, wanted]) => {
      const value = new RegExp(`[{,]${label}="([^"]*)"`).exec(line)?.[1];
      return value !== undefined && new RegExp(`^(${wanted})$`).test(value) === (operator !== '!=');
    })
  );
}

it('has a series for everything that an alert or a panel selects', async () => {
  const lines = (await realScrape()).split('\n');
  const selectors = [...alertQueries, ...panelQueries, ...variableQueries].map(selectorsOf);
  expect(selectors.filter((found) => found.length === 0)).toEqual([]);
  const unmatched = selectors.flat().filter((selector) => !lines.some((line) => isSelected(line, selector)));
  expect(unmatched.map(({ text }) => text)).toEqual([]);
});

it('has exactly the metrics that the documentation lists', async () => {
  const page = readFileSync(new URL('../../../../docs/monitoring.md', import.meta.url), 'utf8');
  const scraped = (await realScrape()).match(/(?<=^# TYPE )\w+/gm)!;
  // These exist only where a provider has webhooks, and no built-in one has.
  const ofWebhooks = Object.values(WEBHOOKS).map(({ name }) => name);
  expect(page.match(/(?<=^\| `)[a-z]+_\w+/gm)!.sort()).toEqual([...scraped, ...ofWebhooks].sort());
});

itWithPromtool('promtool accepts a real scrape', async () => {
  promtool(['check', 'metrics'], await realScrape());
});

itWithPromtool('every query of the dashboard is valid PromQL', () => {
  const rules = panelQueries.map((query, at) => ({
    record: `panel_${at}`,
    expr: query.replaceAll('$__rate_interval', '5m'),
  }));
  promtool(['check', 'rules', file('panels.json', JSON.stringify({ groups: [{ name: 'panels', rules }] }))]);
});
