// For every script in the repository: `.ci/editors` runs ESLint from its root.

const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["editor/src/**"], languageOptions: { globals: globals.node } },
  // The tests hand functions to the page.
  { files: ["editor/**/*.js"], languageOptions: { globals: globals.browser } },
];
