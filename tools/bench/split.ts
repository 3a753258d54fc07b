import { createHash } from "node:crypto";

/** A third of the modules, which no tuning should look at. The name alone decides, so a module never changes sides. */
export const isHeldOut = (module: string): boolean =>
  createHash("sha256").update(module).digest().readUInt32BE() % 3 === 0;

export type Share = "all" | "tuning" | "held out";

/** Those of the three shares that are not empty. */
export function sharesOf<Item extends { readonly module: string }>(items: readonly Item[]): [Share, readonly Item[]][] {
  const shares: [Share, readonly Item[]][] = [
    ["all", items],
    ["tuning", items.filter(({ module }) => !isHeldOut(module))],
    ["held out", items.filter(({ module }) => isHeldOut(module))],
  ];
  return shares.filter(([, own]) => own.length > 0);
}
