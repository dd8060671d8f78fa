// Which of a service's errors waiting can cure.

/** What is asked for is not there yet, or the service says to ask again. */
export function isTransientStatus(status: number): boolean {
  return [404, 408, 429].includes(status) || (status >= 500 && status < 600);
}

/** By the codes of OpenSSL, which Node and Bun hand on. */
export function isCertificateError(code: string): boolean {
  return /CERT|SIGNATURE/.test(code);
}
