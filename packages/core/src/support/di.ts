// tsyringe refuses to load before this polyfill.
import 'reflect-metadata';
import type { DependencyContainer } from 'tsyringe';

export { container, inject, injectable, type DependencyContainer } from 'tsyringe';

/** The key under which an implementation of the interface `T` is injected. */
export type Token<T> = symbol & { readonly resolvesTo?: T };
export type Class<T> = new (...parameters: never[]) => T;
export type Injectable<T> = Token<T> | Class<T>;

/** Tokens of one name are equal, so a package can replace another's service without importing it. */
export function token<T>(name: string): Token<T> {
  return Symbol.for(`telltale.${name}`);
}

/** `container.resolve`, with the type that the token stands for. */
export function resolve<T>(from: DependencyContainer, wanted: Injectable<T>): T {
  return from.resolve<T>(wanted as symbol);
}
