import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { mapValues } from 'es-toolkit';
import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import * as z from 'zod';
import { errnoOf, Failure, messageOf } from '../record/failure.ts';
import type { Price } from './model.ts';
import BUILT_IN from './prices.json';

const dollars = z.number().nonnegative();

const Prices = z.record(
  z.string(),
  z
    .strictObject({ input: dollars, output: dollars, cacheRead: dollars.optional(), cacheWrite: dollars.optional() })
    .transform(({ input, output, cacheRead = input, cacheWrite = input }) => ({ input, output, cacheRead, cacheWrite }))
    .nullable(),
);
/** By model id. Null says that a price is unknown. */
export type Prices = z.infer<typeof Prices>;

export const PRICES_EXAMPLE = '"my-model": { "input": 0.5, "output": 2 }';

export function pricesFile(home: string): string {
  return join(home, 'prices.jsonc');
}

/** The user's own prices. A file with a mistake is refused, or the dollar budget would silently not hold. */
export async function readPrices(home: string): Promise<Prices> {
  const file = pricesFile(home);
  const refusal = (cause: string) =>
    new Failure(
      'usage',
      'bad-prices',
      `The prices in ${file} cannot be used: ${cause}\nGive dollars per million tokens, as in { ${PRICES_EXAMPLE} }.`,
    );
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    if (errnoOf(error) === 'ENOENT') return '';
    throw refusal(messageOf(error));
  });
  const errors: ParseError[] = [];
  const json: unknown = parse(text.replace(/^\uFEFF/, ''), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [error] = errors;
  if (error)
    throw refusal(`${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split('\n').length}`);
  const prices = Prices.safeParse(json ?? {});
  if (!prices.success) throw refusal(z.prettifyError(prices.error));
  return prices.data;
}

/** The user's price, else the one that the endpoint states, else ours. Null when nobody knows. */
export function priceOf(id: string, own: Prices = {}, stated?: Price): Price | null {
  const known = new Map<string, Price | null>([
    ...Object.entries(BUILT_IN),
    ...(stated ? [[id, stated] as const] : []),
    ...Object.entries(own),
  ]);
  return known.get(id) ?? null;
}

export function priceText(price: Price | null): string {
  return price ? `$${price.input} in, $${price.output} out per million tokens` : 'price unknown';
}

/** Bedrock and Vertex charge Anthropic's prices at their global endpoints, and a tenth more at the others. */
export function cloudPriceOf(id: string, own: Prices | undefined, isGlobal: boolean): Price | null {
  const listed = priceOf(/claude-[a-z]+(-\d{1,2}\b)+/.exec(id)?.[0] ?? id);
  return priceOf(
    id,
    own,
    listed ? mapValues(listed, (usd) => Number((usd * (isGlobal ? 1 : 1.1)).toPrecision(6))) : undefined,
  );
}
