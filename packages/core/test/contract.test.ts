import { join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import {
  checkOwnership,
  configureProvider,
  container,
  createProviderContainer,
  formatSelector,
  parseSelector,
} from '../src/host.js';
import {
  Secret,
  bind,
  controller,
  duration,
  inject,
  injectable,
  matchesSelector,
  provider,
  resource,
  settings,
  token,
  watch,
  z,
} from '../src/index.js';

const owning = (...types) =>
  controller(
    resource('example.com/v1', 'Thing', {
      conditions: Object.fromEntries(types.map((type) => [type, { open: true }])),
    }),
    { sync() {} },
  );

describe('the types', () => {
  it('accept the smallest provider, and refuse each slip in fixtures/slips.ts', () => {
    const root = join(import.meta.dirname, '../../..');
    const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
    const files = ['backups.ts', 'slips.ts'].map((name) => join(import.meta.dirname, 'fixtures', name));
    const program = ts.createProgram(files, { ...options, incremental: false });
    const diagnostics = files.flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)));
    expect(
      diagnostics.map(
        ({ messageText, file, start }) =>
          `${file!.text.slice(start, start! + 80)}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`,
      ),
    ).toEqual([]);
  }, 180_000);
});

describe('configuration', () => {
  class Settings extends settings({ every: duration('1m'), nested: z.strictObject({ size: z.number() }).optional() }) {}
  const Store = token<{ every: number }>('test.Store');
  @injectable()
  class MemoryStore {
    every: number;
    constructor(@inject(Settings) { every }: Settings) {
      this.every = every;
    }
  }
  const sample = provider({
    name: 'sample',
    settings: Settings,
    services: [bind(Store, MemoryStore)],
    controllers: { one: owning('A'), two: owning('A', 'B') },
  });

  it('fills in defaults, also for a section or key without a value', () => {
    for (const section of [null, { every: null }]) {
      expect(configureProvider(sample, section)).toMatchObject({
        mode: 'manage',
        takeOverAfter: 300_000,
        values: { every: 60_000 },
      });
    }
    expect(configureProvider(sample, { takeOverAfter: 'never' }).takeOverAfter).toBe(Infinity);
  });

  it.each([
    [{ evry: '1m' }, 'providers.sample.evry: unknown key; did you mean every?'],
    [{ mode: null }, /providers\.sample\.mode: .*manage.*shadow/],
    [{ evry: null }, 'providers.sample.evry: unknown key'],
    [{ nested: { size: 1, sise: 2 } }, 'providers.sample.nested.sise: unknown key'],
    [{ controllers: ['three'] }, /providers\.sample\.controllers\[0\].*one.*two/],
    [{ takeOverAfter: 'soon' }, /takeOverAfter: "soon" is not a duration.*or never/],
    ['yes', 'providers.sample: expected a map of settings'],
  ])('names what is wrong with %j', (section, message) => {
    expect(() => configureProvider(sample, section)).toThrow(message);
  });

  it('refuses two running controllers that claim one type on one kind', () => {
    expect(() => checkOwnership([configureProvider(sample)])).toThrow(
      /sample\/one and sample\/two both own the condition A of Thing/,
    );
    expect(() => checkOwnership([configureProvider(sample, { controllers: ['two'] })])).not.toThrow();
  });

  it('gives each container its own settings and one instance of each service', () => {
    const [first, second] = ['1s', '2s'].map((every) =>
      createProviderContainer(container, configureProvider(sample, { every })),
    );
    expect(first.resolve(Store)).toBe(first.resolve(Store));
    expect([first.resolve(Store), second.resolve(Store)]).toMatchObject([{ every: 1000 }, { every: 2000 }]);
  });

  it('never lets a Secret be cached', () => {
    expect(() => watch(Secret)).toThrow(/never cached/);
    expect(controller(Secret, { reads: [Secret], sync() {} }).reads).toMatchObject([
      { source: 'live', verbs: ['get'] },
    ]);
  });
});

describe('label selectors', () => {
  it.each([
    ['tier=db', true],
    ['tier == db, example.com/zone in (a, b)', true],
    ['tier!=db', false],
    ['other!=x,other notin (y),!other,tier', true],
    ['constructor', false],
    ['empty=', true],
  ])('%s matches: %s', (text, expected) => {
    const labels = { tier: 'db', 'example.com/zone': 'b', empty: '' };
    expect(matchesSelector(labels, parseSelector(text))).toBe(expected);
    expect(formatSelector(parseSelector(text))).not.toBe('');
  });

  it.each(['', 'a=b,', 'a in b', 'a=b=c', 'a b'])('"%s" is refused', (text) => {
    expect(() => parseSelector(text)).toThrow(SyntaxError);
  });
});
