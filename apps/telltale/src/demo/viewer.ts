import type { Happening, Scene } from './scene.js';

/** One story of the demo. */
export interface Chapter {
  readonly provider: string;
  readonly standIns: readonly string[];
  readonly title: string;
  /** Set when it begins. */
  playing?: { readonly scene: Scene; readonly startedAt: number };
  /** Set when it ends. */
  ending?: { readonly failure: string | undefined; readonly took: number };
}

/** Shows the demo to someone. */
export interface Viewer {
  /** Milliseconds that a reader is given to look at each state. */
  readonly pause: number;
  begin(chapter: Chapter): void;
  show(happening: Happening): void;
  end(chapter: Chapter): void;
  close(): void;
}
