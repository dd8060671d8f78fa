export const BUN_FLAGS: string[];
export function bunPath(): string;
export const BUN_ENV: Record<string, string>;
