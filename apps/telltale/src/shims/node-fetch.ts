// Stands in for node-fetch, which client-node imports for the generated clients that are never used here.
// The real one prints deprecation warnings on start-up.
export const { Headers } = globalThis;
export default fetch;
