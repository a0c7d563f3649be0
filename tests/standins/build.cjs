// Bundles NAME/page.js into the working directory. The arguments: where `npm ci` ran, and NAME.
const path = require("node:path");

const [packages, name] = process.argv.slice(2);
const modules = path.join(packages, "node_modules");

require(path.join(modules, "esbuild")).buildSync({
  entryPoints: [{ in: path.join(__dirname, name, "page.js"), out: name }],
  outdir: process.cwd(),
  nodePaths: [modules],
  bundle: true,
  minify: true,
  jsx: "automatic",
  conditions: ["production"],
  define: { "process.env.NODE_ENV": '"production"' },
  loader: { ".woff": "empty", ".woff2": "empty", ".ttf": "empty" },
});
