// `lobbyd dev` stands in for an identity provider, and gives a token for any name.
import { LobbydError } from "../lobbyd.js";

const SIGN_IN = "dev/sign-in";

export function hasDevAccounts() {
  return fetch(SIGN_IN).then(
    ({ ok }) => ok,
    () => false,
  );
}

/**
 * @param {string} name
 * @returns {Promise<string>}
 */
export async function devToken(name) {
  const headers = { "content-type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ name }) };
  const response = await fetch(SIGN_IN, request).catch(() => null);
  if (response?.ok) return (await response.json()).token;
  if (response?.status !== 400) throw new LobbydError("unavailable", "no token came");
  const details = /** @type {const} */ ({ reason: "invalid_field", field: "name" });
  throw new LobbydError("bad_request", await response.text(), undefined, undefined, details);
}
