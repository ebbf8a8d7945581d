export interface ImageReference {
  host: string;
  repository: string;
  /** The digest if there is one, else the tag. */
  reference: string;
}

export const DOCKER_HUB = 'docker.io';
export const DOCKER_HUB_API = 'registry-1.docker.io';
export const DIGEST = /^(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

const HOST = /^([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d+)?$/i;
const NAME = /^([a-z0-9][\w.-]*(?:\/[a-z0-9][\w.-]*)*)(?::(\w[\w.-]*))?(?:@(.+))?$/;

/** Reads `[host/]repository[:tag][@digest]` with Docker's defaults. Undefined if it is no such thing. */
export function parseReference(image: string): ImageReference | undefined {
  const [first = '', ...others] = image.split('/');
  const namesHost = others.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const host = namesHost ? first.toLowerCase().replace(/^index\.docker\.io$/, DOCKER_HUB) : DOCKER_HUB;
  const [, path, tag = 'latest', digest] = NAME.exec(namesHost ? others.join('/') : image) ?? [];
  if (!HOST.test(host) || !URL.canParse(`https://${host}`)) return undefined;
  if (path === undefined || (digest !== undefined && !DIGEST.test(digest))) return undefined;
  const repository = host === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { host, repository, reference: digest ?? tag };
}
