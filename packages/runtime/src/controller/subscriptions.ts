/** Remembers what each object's last pass read, so that a change to any of it wakes the object. */
export class Subscriptions {
  /** Most topics have one reader, which needs no set. */
  private readonly readers = new Map<string, string | Set<string>>();
  private readonly topicsOfKey = new Map<string, string[]>();
  private readonly reading = new Map<string, string[]>();

  /** Takes effect at once, since the fact may change while the pass is still running. */
  add(key: string, topic: string): void {
    const topics = this.reading.get(key) ?? [];
    if (topics.includes(topic)) return;
    topics.push(topic);
    this.reading.set(key, topics);
    const readers = this.readers.get(topic);
    if (readers === undefined) this.readers.set(topic, key);
    else if (typeof readers !== 'string') readers.add(key);
    else if (readers !== key) this.readers.set(topic, new Set([readers, key]));
  }

  /** Ends the subscriptions that the pass just over did not renew. */
  settle(key: string): void {
    const renewed = this.reading.get(key) ?? [];
    const earlier = this.topicsOfKey.get(key) ?? [];
    this.reading.delete(key);
    const lapsed = earlier.filter((topic) => !renewed.includes(topic));
    for (const topic of lapsed) this.drop(key, topic);
    if (renewed.length === 0) this.topicsOfKey.delete(key);
    // An unchanged list is kept, as `readers` shares its strings.
    else if (lapsed.length > 0 || renewed.length !== earlier.length) this.topicsOfKey.set(key, renewed);
  }

  readersOf(topic: string): Iterable<string> {
    const readers = this.readers.get(topic) ?? [];
    return typeof readers === 'string' ? [readers] : readers;
  }

  private drop(key: string, topic: string): void {
    const readers = this.readers.get(topic);
    if (typeof readers === 'object') readers.delete(key);
    if (readers === key || (typeof readers === 'object' && readers.size === 0)) this.readers.delete(topic);
  }
}
