export { type ModulePass, runFileTest } from "./testing/file-test.ts";
export { Interpreter, type InterpreterHooks } from "./testing/interpreter.ts";
export { type Datum, Memory } from "./testing/memory.ts";
