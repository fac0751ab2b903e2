import { findCredentials } from './secrets/credentials.ts';
import { findPrivateKeys } from './secrets/private-keys.ts';
import { joinOverlaps, type Secret } from './secrets/secret.ts';
import { findVendorTokens } from './secrets/vendor-tokens.ts';

/**
 * The secrets in a text, in order and without overlaps. A private key gives one for each of its lines.
 *
 * The answer depends on the text alone, never on a file's name, so the redactor masks whatever a lens can find.
 */
export async function findSecrets(text: string): Promise<Secret[]> {
  return joinOverlaps([...(await findVendorTokens(text)), ...findPrivateKeys(text), ...findCredentials(text)]);
}
