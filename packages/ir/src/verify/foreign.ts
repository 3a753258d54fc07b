/** Text and snapshots may hold anything, so they are checked for more than the output of our own passes is. */
import { noValue } from "../func.ts";
import type { Module } from "../module.ts";
import { kernelSchema } from "./kernel-schema.ts";
import { type Problem, moduleProblems } from "./module.ts";
import { rowProblems } from "./rows.ts";

function factProblems({ functions }: Module): Problem[] {
  return functions.flatMap((owner) => {
    const path = owner.kernel === undefined ? undefined : kernelSchema.safeParse(owner.kernel).error?.issues[0]!.path;
    return path
      ? [{ message: `the kernel's ${path.join(".") || "metadata"} is missing or wrong`, owner, value: noValue }]
      : [];
  });
}

/** Each kind of check relies on those before it. */
export function foreignProblems(module: Module): Problem[] {
  for (const check of [factProblems, moduleProblems, rowProblems]) {
    const problems = check(module);
    if (problems.length > 0) return problems;
  }
  return [];
}
