/** Which package may import what. */
import { readFileSync, readdirSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";

/** Each package may also import `stage`, and whatever its imports may. */
const directImports: Readonly<Record<string, readonly string[]>> = {
  stage: [],
  headers: [],
  reader: ["headers"],
  ir: [],
  translator: ["reader", "ir"],
  optimizer: ["ir"],
  machine: [],
  genisa: ["ir", "optimizer", "machine"],
  codegen: ["genisa", "machine"],
  binary: ["machine"],
  simulator: ["machine", "binary"],
  compiler: ["translator", "optimizer", "genisa", "codegen", "binary"],
  spv2gen: ["compiler", "simulator"],
};
const command = "spv2gen";
const scope = "@spv2gen/";
const importPattern = /(?:^(?:import|export)\b[^;"'`]*?\bfrom|^import|\b(?:import|require)\()\s*["'`]([^"'`]+)/gm;

export interface SourceFile {
  /** From the package's folder, with forward slashes. */
  readonly path: string;
  readonly text: string;
}

export interface Package {
  readonly name: string;
  readonly dependencies: readonly string[];
  readonly files: readonly SourceFile[];
}

function mayImport(importer: string, imported: string): boolean {
  if (imported === "stage") return importer !== "stage";
  return directImports[importer]!.some((direct) => direct === imported || mayImport(direct, imported));
}

function objectionTo(specifier: string, path: string, { name, dependencies }: Package): string | undefined {
  if (specifier.startsWith("."))
    return posix.join(path, "..", specifier).startsWith("src/") ? undefined : "it is outside the package's src";
  if (isBuiltin(specifier)) return name === command ? undefined : "only the command may use Node's built-ins";
  if (specifier.startsWith(scope) && !mayImport(name, specifier.split("/")[1]!)) return `${name} may not import it`;
  const declared = dependencies.some((dependency) => `${specifier}/`.startsWith(`${dependency}/`));
  return declared ? undefined : "package.json does not list it";
}

/** One line for each import or dependency that crosses a border. */
export function borderViolations(owner: Package): string[] {
  const { name, dependencies, files } = owner;
  if (!Object.hasOwn(directImports, name)) return [`${name}: the package is not in the table of borders`];
  const uses = [
    ...dependencies.map((specifier) => ({ path: "package.json", specifier })),
    ...files.flatMap(({ path, text }) =>
      [...text.matchAll(importPattern)].map((match) => ({ path, specifier: match[1]! })),
    ),
  ];
  return uses.flatMap(({ path, specifier }) => {
    const objection = objectionTo(specifier, path, owner);
    return objection === undefined ? [] : [`${name}/${path}: ${specifier}: ${objection}`];
  });
}

export function readPackages(folder: string): Package[] {
  return readdirSync(folder).map((name) => {
    const read = (path: string): string => readFileSync(join(folder, name, path), "utf8");
    const { dependencies = {} } = JSON.parse(read("package.json")) as { dependencies?: object };
    const paths = readdirSync(join(folder, name, "src"), { recursive: true, encoding: "utf8" })
      .filter((path) => /\.[cm]?[jt]s$/.test(path))
      .map((path) => `src/${path.replaceAll("\\", "/")}`);
    return { name, dependencies: Object.keys(dependencies), files: paths.map((path) => ({ path, text: read(path) })) };
  });
}
