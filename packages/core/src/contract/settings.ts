import { z } from 'zod';

export interface SettingsClass<Values extends object = object> {
  new (values: never): Readonly<Values>;
  readonly shape: z.ZodRawShape;
  readonly base?: SettingsClass | undefined;
}

/**
 * The base of a provider's settings. Extend it, and inject the class: `class Settings extends settings({…}) {}`.
 * A provider that builds on another gives that one's settings as `base`, which then can be injected too.
 */
export function settings<Shape extends z.ZodRawShape>(
  shape: Shape,
  base?: SettingsClass,
): { new (values: z.output<z.ZodObject<Shape>>): Readonly<z.output<z.ZodObject<Shape>>>; readonly shape: Shape } {
  function Settings(this: object, values: object): void {
    Object.assign(this, values);
  }
  return Object.assign(Settings, { shape: { ...base?.shape, ...shape }, base }) as never;
}
