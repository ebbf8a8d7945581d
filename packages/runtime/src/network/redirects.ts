import { httpUrl } from '@telltale/core/internal';

const MOST_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

interface Answer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | undefined>>;
}

/** A redirect that cannot be followed. */
export class BadRedirect extends Error {}

/** The first answer that is no redirect. `discard` gets each of the others. */
export async function followRedirects<Response extends Answer>(
  first: URL,
  open: (url: URL) => Promise<Response>,
  discard: (response: Response) => unknown,
): Promise<Response> {
  for (let url = first, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await open(url);
    const { location } = response.headers;
    if (!REDIRECTS.has(response.status) || location === undefined) return response;
    discard(response);
    const next = httpUrl(location, url);
    if (!next) throw new BadRedirect('it redirects to something that is not an http:// or https:// URL');
    url = next;
  }
  throw new BadRedirect(`more than ${MOST_REDIRECTS} redirects`);
}
