import { loadCaseFiles } from "../case-files.ts";
import type { ExtensionCase } from "../extensions/case.ts";

/** They are written as the extensions' cases are, and declare no extension. */
export const loadWrittenCases = (): Promise<ExtensionCase[]> => loadCaseFiles(new URL("cases/", import.meta.url));
