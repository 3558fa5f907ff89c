/** Connecting to an arbiter: the address, TLS and the token. */

import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";

import { type ChannelCredentials, credentials, Metadata } from "@grpc/grpc-js";

import { ArbiterError } from "./error.js";
import { PlayServiceClient } from "../generated/arbiter/v1/play.js";

/** Where the arbiter is. Each defaults to its environment variable. */
export interface ConnectOptions {
  /** `HOST:PORT`, or `https://HOST:PORT` for TLS. `ARBITER_ADDRESS`. */
  address?: string;
  /** `ARBITER_TOKEN`. */
  token?: string;
  /** A certificate file to trust instead of the usual authorities. `ARBITER_CA`. */
  ca?: string;
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

function requiredEnv(name: string): string {
  const value = process.env[name];
  if (value) return value;
  const advice = "the arbiter sets it for a bot that it launches";
  throw new ArbiterError("settings", `${name} is not set; ${advice}`);
}

function parseAddress(address: string): URL {
  const text = address.includes("://") ? address : `http://${address}`;
  if (/^https?:\/\//.test(text) && URL.canParse(text)) return new URL(text);
  throw new ArbiterError("settings", `${JSON.stringify(address)} is no address; give HOST:PORT`);
}

function tlsCredentials(file: string | undefined): ChannelCredentials {
  if (!file) return credentials.createSsl();
  try {
    const pem = readFileSync(file);
    // This throws if the file has no certificate. TLS would accept it, and then trust nobody.
    new X509Certificate(pem);
    return credentials.createSsl(pem);
  } catch (error) {
    const cause = (error as Error).message;
    throw new ArbiterError("settings", `cannot read a certificate from ${file}: ${cause}`);
  }
}

export class Connector {
  readonly metadata = new Metadata();
  readonly #address: string;
  readonly #url: URL;
  readonly #credentials: ChannelCredentials;

  constructor({ address, token, ca = process.env.ARBITER_CA }: ConnectOptions) {
    this.#address = (address ?? requiredEnv("ARBITER_ADDRESS")).trim();
    this.#url = parseAddress(this.#address);
    this.#credentials =
      this.#url.protocol === "https:" ? tlsCredentials(ca) : credentials.createInsecure();
    const bearerToken = (token ?? requiredEnv("ARBITER_TOKEN")).trim();
    // gRPC's own error would print the token.
    if (!/^[ -~]*$/.test(bearerToken)) {
      throw new ArbiterError("settings", "the token has characters that no token has");
    }
    this.metadata.set("authorization", `Bearer ${bearerToken}`);
  }

  connect(): PlayServiceClient {
    const { hostname, port, protocol } = this.#url;
    const target = `dns:${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
    return new PlayServiceClient(target, this.#credentials, {
      "grpc.enable_http_proxy": LOOPBACK.test(hostname) ? 0 : 1,
      // Pings would only make the bot give up on a local arbiter that is suspended.
      "grpc.keepalive_time_ms": LOOPBACK.test(hostname) ? -1 : 5_000,
      // A dead connection must be noticed well within the usual clock of 20 s.
      "grpc.keepalive_timeout_ms": 5_000,
      // The library reconnects by itself, so gRPC's retries and shared back-off are turned off.
      "grpc.enable_retries": 0,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.service_config_disable_resolution": 1,
      "grpc.enable_channelz": 0,
    });
  }

  unreachableError(details: string): ArbiterError {
    const cause = details
      .replace(/^No connection established\. Last error: (Error: )?/, "")
      .replace(/\.? Resolution note:.*/s, "");
    const message = `no arbiter can be reached at ${this.#address}: ${cause}`;
    return new ArbiterError("unreachable", message);
  }
}
