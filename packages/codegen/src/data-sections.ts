import { alignUp, checkLimit } from "@spv2gen/stage";
import { AddressSpace, type Global, HintName, findHint } from "@spv2gen/ir";
import { type DataSection, type HostName, type ProgramSymbol, type Relocation, RelocationKind } from "@spv2gen/machine";

export interface ProgramData {
  /** For each global, the symbol that relocations name it by. */
  readonly symbolNames: readonly string[];
  readonly hostNames?: readonly HostName[];
  readonly constants?: DataSection;
  readonly globals?: DataSection;
  readonly strings?: DataSection;
}

export function layOutData(globals: readonly Global[]): ProgramData {
  const symbolNames = uniqueNames(globals);
  const hostNames = globals.flatMap(({ hostName, hostOnly }, index) =>
    hostName === undefined || hostOnly ? [] : [{ symbol: symbolNames[index]!, hostName }],
  );
  return {
    symbolNames,
    ...(hostNames.length > 0 && { hostNames }),
    constants: section(globals, symbolNames, ({ space, hostOnly }) => space === AddressSpace.Constant && !hostOnly),
    globals: section(globals, symbolNames, ({ space, hostOnly }) => space === AddressSpace.Global && !hostOnly),
    strings: section(globals, symbolNames, ({ hostOnly }) => hostOnly === true),
  };
}

/** A name that the host may look up stays as it is. The rest need only differ. */
function uniqueNames(globals: readonly Global[]): string[] {
  const taken = new Set(globals.filter(({ linkage }) => linkage !== "internal").map(({ name }) => name));
  return globals.map(({ name, linkage, hints }, index) => {
    if (linkage !== "internal") return String(findHint(hints, HintName.CodeOf)?.[1] ?? name);
    let unique = /^[\w.]+$/.test(name) ? name : "data";
    while (taken.has(unique)) unique += `.${index}`;
    taken.add(unique);
    return unique;
  });
}

function section(
  globals: readonly Global[],
  names: readonly string[],
  holds: (global: Global) => boolean,
): DataSection | undefined {
  const members = [...globals.keys()].filter((index) => holds(globals[index]!) && globals[index]!.linkage !== "import");
  if (members.length === 0) return undefined;
  // Those with no initializer come last, where they take no room in the file.
  members.sort((a, b) => Number(!globals[a]!.initializer) - Number(!globals[b]!.initializer));
  const symbols: ProgramSymbol[] = [];
  const relocations: Relocation[] = [];
  let end = 0;
  let initializedEnd = 0;
  for (const index of members) {
    const { alignment, bytes, initializer, pointers } = globals[index]!;
    const offset = alignUp(end, alignment);
    end = offset + Math.max(1, bytes);
    if (initializer) initializedEnd = end;
    symbols.push({ name: names[index]!, offset, size: bytes });
    for (const { offset: within, target, addend } of pointers) {
      relocations.push({ offset: offset + within, kind: RelocationKind.Address, symbol: names[target]!, addend });
    }
  }
  // With the gaps that alignment leaves.
  checkLimit("initializerBytes", initializedEnd);
  const bytes = new Uint8Array(initializedEnd);
  members.forEach(
    (index, member) => globals[index]!.initializer && bytes.set(globals[index]!.initializer, symbols[member]!.offset),
  );
  return { bytes, zeroBytes: end - initializedEnd, symbols, relocations };
}
