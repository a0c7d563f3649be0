// The rules that tools/check_javascript.py applies.

import { createRequire } from "node:module";

// The packages lie beside ESLint in .cache/, where an import from here would not find them.
const load = createRequire(process.argv[1]);
const js = load("@eslint/js");
const globals = load("globals");

/** What cdpchat/browser/script.py cannot link. */
const UNLINKABLE = [
  "ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression",
  "ImportDeclaration[specifiers.length=0]",
  "ImportDeclaration[source.value!=/^\\.\\W\\w+\\.js$/]",
  "ExportDefaultDeclaration, ExportAllDeclaration",
  "ExportNamedDeclaration:not([declaration.kind='const'], [declaration.generator=false])",
  "ExportNamedDeclaration[declaration.declarations.length>1]",
  "MetaProperty[meta.name='import']",
  ":matches(AwaitExpression, ForOfStatement[await=true]):not(:function *)",
  "TemplateElement[value.raw=/\\n\\s*(import|export)\\b/]",
];
const message = "A page module may only import names and export functions and constants.";

export default [
  js.configs.recommended,
  {
    files: ["**/*.{js,jsx,cjs,mjs}"],
    languageOptions: { sourceType: "module", parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  { ignores: ["cdpchat/**", "extension/**"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["extension/**"], languageOptions: { globals: { ...globals.browser, chrome: "readonly" } } },
  { files: ["cdpchat/**", "tests/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["cdpchat/browser/js/**"],
    rules: {
      "no-restricted-syntax": ["error", ...UNLINKABLE.map((selector) => ({ selector, message }))],
    },
  },
];
