import { expect, test } from "vitest";
import {
  copyFunction,
  hintsOf,
  parseModule,
  printModule,
  scopesAreDisjoint,
  verifyModule,
  wholeFunction,
} from "../src/index.ts";
import { loadSnapshot, saveSnapshot } from "../src/snapshot.ts";

const text = `
  @table = addrspace(1) global i32 0, !hints !0, !host.name !{!"the table"}
  define i32 @f(ptr %a, ptr %b) !hints !0 !parameter.hints !{!{}, !0} {
    %x = load i32, ptr %a, !hints !{!{!"AliasScopeINTEL", i64 4, i64 5}}
    store i32 %x, ptr %b, !hints !{!{!"NoAliasINTEL", i64 4, i64 5}}
    ret i32 %x
  }
  !0 = !{!{!"Banks", i64 2, !"key:"}, !{!"Fast"}}`;

test("hints survive printing, parsing and a snapshot", () => {
  const module = loadSnapshot(saveSnapshot(parseModule(printModule(parseModule(text)))));
  const func = module.functions[0]!;
  const hints = [["Banks", 2, "key:"], ["Fast"]];
  expect(module.globals[0]).toMatchObject({ hints, hostName: "the table" });
  expect([wholeFunction, ...func.parameters].map((subject) => hintsOf(func, subject))).toEqual([hints, [], hints]);
  expect(hintsOf(func, func.first(func.entry))).toEqual([["AliasScopeINTEL", 4, 5]]);
});

test.each(['!{!"Flat"}', "!{!{i64 1}}", '!{!{!"Deep", !{}}}'])("malformed hints are refused: %s", (node) => {
  expect(() => parseModule(text.replace("!hints !0 !p", `!hints ${node} !p`))).toThrow("a hint is a list");
});

test("a copy of a function keeps its scopes, and a lone copy of an access has none", () => {
  const module = parseModule(text);
  const copy = copyFunction(module.functions[0]!, "g");
  module.functions.push(copy);
  const load = copy.first(copy.entry);
  expect(verifyModule(module)).toEqual([]);
  expect(scopesAreDisjoint(copy, load, copy.next(load))).toBe(true);
  expect(scopesAreDisjoint(copy, copy.createLike(copy, load), copy.next(load))).toBe(false);
});
