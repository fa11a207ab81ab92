import fc from 'fast-check';
import { expect, it } from 'vitest';
import { atGate, authored, CARD, policyWith, risk, sent } from './setup.js';

/** A contract, a value that meets it, and the markers in it that the drafter must never get. */
interface Sample {
  contract: any;
  value: any;
  secrets: string[];
  markers: string[];
}

function sample(pick: (choices: number) => number): Sample {
  let count = 0;
  const marker = () => `MK${++count}Z`;
  const defs = {};
  const join = (parts: Sample[]) => ({
    secrets: parts.flatMap(({ secrets }) => secrets),
    markers: parts.flatMap(({ markers }) => markers),
  });

  function object(depth): Sample {
    const names = ['a', 'constructor', '__proto__', 'odd key'].slice(pick(4));
    const parts = names.map(() => node(depth + 1));
    const extra = pick(2) ? [`SURPLUS${++count}Z`] : [];
    const { secrets, markers } = join(parts);
    const properties = Object.fromEntries(names.map((name, at) => [name, parts[at]!.contract]));
    const fields = names.map((name, at) => [name, parts[at]!.value]);
    return {
      contract: { type: 'object', properties, required: names, ...(pick(2) && { additionalProperties: false }) },
      value: Object.fromEntries([...fields, ...extra.map((text) => (pick(2) ? ['extra', [{ text }]] : [text, 1]))]),
      secrets: [...secrets, ...extra],
      markers: [...markers, ...extra],
    };
  }

  function bare(depth): Sample {
    const kind = depth > 3 ? 0 : pick(9);
    if (kind < 2) {
      const text = marker();
      return {
        contract: { type: 'string' },
        value: pick(6) ? text : `${text} pays ${CARD}`,
        secrets: [],
        markers: [text],
      };
    }
    if (kind === 2) return object(depth);
    const inner = node(depth + 1);
    if (kind === 3)
      return { ...inner, contract: { type: 'array', items: inner.contract, minItems: pick(2) }, value: [inner.value] };
    if (kind === 4)
      return {
        ...inner,
        contract: { type: 'object', additionalProperties: inner.contract },
        value: { key: inner.value },
      };
    if (kind === 5)
      return { ...inner, contract: { [pick(2) ? 'anyOf' : 'oneOf']: [{ type: 'boolean' }, inner.contract] } };
    if (kind === 6) return { ...inner, contract: { allOf: [inner.contract, {}] } };
    if (kind === 7) {
      const name = marker();
      defs[name] = inner.contract;
      return { ...inner, contract: { $ref: `#/$defs/${name}` } };
    }
    const second = node(depth + 1);
    const contract = { type: 'array', prefixItems: [inner.contract, second.contract] };
    return { ...join([inner, second]), contract, value: [inner.value, second.value] };
  }

  function node(depth): Sample {
    const made = bare(depth);
    return pick(6) ? made : { ...made, contract: { ...made.contract, ...risk }, secrets: made.markers };
  }

  const root = object(0);
  return { ...root, contract: { ...root.contract, $defs: defs } };
}

const scenarios = fc.record({
  fields: fc.infiniteStream(fc.nat({ max: 359 })).map((stream) => sample((choices) => stream.next().value % choices)),
  history: fc.constantFrom('none', 'full'),
  labelled: fc.constantFrom('withhold', 'withhold', 'mask', 'deny'),
  rule: fc.constantFrom([], ['true']),
  kind: fc.constantFrom('start', 'handoff'),
  signed: fc.boolean(),
});

/** Every marker is repeated in every text that travels. */
function play({ fields, kind, signed, ...route }) {
  const policy = policyWith({ ...route, context: fields.contract });
  const all = fields.markers.join(', ');
  const call = { task: `Do ${all}`, context: fields.value, questions: [all], constraints: [{ id: 'c', text: all }] };
  const own = [
    { kind: 'reasoning', group: 'g', signed, content: all },
    { kind: 'tool-result', group: 'g', content: JSON.stringify({ markers: fields.markers }) },
    { kind: 'scratchpad', content: all },
  ];
  const inherited = kind === 'start' ? [] : authored([{ kind: 'note', content: all }], 'run-1');
  const envelope = sent(policy, call, own, kind);
  return {
    envelope,
    alone: atGate(policy, call, [...inherited, ...authored(own)]),
    both: atGate(policy, envelope.call, [...inherited, ...authored(envelope.history)]),
  };
}

it('lets no marker out of an undeclared or unseen field, and loses none of the others', () => {
  const property = fc.property(scenarios, (scenario) => {
    const { envelope, alone, both } = play(scenario);
    const { secrets, markers } = scenario.fields;
    expect(JSON.stringify(envelope)).not.toContain(CARD);
    for (const disclosed of [alone, both]) {
      const text = JSON.stringify({ ...disclosed, constraints: [] });
      if (disclosed.code) expect([disclosed.code, scenario.labelled]).toEqual(['contract.labelled', 'deny']);
      else
        expect(
          markers.filter((marker) => !secrets.includes(marker) && !JSON.stringify(disclosed.context).includes(marker)),
        ).toEqual([]);
      // A marker that is only part of a withheld text is not a withheld value.
      const whole = secrets.filter((marker) => !JSON.stringify(scenario.fields.value).includes(`${marker} pays`));
      expect(whole.filter((marker) => text.includes(marker))).toEqual([]);
      const bound = JSON.stringify(disclosed.constraints ?? []);
      const labelled = whole.filter((marker) => !marker.startsWith('SURPLUS'));
      expect(labelled.filter((marker) => bound.includes(marker))).toEqual([]);
      expect(secrets.filter((marker) => JSON.stringify(disclosed.context ?? '').includes(marker))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});

it('gives the recipient the same whether or not the sender filtered first', () => {
  const property = fc.property(scenarios, (scenario) => {
    const { alone, both } = play(scenario);
    expect({ ...both, withheld: [] }).toEqual({ ...alone, withheld: [] });
    // The sender numbers its own steps only, and lists a card in a field that the gate then withholds.
    const listed = ({ withheld = [] }) => withheld.filter(({ path }: any) => !path.startsWith('history'));
    expect(listed(both)).toEqual(expect.arrayContaining(listed(alone)));
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});
