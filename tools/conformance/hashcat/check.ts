import { isDeepStrictEqual } from "node:util";
import { loadProgram } from "@spv2gen/simulator";
import { corpusModules } from "../../peers/corpus.ts";
import { type Compiler, binaryOfFile } from "../binaries.ts";
import type { Check, Job, Outcome } from "../check.ts";
import { excuseWhereIgcIsWrong } from "../igc-faults.ts";
import { absent, crack, planted, plantedAmplifier, plantedBase } from "./crack.ts";
import { type Mode, fastModes } from "./fast-modes.ts";
import { slowModes } from "./slow-modes.ts";

export const modes: Readonly<Record<string, Mode>> = { ...fastModes, ...slowModes };

function jobOf(compiler: Compiler, program: string, mode: Mode): Job {
  const { name, path } = corpusModules("apps").find((module) => module.name === `hashcat/${program}`)!;
  return {
    name,
    slow: program in slowModes,
    async run() {
      excuseWhereIgcIsWrong(compiler, name);
      const loaded = loadProgram(await binaryOfFile(compiler, path));
      return ([planted, absent] as const).flatMap((password) => {
        const attack = mode(password, loaded);
        const place = { base: plantedBase(attack.bases.length), amplifier: attack.amplifiers ? plantedAmplifier : 0 };
        const expected = password === planted ? place : undefined;
        return crack(loaded, attack).map((found, index): Outcome => {
          const detail = `it reports ${JSON.stringify(found) ?? "nothing"}, not ${JSON.stringify(expected) ?? "nothing"}`;
          return {
            name: `${name} ${attack.finders[index]} "${password}"`,
            status: isDeepStrictEqual(found, expected) ? "passed" : "failed",
            detail,
          };
        });
      });
    },
  };
}

export function hashcatCheck(compiler: Compiler): Check {
  return {
    claim: `${compiler.possessive} hashcat finds a planted password, and no other`,
    jobs: () => Object.entries(modes).map(([program, mode]) => jobOf(compiler, program, mode)),
  };
}
