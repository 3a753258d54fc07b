/** Runs test files with a fault planted in memory. One Vitest serves every run, so that each file is transformed once. */
import { join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { type TestModule, type Vitest, createVitest } from "vitest/node";
import { type Tests, root } from "./fault.ts";

export type Verdict =
  | { readonly kind: "passed" }
  /** A test ran, and found something wrong. */
  | { readonly kind: "failed"; readonly detail: string }
  /** A hang or a file that does not load, which says nothing of the tests. */
  | { readonly kind: "broken"; readonly detail: string };

/** The text that stands in for a file's, by path. */
type Planted = ReadonlyMap<string, string>;

const signsOfBadEdit = /^(ReferenceError|SyntaxError)|timed out/;

function verdictOf(modules: readonly TestModule[], unhandled: readonly unknown[]): Verdict {
  const [loadError] = [...unhandled, ...modules.flatMap((module) => module.errors().map(({ message }) => message))];
  if (loadError !== undefined) return { kind: "broken", detail: inspect(loadError) };
  for (const module of modules)
    for (const test of module.children.allTests("failed")) {
      const [error] = test.result().errors ?? [];
      const reason = `${error?.name}: ${error?.message}`;
      if (signsOfBadEdit.test(reason)) return { kind: "broken", detail: reason };
      return { kind: "failed", detail: `${relative(root, module.moduleId)} > ${test.fullName.split("\n")[0]}` };
    }
  const ranTests = modules.length > 0 && modules.every((module) => [...module.children.allTests("passed")].length > 0);
  return ranTests ? { kind: "passed" } : { kind: "broken", detail: "no test ran" };
}

export class Bench {
  #vitest: Vitest | undefined;
  #planted: Planted = new Map();
  readonly #longestRunMs: number;

  constructor(longestRunMs = 120_000) {
    this.#longestRunMs = longestRunMs;
  }

  #start(): Promise<Vitest> {
    const plugin = { name: "planted-faults", enforce: "pre", load: (id: string) => this.#planted.get(id) } as const;
    const options = { root, watch: false, bail: 1, pool: "threads", maxWorkers: 1, reporters: [{}] };
    return createVitest("test", options, { plugins: [plugin] });
  }

  /** It stops at the first failure. One run must end before the next starts. */
  async run(tests: Tests, planted: Planted = new Map()): Promise<Verdict> {
    const vitest = (this.#vitest ??= await this.#start());
    for (const path of [...this.#planted.keys(), ...planted.keys()]) vitest.invalidateFile(path);
    this.#planted = planted;
    const paths = Object.keys(tests).map((file) => join(root, file));
    const specifications = Object.values(tests).map((testNamePattern, index) =>
      vitest.getRootProject().createSpecification(paths[index]!, { testNamePattern }),
    );
    const { exitCode } = process;
    const running = vitest.runTestSpecifications(specifications);
    const result = await Promise.race([running, setTimeout(this.#longestRunMs, undefined, { ref: false })]);
    // Vitest sets it when a test fails.
    process.exitCode = exitCode;
    if (result)
      return verdictOf(
        result.testModules.filter(({ moduleId }) => paths.includes(moduleId)),
        result.unhandledErrors,
      );
    // Only a second request ends a worker that does not answer.
    await Promise.allSettled([vitest.cancelCurrentRun("keyboard-input"), vitest.cancelCurrentRun("keyboard-input")]);
    process.exitCode = exitCode;
    await this.close();
    return { kind: "broken", detail: "the tests hang" };
  }

  async close(): Promise<void> {
    await this.#vitest?.close();
    this.#vitest = undefined;
  }
}
