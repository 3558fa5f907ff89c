// The real arbiter, and a loopback proxy to put in front of it. ARBITER names the binary.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import tls from "node:tls";
import { promisify } from "node:util";

export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "arbiter-bot-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves to its output. The process is `.child`. */
export function arbiter(cwd, ...args) {
  assert.ok(process.env.ARBITER, "set ARBITER to the path of the binary");
  return promisify(execFile)(process.env.ARBITER, args, { cwd, maxBuffer: 1 << 26 });
}

/** Starts a tournament in which `me` is to dial in. `standing()` waits for its end. */
export async function tournament(t, flags, time = "120+5") {
  const folder = scratch(t);
  const args = `tournament --bot me=remote --seed 1 --time ${time} --out out --json ${flags}`;
  const running = arbiter(folder, ...args.split(" "));
  t.after(() => running.child.kill("SIGKILL"));
  const [, address, token] = await new Promise((resolve, reject) => {
    let printed = "";
    running.catch(reject);
    running.child.stderr.on("data", (text) => {
      printed += text;
      const found = /ARBITER_ADDRESS=(\S+) ARBITER_TOKEN=(\S+)\s/.exec(printed);
      if (found) resolve(found);
    });
  });
  const standing = async () =>
    JSON.parse((await running).stdout).standings.find(({ bot }) => bot === "me");
  const firstGame = async () =>
    (await arbiter(folder, "replay", "show", "out/replays/000001.replay")).stdout;
  return { address, token, standing, firstGame };
}

/** A key, and a certificate for `localhost` whose file is `ca`. */
export function certificate(t) {
  const cwd = scratch(t);
  const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost
    -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost
    -keyout key.pem -out ca.pem`;
  execFileSync("openssl", args.split(/\s+/), { cwd, stdio: "ignore" });
  const ca = join(cwd, "ca.pem");
  return { ca, cert: readFileSync(ca), key: readFileSync(join(cwd, "key.pem")) };
}

/**
 * Relays to `address`, behind TLS if given a certificate. `cut()` drops every connection, and each
 * of the first `cuts` is also dropped once the arbiter has sent `bytes` on it.
 */
export async function proxy(t, address, { cert, key, cuts = 0, bytes = 0 } = {}) {
  const sockets = new Set();
  const relay = { connections: 0, cut: () => sockets.forEach((socket) => socket.destroy()) };
  const accept = (bot) => {
    relay.connections += 1;
    const willBeCut = relay.connections <= cuts;
    const host = net.connect(Number(address.split(":")[1]), "127.0.0.1");
    host.on("data", () => {
      if (willBeCut && host.bytesRead > bytes) relay.cut();
    });
    for (const [from, to] of [
      [bot, host],
      [host, bot],
    ]) {
      sockets.add(from.setNoDelay());
      from.on("error", () => to.destroy()).pipe(to);
    }
  };
  const server = cert
    ? tls.createServer({ cert, key, ALPNProtocols: ["h2"] }, accept)
    : net.createServer(accept);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    relay.cut();
  });
  relay.address = `${cert ? "https://localhost" : "127.0.0.1"}:${server.address().port}`;
  return relay;
}

/** A loopback address on which nothing listens any more. */
export async function closedAddress() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}
