/** An answer of the broker's own. The sandbox reads its message, so that never holds a credential. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
};

/** The body in the shape that the caller's provider uses, so that an agent CLI shows the message. */
export function refusalBody(path: string, { status, message }: Refusal): object {
  const type = ERROR_TYPES[status] ?? 'api_error';
  if (path.startsWith('/anthropic/')) return { type: 'error', error: { type, message } };
  const code = status === 402 ? 'insufficient_quota' : null;
  return { error: { message, type: code ?? type, param: null, code } };
}
