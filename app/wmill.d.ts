/** Windmill supplies this module when it bundles the app. */
export const backend: Record<keyof typeof import("./calls.ts").CALLS, (inputs: object) => Promise<unknown>>;
