export interface HeapEntry {
  readonly key: string;
  readonly at: number;
}

/** A binary min-heap with one entry for each key. Setting and deleting take logarithmic time. */
export class KeyedHeap {
  private readonly entries: HeapEntry[] = [];
  private readonly positions = new Map<string, number>();

  get first(): HeapEntry | undefined {
    return this.entries[0];
  }

  has(key: string): boolean {
    return this.positions.has(key);
  }

  set(key: string, at: number): void {
    this.settle({ key, at }, this.positions.get(key) ?? this.entries.length);
  }

  delete(key: string): void {
    const position = this.positions.get(key);
    if (position === undefined) return;
    this.positions.delete(key);
    const last = this.entries.pop();
    if (last && last.key !== key) this.settle(last, position);
  }

  clear(): void {
    this.entries.length = 0;
    this.positions.clear();
  }

  /** Moves the hole at `position` up or down to where `entry` belongs, and fills it. */
  private settle(entry: HeapEntry, position: number): void {
    let hole = position;
    for (;;) {
      const next = this.neighbourToMove(entry, hole);
      const neighbour = next === undefined ? undefined : this.entries[next];
      if (next === undefined || !neighbour) break;
      this.put(neighbour, hole);
      this.put(entry, next);
      hole = next;
    }
    this.put(entry, hole);
  }

  private neighbourToMove(entry: HeapEntry, hole: number): number | undefined {
    const parent = (hole - 1) >> 1;
    if (hole > 0 && this.timeAt(parent) > entry.at) return parent;
    const left = 2 * hole + 1;
    const child = this.timeAt(left + 1) < this.timeAt(left) ? left + 1 : left;
    return this.timeAt(child) < entry.at ? child : undefined;
  }

  private timeAt(position: number): number {
    return this.entries[position]?.at ?? Infinity;
  }

  private put(entry: HeapEntry, position: number): void {
    this.entries[position] = entry;
    this.positions.set(entry.key, position);
  }
}
