/** zod's schemas of a `Program` and its parts, for whatever reads one from a file. Apart, as zod is slow to load. */
export * from "./schemas/program.ts";
export { shaderStateSchema } from "./schemas/shader.ts";
