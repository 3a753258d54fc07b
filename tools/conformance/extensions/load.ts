import { loadCaseFiles } from "../case-files.ts";
import type { ExtensionCase } from "./case.ts";

export const loadCases = (): Promise<ExtensionCase[]> => loadCaseFiles(new URL("cases/", import.meta.url));
