// `managedFields` is often half of an object's text and most of its keys. No pass reads it, so it is not parsed.
import { isJsonObject } from '@telltale/core';

/** The field with its list, which holds no other list. It cannot match inside a string, where quotes are escaped. */
const MANAGED_FIELDS = /"managedFields":\[[^"[\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"[\]]*)*\]/g;

/** Where the objects are in what was parsed. */
export type Shape = 'object' | 'list' | 'watch event';

/** `JSON.parse`, except that the objects' own `managedFields` may come out as 0. */
export function parseSkippingManagedFields(text: string, shape: Shape): unknown {
  let cuts = 0;
  const shorter = text.replace(MANAGED_FIELDS, () => {
    cuts++;
    return '"managedFields":0';
  });
  const parsed: unknown = JSON.parse(shorter);
  // A field of that name elsewhere, as in an embedded object, is data.
  return objectsIn(parsed, shape).filter(wasCut).length === cuts ? parsed : JSON.parse(text);
}

function objectsIn(parsed: unknown, shape: Shape): unknown[] {
  if (shape === 'object' || !isJsonObject(parsed)) return [parsed];
  return shape === 'list' && Array.isArray(parsed.items) ? parsed.items : [parsed.object];
}

function wasCut(object: unknown): boolean {
  return isJsonObject(object) && isJsonObject(object.metadata) && object.metadata.managedFields === 0;
}
