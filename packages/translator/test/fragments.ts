import { readFileSync, readdirSync } from "node:fs";
import { type Module, verifyModule } from "@spv2gen/ir";
import { assemble, readModule } from "@spv2gen/reader";
import { CompileError } from "@spv2gen/stage";
import { expect } from "vitest";
import { type TranslateOptions, link } from "../src/index.ts";
import { kernelCapabilities, moduleText } from "./module-text.ts";

export const binaryOf = (fragment: string) => assemble(moduleText(fragment, kernelCapabilities));

/** Translates and verifies one fragment, or links several. */
export function translated(fragments: string | string[], options: TranslateOptions = {}): Module {
  const module = link(options).run([fragments].flat().map((fragment) => readModule(binaryOf(fragment))));
  expect(verifyModule(module)).toEqual([]);
  return module;
}

export function refusal(fragments: string | string[], options: TranslateOptions = {}): CompileError {
  try {
    translated(fragments, options);
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
  throw new Error("the module was accepted");
}

/** A kernel `k` without arguments, which runs `body` and returns. */
export const kernel = (body: string, outside = "") => `
  OpEntryPoint Kernel %k "k"
  ${outside}
  %k = OpFunction %void None %fn_void
  %entry = OpLabel
  ${body}
  OpReturn
  OpFunctionEnd`;

const folder = new URL("files/", import.meta.url);

export const fileTests = readdirSync(folder).map((name) => ({
  name,
  text: readFileSync(new URL(name, folder), "utf8"),
}));
