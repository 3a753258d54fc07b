/** A library package's JavaScript. Constants are inlined, other packages' too: looking them up costs a quarter of a compile. */
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Plugin, build } from "rolldown";
import { constantInlining, repository } from "./bundle.ts";

interface Manifest {
  readonly exports: Readonly<Record<string, { readonly default: string }>>;
  readonly dependencies?: Readonly<Record<string, string>>;
}

const scope = "@spv2gen/";
const manifestOf = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, "package.json"), "utf8")) as Manifest;

/** The members of a numeric enum, which maps its numbers back to names. Nothing else has any. */
function membersOf(value: unknown): [string, unknown][] {
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return [];
  const entries = Object.entries(value);
  const isEnum = entries.every(([, other]) => typeof other !== "object" && Object.hasOwn(value, String(other)));
  return isEnum ? entries.filter(([, number]) => typeof number === "number") : [];
}

/** Declares a built package's numbers and enums again, and passes on the rest. */
async function facadeOf(specifier: string, packages: string): Promise<string> {
  const [name, ...subpath] = specifier.slice(scope.length).split("/");
  const folder = join(packages, name!);
  const file = join(folder, manifestOf(folder).exports[[".", ...subpath].join("/")]!.default);
  const exported = (await import(pathToFileURL(file).href)) as Record<string, unknown>;
  const lines = Object.entries(exported).map(([key, value]) => {
    if (typeof value === "number") return `export const ${key} = ${value};`;
    const members = membersOf(value).map(([member, number]) => `${JSON.stringify(member)} = ${String(number)}`);
    return members.length > 0 ? `export enum ${key} { ${members.join()} }` : `export { ${key} } from "${specifier}";`;
  });
  return lines.join("\n");
}

function facades(packages: string): Plugin {
  return {
    name: "facades",
    resolveId(id, importer) {
      if (id.startsWith(scope) && !importer?.startsWith("\0")) return `\0${id}`;
      return /^[./]/.test(id) ? undefined : { id, external: true, moduleSideEffects: false };
    },
    load: async (id) =>
      id.startsWith(`\0${scope}`) ? { code: await facadeOf(id.slice(1), packages), moduleType: "ts" } : undefined,
  };
}

/** Writes `dist/*.js`. The packages that this one imports lie beside it, and are built. */
export async function buildLibrary(folder: string): Promise<void> {
  const dir = join(folder, "dist");
  const names = Object.values(manifestOf(folder).exports).map((entry) => basename(entry.default, ".js"));
  const { output } = await build({
    input: Object.fromEntries(names.map((name) => [name, join(folder, "src", `${name}.ts`)])),
    cwd: folder,
    tsconfig: join(repository, "tsconfig.base.json"),
    platform: "neutral",
    optimization: constantInlining,
    plugins: [facades(join(folder, ".."))],
    output: { dir, format: "esm", minifyInternalExports: false },
  });
  const written = new Set(output.map(({ fileName }) => fileName));
  for (const file of readdirSync(dir, { recursive: true, encoding: "utf8" }))
    if (file.endsWith(".js") && !written.has(file)) rmSync(join(dir, file));
}

/** Builds a package after those that it needs. */
export async function buildWithDependencies(folder: string, built: Set<string>): Promise<void> {
  if (built.has(folder)) return;
  built.add(folder);
  for (const name of Object.keys(manifestOf(folder).dependencies ?? {}))
    if (name.startsWith(scope)) await buildWithDependencies(join(folder, "..", name.slice(scope.length)), built);
  await buildLibrary(folder);
}
