// Requests to `cuewire edit`.

const TOKEN = "cuewire token";

/** The server is not there, or is a later one with another token. */
export class Offline extends Error {}

/** The token of this tab, in case the browser stores nothing. */
let ownToken = "";

/** Takes the token out of the address, so that a link to a view holds no secret. @returns {void} */
export function takeToken() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const token = fields.get("token");
  if (token) {
    ownToken = token;
    store(TOKEN, token);
    fields.delete("token");
    history.replaceState(null, "", `#${fields}`);
  }
}

/**
 * @param {string} key
 * @param {string | null} text Null takes it away.
 * @returns {boolean} Whether the browser had room.
 */
export function store(key, text) {
  try {
    if (text === null) {
      localStorage.removeItem(key);
    } else {
      localStorage.setItem(key, text);
    }
    return true;
  } catch {
    return false;
  }
}

/** @param {string} key @returns {string | null} */
export function stored(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/** @returns {string[]} */
export function storedKeys() {
  return stored(TOKEN) === null ? [] : Object.keys(localStorage);
}

/** @param {string} name @param {object} body @returns {Promise<Response>} */
export async function post(name, body) {
  // The stored token is the latest, so an old tab goes on once a new server has opened another.
  const headers = { Authorization: `Bearer ${stored(TOKEN) ?? ownToken}` };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) }).catch(() => {
    throw new Offline("The editor's server has stopped. Run `cuewire edit` again.");
  });
  if (response.status === 401) {
    throw new Offline("Open the address that `cuewire edit` prints, which has the key to this project.");
  }
  if (!response.ok) {
    throw new Error((await response.json()).error);
  }
  return response;
}

/** @param {string} name @param {object} [body] @returns {Promise<any>} */
export async function ask(name, body = {}) {
  return (await post(name, body)).json();
}
