import { buildLibrary } from "./library.ts";

await buildLibrary(process.cwd());
