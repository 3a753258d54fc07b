/** What needs a part that the compiler does not have yet. Remove a row when it does. */
const rows: readonly (readonly [name: RegExp, need: string])[] = [];

/** Why a module is pending for our compiler, if it is. `SPV2GEN_RUN_PENDING` runs everything. */
export function whyPending(name: string): string | undefined {
  const need = rows.find(([pattern]) => pattern.test(name))?.[1];
  return need === undefined || process.env.SPV2GEN_RUN_PENDING ? undefined : `needs ${need}`;
}
