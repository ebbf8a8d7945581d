// The exports of a built package as text: its declarations without comments, in an order that moving code leaves alone.
import { join, sep } from 'node:path';
import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true });

/**
 * @param {string} folder
 * @param {Readonly<Record<string, string>>} entries The declaration file of each import path.
 * @returns {[title: string, code: string][]}
 */
export function declarationsOf(folder, entries) {
  const program = ts.createProgram(Object.values(entries), { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
  const checker = program.getTypeChecker();
  /** @type {(symbol: ts.Symbol) => ts.Symbol} */
  const original = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  /** @type {(symbol: ts.Symbol) => ts.Node[]} */
  const ownStatements = (symbol) =>
    (symbol.declarations ?? [])
      .map((node) => (ts.isVariableDeclaration(node) ? node.parent.parent : node))
      .filter((node) => !ts.isSourceFile(node) && ts.isSourceFile(node.parent))
      .filter((node) => node.getSourceFile().fileName.startsWith(join(folder, 'dist') + sep));

  /** @type {Set<ts.Symbol>} */
  const reached = new Set();
  /** @type {[string, string][]} */
  const sections = Object.entries(entries).map(([title, file]) => {
    const source = program.getSourceFile(file);
    const module = source && checker.getSymbolAtLocation(source);
    if (!module) throw new Error(`${file} is missing or exports nothing`);
    const texts = byName(checker.getExportsOfModule(module)).flatMap((exported) => {
      const symbol = original(exported);
      reached.add(symbol);
      const own = ownStatements(symbol).map(print);
      if (own.length === 0) return `export { ${exported.name} }; // from another package`;
      return exported.name === symbol.name ? own : [`export { ${symbol.name} as ${exported.name} };`, ...own];
    });
    return [title, texts.join('\n')];
  });

  const exported = new Set(reached);
  /** @type {(node: ts.Node) => void} */
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    if (symbol) reached.add(original(symbol));
    ts.forEachChild(node, visit);
  };
  // The set grows while it is walked.
  for (const symbol of reached) ownStatements(symbol).forEach(visit);
  const indirect = byName([...reached].filter((symbol) => !exported.has(symbol))).flatMap(ownStatements);
  return indirect.length === 0
    ? sections
    : [...sections, ['Not exported, but part of the above', indirect.map(print).join('\n')]];
}

/**
 * @param {ts.Symbol[]} symbols
 * @returns {ts.Symbol[]}
 */
function byName(symbols) {
  return symbols.toSorted((left, right) => left.name.localeCompare(right.name, 'en'));
}

/**
 * @param {ts.Node} node
 * @returns {string}
 */
function print(node) {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/^(export )?(default )?(declare )?/, '')
    .replace(/import\("\.[^"]*"\)\./g, '')
    .replace(/^ +private (?!constructor).*\n/gm, '');
}
