import type { Options } from 'ajv';
import type { Validate } from './format.ts';

/** Reads JSON Schema 2020-12, or draft 7 if it says so. Rejects if the schema has a mistake. */
export async function compileSchema(schema: Record<string, unknown>): Promise<Validate> {
  if (schema.$async) throw new Error('$async is not supported');
  // A static import would be hoisted to the top of the hook's bundle, and load on every call.
  const { RE2JS } = await import('re2js');
  const Validator = /draft-07/.test(String(schema.$schema))
    ? (await import('ajv')).Ajv
    : (await import('ajv/dist/2020.js')).Ajv2020;
  const linearRegex = (pattern: string): { test(text: string): boolean; toString(): string } => {
    const regex = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => regex.test(text), toString: () => pattern };
  };
  const options: Options = {
    strictTypes: false,
    strictTuples: false,
    validateFormats: false,
    code: { regExp: Object.assign(linearRegex, { code: 'linearRegex' }) },
  };
  const fits = new Validator(options).compile(schema);
  return (data) => {
    if (fits(data)) return undefined;
    // The path in the schema, unlike the path in the data, holds nothing that the text supplied.
    const [error] = fits.errors ?? [];
    return `${error?.schemaPath} ${error?.message}`;
  };
}
