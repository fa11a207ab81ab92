import { isDenial } from '../policy/denial.js';
import type { Withheld } from '../wire/envelope.js';
import { Echoes, type Secret } from './echo.js';
import { disclose, type FieldTerms, redactFields, type Selection, secretsOf, select } from './fields.js';
import { scrub } from './prohibited/index.js';
import { Listing } from './withheld.js';

export interface PreparedFields {
  value: unknown;
  withheld: Withheld[];
  /** To redact in the free text that travels with the fields. */
  echoes: Echoes;
  /** Withheld values that were prohibited too. The gate will never see them, so it cannot redact their echoes. */
  lost: Secret[];
}

export interface GateNeeds {
  /** The gate will judge the fields, or decide itself what becomes of the labelled ones. */
  labelled: boolean;
  /** The gate will pass on history that the sender does not hold, and must know which echoes to redact in it. */
  secrets: boolean;
}

type ScrubTerms = Pick<FieldTerms, 'root' | 'contract' | 'prohibited'>;

/** Removes prohibited data, and leaves everything else to the gate. */
function scrubOnly(terms: ScrubTerms, value: unknown, lost: Secret[]): Pick<PreparedFields, 'value' | 'withheld'> {
  const listing = new Listing();
  const scrubbed = listing.take(scrub(value, [terms.root], terms.prohibited));
  return { value: redactFields(terms, scrubbed, new Echoes(lost), listing), withheld: listing.entries };
}

/** For fields that the gate will refuse. They may yet be redriven under a policy that withholds any of them. */
export function prepareRefused(terms: ScrubTerms, value: unknown): PreparedFields {
  const lost = secretsOf([{ path: [terms.root], value, labels: [] }], terms.prohibited).prohibited;
  return { ...scrubOnly(terms, value, lost), echoes: new Echoes(lost), lost };
}

/** Removes the undeclared fields, unless their echoes are in the others, which the gate needs as they are. */
function withoutUndeclared(terms: FieldTerms, selection: Selection, listing: Listing): unknown {
  const removals = selection.removals.filter(({ labels }) => labels.length === 0);
  const { value } = disclose(terms, { value: selection.value, removals }, listing);
  return listing.entries.some(({ reason }) => reason === 'echo') ? undefined : value;
}

/** The sender's side of one context or result. It removes a field only where the gate would end up with the same. */
export function prepareFields(terms: FieldTerms, value: unknown, needs: GateNeeds): PreparedFields {
  const selection = select(terms, value);
  if (isDenial(selection)) {
    const refused = prepareRefused(terms, value);
    // Listing a redaction at the fault would excuse the fault.
    return { ...refused, withheld: refused.withheld.filter(({ path }) => path !== selection.path) };
  }
  const { all, prohibited: lost } = secretsOf(selection.removals, terms.prohibited);
  const echoes = new Echoes(all, selection.value);
  const deferred = (): PreparedFields => ({ ...scrubOnly(terms, value, lost), echoes, lost });
  if (selection.removals.length === 0 || (needs.secrets && !echoes.isEmpty)) return deferred();

  const listing = new Listing();
  const keeps = needs.labelled || terms.labelled !== 'withhold';
  if (keeps && lost.length > 0) return deferred();
  const kept = keeps ? (select({ ...terms, labelled: 'keep' }, value) as Selection) : undefined;
  const reduced = kept ? withoutUndeclared(terms, kept, listing) : disclose(terms, selection, listing).value;
  // Removing a field can break the contract, or move the value to another branch of a union.
  const again = reduced === undefined ? undefined : select({ ...terms, labelled: 'keep' }, reduced, listing.entries);
  const stillLabelled = kept?.removals.filter(({ labels }) => labels.length > 0).length ?? 0;
  if (!again || isDenial(again) || again.removals.length !== stillLabelled) return deferred();
  return { value: reduced, withheld: listing.entries, echoes, lost };
}
