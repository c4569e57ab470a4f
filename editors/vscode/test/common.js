// What the tests share.

const path = require("node:path");

const ROOT = path.resolve(__dirname, "../../..");
const CUEWIRE = path.resolve(ROOT, process.env.CUEWIRE ?? "target/debug/cuewire");

module.exports = { ROOT, CUEWIRE };
