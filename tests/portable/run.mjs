// Prints each replay's final checksum and name: node run.mjs referee.wasm FILE...
import { readFileSync } from "node:fs";

const [wasm, ...paths] = process.argv.slice(2);
const { exports } = (await WebAssembly.instantiate(readFileSync(wasm))).instance;
for (const path of paths) {
  for (const byte of readFileSync(path)) exports.push_byte(byte);
  const checksum = BigInt.asUintN(64, exports.final_checksum());
  console.log(`${checksum.toString(16).padStart(16, "0")} ${path}`);
}
