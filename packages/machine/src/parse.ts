export { parseAssembly } from "./text/parse/assembly.ts";
