export const BUN_FLAGS: string[];
export function bunPath(): string;
