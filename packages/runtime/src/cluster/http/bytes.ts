/** Bytes as a string with one character for each, which is cheaper to search and cut than a Buffer. */
export type Bytes = string;

const BEYOND_ASCII = /[\x80-\xff]/;

export function decodeUtf8(bytes: Bytes): string {
  return BEYOND_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes;
}
