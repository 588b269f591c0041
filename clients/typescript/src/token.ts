/** Reads a token that the server has accepted: the reply to a refresh does not name the role. */
export function isModerator(token: string): boolean {
  try {
    const claims = token.split(".")[1]?.replace(/-/g, "+").replace(/_/g, "/");
    return [JSON.parse(atob(claims ?? "")).roles].flat().includes("moderator");
  } catch {
    return false;
  }
}
