import * as z from 'zod';
import { isPlainObject } from '../wire/value.js';

// Zod keeps `.meta()` in a registry. There a later `labels` replaces an earlier one, and `.partial()`, `.extend()` and
// the like make a schema that has no link to its source. They all copy its definition, so labels are kept in that too.

const LABELS = Symbol.for('sealed-handoff.labels');

type Schema = z.core.$ZodType;

const keptLabels = (schema: Schema): unknown[] => Reflect.get(schema._zod.def, LABELS) ?? [];
const listed = (labels: unknown): unknown[] => (Array.isArray(labels) ? labels : []);

function labelledCopy(field: Schema, labels: readonly unknown[]): Schema {
  return labels.every((label) => keptLabels(field).includes(label)) ? field : keep(z.core.clone(field), labels);
}

function keep(schema: Schema, added: readonly unknown[]): Schema {
  const labels = [...new Set([...keptLabels(schema), ...added])];
  if (labels.length === keptLabels(schema).length) return schema;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  // A definition is shared with the schema that `.meta()` was called on, which stays unlabelled.
  schema._zod.def = z.core.util.mergeDefs(def, { [LABELS]: labels });
  Object.assign(schema, { def: schema._zod.def });
  if (def.type === 'object') {
    // Fields leave their object through `.shape` and `.merge()`. They are read late, since they may refer to it.
    const fields = z.core.util.cached(() =>
      Object.fromEntries(Object.entries(def.shape).map(([name, field]) => [name, labelledCopy(field, labels)])),
    );
    Object.defineProperty(schema._zod.def, 'shape', { get: () => fields.value, enumerable: true, configurable: true });
  }
  if (schema instanceof z.ZodEnum) {
    // These two hold on to the definition that their enum was made with.
    const { exclude, extract } = schema.clone();
    Object.assign(schema, { exclude, extract });
  }
  return schema;
}

const register = z.globalRegistry.add.bind(z.globalRegistry);
z.globalRegistry.add = (schema, meta): typeof z.globalRegistry => register(keep(schema, listed(meta?.labels)), meta);

/** Every label that a schema was given, with those of the schemas that it wraps or was derived from. */
export function labelsOf(schema: Schema): unknown[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const inner = def.type === 'lazy' ? def.getter() : 'innerType' in def && def.type !== 'nullable' && def.innerType;
  return [...new Set([...(inner ? labelsOf(inner) : []), ...keptLabels(schema)])];
}

/** If so, the schemas made beside it may have lost labels without a trace. */
export function wasLabelledBeforeLoading(schema: Schema): boolean {
  return listed(z.globalRegistry.get(schema)?.labels).some((label) => !keptLabels(schema).includes(label));
}

/** A reviver for a contract's JSON: a field need not repeat the labels of its object. */
export function withoutRepeatedLabels(_key: string, node: unknown): unknown {
  if (!isPlainObject(node) || !Array.isArray(node.labels) || !isPlainObject(node.properties)) return node;
  for (const field of Object.values(node.properties)) {
    if (!isPlainObject(field) || !Array.isArray(field.labels)) continue;
    field.labels = field.labels.filter((label) => !listed(node.labels).includes(label));
    if (listed(field.labels).length === 0) delete field.labels;
  }
  return node;
}
