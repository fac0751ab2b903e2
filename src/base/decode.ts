import { legacyHookDecode } from '@exodus/bytes/encoding.js';

/** The Encoding Standard's "decode": UTF-8, or what a byte-order mark names. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes, 'utf-8');
