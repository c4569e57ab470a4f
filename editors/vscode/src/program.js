// Finding the `cuewire` program.

const { execFile } = require("node:child_process");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");

const ANSWER_MILLISECONDS = 10_000;

/**
 * @param {string} setting The value of `cuewire.path`.
 * @param {string | undefined} folder The first workspace folder.
 */
function expand(setting, folder) {
  // Windows' "Copy as path" adds quotes.
  const written = setting.trim().replace(/^"(.*)"$/, "$1") || "cuewire";
  const expanded = written.replace(/^~(?=[/\\])/, os.homedir).replaceAll("${workspaceFolder}", () => folder ?? ".");
  return path.basename(expanded) === expanded ? expanded : path.resolve(folder ?? "", expanded);
}

/**
 * Gives the command once it has been seen to run, since neither client says what to do when it does not.
 * @param {string} setting
 * @param {string | undefined} folder
 */
async function findProgram(setting, folder) {
  const command = expand(setting, folder);
  const advice = "Install Cuewire, or give its place in the setting cuewire.path.";
  const { stdout } = await promisify(execFile)(command, ["--version"], { timeout: ANSWER_MILLISECONDS }).catch(
    (/** @type {NodeJS.ErrnoException} */ cause) => {
      const why = cause.code === "ENOENT" ? "there is no such program" : cause.message.trim();
      throw new Error(`Cannot run "${command}": ${why}. ${advice}`, { cause });
    },
  );
  if (!stdout.startsWith("cuewire ")) {
    throw new Error(`"${command}" is another program. ${advice}`);
  }
  return command;
}

module.exports = { findProgram };
