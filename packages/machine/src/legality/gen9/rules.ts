import type { Rule } from "../rule.ts";
import { gen9RegionRules } from "./region-rules.ts";
import { gen9RegisterRules } from "./register-rules.ts";
import { gen9SendRules } from "./send-rules.ts";
import { gen9TypeRules } from "./type-rules.ts";

/** The rules of later generations that hold on Gen9 too. */
const sharedRules = new Set([
  "first-lane",
  "flag-range",
  "opcode-controls",
  "needs-condition",
  "select-control",
  "logic-controls",
  "jump-control",
  "half-conversion",
  "multiply-accumulator",
  "element-alignment",
  "source-shape",
  "row-in-register",
  "two-registers",
  "register-range",
  "null-source",
  "send-registers",
  "end-of-thread",
  "sampler-message",
]);

export const gen9RulesFrom = (laterRules: readonly Rule[]): Rule[] => [
  ...laterRules.filter(({ name }) => sharedRules.has(name) || name.startsWith("data-port-")),
  ...gen9TypeRules,
  ...gen9RegionRules,
  ...gen9RegisterRules,
  ...gen9SendRules,
];
