/** No declarations of some sort: a record with no keys, so that every look-up in it fails to compile. */
// eslint-disable-next-line @typescript-eslint/no-generated-empty-object-type -- emptiness is the point
export type Nothing = Record<never, never>;
