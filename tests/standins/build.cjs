// Bundles each NAME/page.js into the working directory. The argument is where `npm ci` ran.
const fs = require("node:fs");
const path = require("node:path");

const modules = path.join(process.argv[2], "node_modules");
const pages = fs
  .readdirSync(__dirname)
  .map((name) => ({ in: path.join(__dirname, name, "page.js"), out: name }))
  .filter((page) => fs.existsSync(page.in));

require(path.join(modules, "esbuild")).buildSync({
  entryPoints: pages,
  outdir: process.cwd(),
  nodePaths: [modules],
  bundle: true,
  minify: true,
  conditions: ["production"],
  define: { "process.env.NODE_ENV": '"production"' },
  loader: { ".woff": "empty", ".woff2": "empty", ".ttf": "empty" },
});
