import { z } from 'zod';

export interface SettingsClass<Values extends object = object> {
  new (values: never): Readonly<Values>;
  readonly shape: z.ZodRawShape;
}

/** The base of a provider's settings. Extend it, and inject the class: `class Settings extends settings({…}) {}`. */
export function settings<Shape extends z.ZodRawShape>(
  shape: Shape,
): { new (values: z.output<z.ZodObject<Shape>>): Readonly<z.output<z.ZodObject<Shape>>>; readonly shape: Shape } {
  function Settings(this: object, values: object): void {
    Object.assign(this, values);
  }
  return Object.assign(Settings, { shape }) as never;
}
