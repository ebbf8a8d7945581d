/** The sum of the series of `name` that have these labels; undefined if there is none. */
export function valueOf(scrape: string, name: string, labels: Record<string, string> = {}): number | undefined {
  const wanted = Object.entries(labels).map(([label, value]) => new RegExp(`[{,]${label}="${value}"`));
  const lines = scrape
    .split('\n')
    .filter((line) => line.split(/[{ ]/)[0] === name && wanted.every((label) => label.test(line)));
  return lines.length > 0 ? lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0) : undefined;
}
