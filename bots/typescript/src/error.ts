/** Why a bot stopped before the arbiter was done with it. The message is a sentence for people. */
export class ArbiterError extends Error {
  override readonly name = "ArbiterError";

  constructor(
    /**
     * `settings`: the address, token or certificate is missing or unusable. `unreachable`: no
     * arbiter answers. `refused`: it turned the bot away. `protocol`: it sent something unreadable.
     */
    readonly kind: "settings" | "unreachable" | "refused" | "protocol",
    message: string,
  ) {
    super(message);
  }
}

/** Returns a field that the protocol says is always set, or throws if it is not. */
export function required<T>(field: T | undefined, name: string): T {
  if (field === undefined) {
    throw new ArbiterError("protocol", `the arbiter sent a message without ${name}`);
  }
  return field;
}
