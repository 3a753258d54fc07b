export { compileFile } from "./compile/compile-file.ts";
export { main } from "./main.ts";
