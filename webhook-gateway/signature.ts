import { createHmac, timingSafeEqual } from 'node:crypto';

/** GitHub signs the bytes that it sends, so they are checked before anything decodes them. */
export function isSigned(body: Buffer, header: string | undefined, secret: string): boolean {
  const expected = Buffer.from(`sha256=${createHmac('sha256', secret).update(body).digest('hex')}`);
  const given = Buffer.from(header ?? '');
  return given.length === expected.length && timingSafeEqual(given, expected);
}
