import { readFileSync, writeFileSync } from "node:fs";
import { extensionsPage, withCurrentTable } from "./extensions-table.ts";

writeFileSync(extensionsPage, withCurrentTable(readFileSync(extensionsPage, "utf8")));
