export type JsonType = 'object' | 'array' | 'string' | 'number' | 'integer' | 'boolean' | 'null';

/** The part of JSON Schema that policies need. Editors and the loader read the same schema. */
export interface Schema {
  description?: string;
  type?: JsonType | JsonType[];
  enum?: readonly (string | number)[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | false;
  items?: Schema;
  minItems?: number;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
}

export const about = (description: string, schema: Schema): Schema => ({ description, ...schema });
export const object = (properties: Record<string, Schema>, ...required: string[]): Schema => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});
export const mapOf = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });
export const someOf = (items: Schema): Schema => ({ ...listOf(items), minItems: 1 });

export const text: Schema = { type: 'string', minLength: 1, maxLength: 1000 };
export const scalar: Schema = { type: ['string', 'number', 'boolean', 'null'] };
export const count: Schema = { type: 'integer', minimum: 1 };
