// Joins the built modules of the `varve` command into a few files. Node takes longer to find, read
// and link hundreds of modules than to run them. What a command loads on demand stays apart.
//
//   node scripts/bundle.js

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";

const server = fileURLToPath(new URL("../apps/server", import.meta.url));
const output = join(server, "dist", "bundle");

/**
 * Libraries of plain JavaScript that come in many files, or that every start needs. Any other is
 * loaded from where it was installed: it may have an addon or a file to find beside itself.
 */
const JOINED =
  /^(@varve|@hono|commander|croner|drizzle-orm|hono|pino|prom-client|smol-toml|zod)(\/|$)/;

const isOurs = (file) => !file.includes(`${sep}node_modules${sep}`) && existsSync(`${file}.map`);
const fromOutput = (file) => relative(output, file).replaceAll(sep, "/");

/** @type {import("rolldown").Plugin} */
const inPlace = {
  name: "in-place",
  async resolveId(specifier, importer, { kind }) {
    if (!importer || !isOurs(importer) || specifier.startsWith(".")) return null;
    if (isBuiltin(specifier) || JOINED.test(specifier)) return null;
    // It is a dependency of the importer's package, which the server's cannot find by name.
    const found = await this.resolve(specifier, importer, { kind });
    return { id: found ? fromOutput(found.id) : specifier, external: true };
  },
  load(file) {
    if (!isOurs(file)) return null;
    // A module still finds its workers, addons and other files from its own place.
    const place = `new URL(${JSON.stringify(fromOutput(file))}, import.meta.url).href`;
    return {
      code: readFileSync(file, "utf8").replaceAll("import.meta.url", place),
      map: readFileSync(`${file}.map`, "utf8"),
    };
  },
};

const { output: files } = await build({
  input: join(server, "dist", "cli", "main.js"),
  platform: "node",
  // As Node resolves. A library's entry for bundlers may be one that Node cannot load.
  resolve: { conditionNames: ["node", "default"], mainFields: ["main"] },
  plugins: [inPlace],
  makeAbsoluteExternalsRelative: false,
  // Not minified: stack traces and profiles keep their names.
  output: {
    dir: output,
    cleanDir: true,
    sourcemap: true,
    sourcemapExcludeSources: true,
    comments: false,
    minify: false,
    // V8 keeps a file's text, at two bytes a character if a single one needs them.
    charset: "ascii",
  },
});

// For the command, which leaves the bundle aside once any of these has changed.
const joined = files
  .flatMap((file) => (file.type === "chunk" ? file.moduleIds : []))
  .filter(isOurs);
writeFileSync(join(output, "joined.json"), JSON.stringify(joined.map(fromOutput)));
