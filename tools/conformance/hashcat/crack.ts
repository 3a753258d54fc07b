/** Launches hashcat's kernels as its host program does. */
import type { LoadedProgram } from "@spv2gen/simulator";

export type Runner = Pick<LoadedProgram, "run">;

/** The password that is among every attack's candidates, and one that is not. */
export const planted = "password";
export const absent = "passwork";
export type Password = typeof planted | typeof absent;

export const plantedAmplifier = 2;

export interface Attack {
  /** Each work-item's `pw_t`. The last but two leads to the planted password. */
  readonly bases: readonly { readonly words: Uint8Array; readonly length: number }[];
  readonly localSize: number;
  /** What the kernel's inner loop joins to each base: rules, second words or the first four characters. */
  readonly amplifiers?: { readonly count: number; readonly bytes: Uint8Array };
  /** The four words that the kernel compares. */
  readonly digest?: readonly number[];
  readonly salt?: Uint8Array;
  readonly precomputedSalt?: Uint8Array;
  readonly extraSalt?: Uint8Array;
  /** Of one work-item's state between passes. */
  readonly stateBytes?: number;
  /** An iterated hash first runs the kernels `NAME_init` and `NAME_loop`. */
  readonly iterated?: { readonly name: string; readonly loopCount: number };
  /** The kernels that compare with the digest, each of which can do it alone. */
  readonly finders: readonly string[];
}

export const plantedBase = (count: number): number => count - 3;

export interface Find {
  readonly base: number;
  readonly amplifier: number;
}

const candidateBytes = 260;
const bitmapWords = 64;
const bitmapShifts = [5, 13] as const;
const baseOnLeft = 10001;

export function candidateBuffer(candidates: Attack["bases"]): Buffer {
  const buffer = Buffer.alloc(candidates.length * candidateBytes);
  candidates.forEach(({ words, length }, index) => {
    buffer.set(words, index * candidateBytes);
    buffer.writeUInt32LE(length, (index + 1) * candidateBytes - 4);
  });
  return buffer;
}

function saltBuffer({ salt = Buffer.of(), precomputedSalt = Buffer.of() }: Attack): Buffer {
  const buffer = Buffer.alloc(572);
  buffer.set(salt);
  buffer.set(precomputedSalt, 256);
  buffer.writeUInt32LE(salt.length, 512);
  return buffer;
}

/** `kernel_param_t`, with one salt and one digest. */
function parameters({ bases, amplifiers }: Attack, loopCount: number): Uint32Array {
  return Uint32Array.of(
    bitmapWords - 1,
    ...bitmapShifts,
    0,
    0,
    0,
    loopCount,
    0,
    amplifiers?.count ?? 0,
    0,
    1,
    0,
    baseOnLeft,
    0,
    0,
    0,
    bases.length,
    0,
  );
}

/** The candidate that each finder reports, if any. */
export function crack(loaded: Runner, attack: Attack): (Find | undefined)[] {
  const { bases, localSize, digest = [0, 0, 0, 0] } = attack;
  const bitmaps = bitmapShifts.flatMap((shift) =>
    digest.map((word) =>
      Uint32Array.from({ length: bitmapWords }, (_, index) =>
        index === (word >>> shift) % bitmapWords ? 1 << word : 0,
      ),
    ),
  );
  const amplifiers = attack.amplifiers?.bytes ?? null;
  const found = new Uint32Array(10);
  const foundCount = new Uint32Array(1);
  const inputs = [candidateBuffer(bases), amplifiers, amplifiers, amplifiers];
  const states = [new Uint8Array(bases.length * (attack.stateBytes ?? 0)), null];
  const shown = new Uint32Array(1);
  const digests = [Uint32Array.from(digest), shown];
  const salts = [saltBuffer(attack), attack.extraSalt ?? null];
  const buffers = [...inputs, ...states, ...bitmaps, found, ...digests, ...salts, foundCount, null, null, null, null];
  const run = (kernel: string, loopCount = 0): void =>
    void loaded.run({
      kernel,
      global: [Math.ceil(bases.length / localSize) * localSize],
      local: [localSize],
      arguments: [...buffers, parameters(attack, loopCount)].map((data) => ({ kind: "buffer", data })),
      instructionBudget: 200_000_000,
    });
  if (attack.iterated) {
    run(`${attack.iterated.name}_init`);
    run(`${attack.iterated.name}_loop`, attack.iterated.loopCount);
  }
  return attack.finders.map((kernel) => {
    for (const array of [found, foundCount, shown]) array.fill(0);
    run(kernel);
    return foundCount[0] === 0 ? undefined : { base: found[0]!, amplifier: found[2]! };
  });
}
