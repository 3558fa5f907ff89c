/** A bot's default version: a hash of its code, so that a ladder rates changed code anew. */

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";

const SOURCE = /\.([cm]?[jt]s|node|wasm)$/i;
const DATA = /\.(bin|gguf|onnx|safetensors|toml|ya?ml)$|weight|model|checkpoint|policy|param|config/i;
const OWN_OUTPUT = /cache|\.(log|tmp|swp)$|~$/i;
/** The script may be in a folder that holds much else, and the bot must still start at once. */
const MAX_FILES = 20_000;
const MAX_READ_BYTES = 256 << 20;

/** The version of the code, weights and settings in the folder of the main script's bot. */
export function codeVersion(): string {
  const script = process.argv[1] ?? "";
  const folder = homeOf(script);
  const digest = createHash("sha256").update(basename(script));
  let bytesLeft = MAX_READ_BYTES;
  for (const path of filesIn(folder)) {
    const name = relative(folder, path);
    if (!SOURCE.test(name) && (!DATA.test(name) || OWN_OUTPUT.test(name))) continue;
    try {
      const { size, mtimeMs } = statSync(path);
      digest.update(`\0${name}\0${size}\0`);
      if (size <= bytesLeft) {
        bytesLeft -= size;
        digest.update(readFileSync(path));
      } else {
        digest.update(String(mtimeMs));
      }
    } catch {
      // The bot cannot read it either.
    }
  }
  return digest.digest("hex").slice(0, 12);
}

/** The script's folder, or the one above if that has the bot, as it has for `dist/main.js`. */
function homeOf(script: string): string {
  if (!existsSync(script)) return process.cwd();
  const beside = dirname(realpathSync(script));
  return [beside, dirname(beside)].find((it) => existsSync(join(it, "bot.toml"))) ?? beside;
}

/** The nearest come first. Links are followed. */
function filesIn(top: string): string[] {
  const files: string[] = [];
  const folders = [top];
  const seen = new Set(folders);
  for (const folder of folders) {
    if (files.length >= MAX_FILES) break;
    try {
      for (const name of readdirSync(folder).sort()) {
        if (name.startsWith(".") || name === "node_modules") continue;
        const path = join(folder, name);
        const file = statSync(path, { throwIfNoEntry: false });
        if (file?.isFile()) files.push(path);
        if (!file?.isDirectory() || existsSync(join(path, "results.db"))) continue;
        if (!seen.has(realpathSync(path))) folders.push(path);
        seen.add(realpathSync(path));
      }
    } catch {
      // The bot cannot read it either.
    }
  }
  return files;
}
