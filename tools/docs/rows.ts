import { readFileSync, writeFileSync } from "node:fs";
import { loadRowCases } from "../conformance/rows/run.ts";
import { rowsPage, withCurrentRows } from "./rows-table.ts";

writeFileSync(rowsPage, withCurrentRows(readFileSync(rowsPage, "utf8"), await loadRowCases()));
