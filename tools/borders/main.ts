import { fileURLToPath } from "node:url";
import { borderViolations, readPackages } from "./borders.ts";

const packages = readPackages(fileURLToPath(new URL("../../packages", import.meta.url)));
const violations = packages.flatMap(borderViolations);
console.log(violations.join("\n") || `All ${packages.length} packages keep to their borders.`);
if (violations.length > 0) process.exitCode = 1;
