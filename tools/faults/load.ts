import { loadCaseFiles } from "../conformance/case-files.ts";
import type { Fault } from "./fault.ts";

export const loadFaults = (): Promise<Fault[]> => loadCaseFiles(new URL("cases/", import.meta.url));
